//! The builtins that become plain instructions: those that depend on the device, on `size_t` or on address spaces.

mod atomics;
mod conversions;
mod copies;
mod numbers;
mod vectors;
pub mod work_items;

use super::barriers;
use crate::dialects::opencl::Builtin;
use crate::ir::{Builder, Function, Session, Value};

/// Builds what a call does and gives its result, which may be void. Or it gives `None` and builds nothing if the call is not of its family.
type Family = fn(Builder, &Builtin) -> Option<Value>;

const FAMILIES: [Family; 10] = [
    atomics::lower,
    copies::asynchronous,
    copies::compare,
    copies::measure,
    numbers::of_halves,
    numbers::saturated_product,
    vectors::access,
    vectors::choose,
    vectors::bound,
    conversions::lower,
];

pub fn lower(session: &Session, kernel: Function) {
    let editor = session.edit(kernel);
    // From the last call, so that a block that is split has only a short tail to move.
    for call in kernel.insts_where(|inst| inst.is_call()).into_iter().rev() {
        let build = editor.before(call);
        let by_family =
            || Builtin::of(call).and_then(|builtin| FAMILIES.iter().find_map(|it| it(build, &builtin)));
        match work_items::lower(build, call).or_else(by_family) {
            Some(result) => editor.replace_or_remove(call, Some(result)),
            // Another language need not know that the optimizer must not copy a barrier.
            None if barriers::is_builtin(call) => editor.add_attribute(call, "convergent"),
            None => {}
        }
    }
}
