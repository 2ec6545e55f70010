//! `gpu-pin-resources`: keeps the optimizer from making a choice of resources out of legal source.
//!
//! SimplifyCFG turns `if (c) A[i] = x; else B[i] = x;` into one access through a phi of two handles, which
//! Vulkan forbids. It leaves `nomerge` calls apart. The most that it then makes is a phi of their pointers,
//! and `gpu-lower-pointers` undoes that.

use crate::ir::{Function, Inst, Result, Session};
use crate::target::handles::is_handle;

pub fn run(session: &Session, function: Function) -> Result {
    let has_handle = |call: &Inst| call.arguments().chain([call.value()]).any(|value| is_handle(value.ty()));
    let calls: Vec<Inst> = function
        .insts()
        .filter(|inst| inst.is_call() && has_handle(inst) && !inst.has_attribute("nomerge"))
        .collect();
    if !calls.is_empty() {
        let editor = session.edit(function);
        calls.into_iter().for_each(|call| editor.add_attribute(call, "nomerge"));
    }
    Ok(())
}
