//! A kernel's pointer argument is a buffer. With opaque pointers, only its uses tell the type of its elements.

use rustc_hash::FxHashSet;

use super::addresses::{is_choice, is_derived};
use crate::ir::{Kind, Opcode, Type, Use, Value};
use crate::target::kernels;

/// `[0 x T]`, if the value is such an argument. Any `T` gives the right bytes, and the one in use the best code.
pub fn buffer_type(argument: Value) -> Option<Type> {
    let is_buffer = argument.kind() == Kind::Argument
        && argument.ty().pointee().is_none()
        && argument.ty().address_space() != Some(0);
    let module =
        argument.owner().filter(|&owner| is_buffer && kernels::has_kernel_convention(owner))?.module();
    let (mut work, mut seen, mut accessed) = (vec![argument], FxHashSet::default(), None);
    while let Some(pointer) = work.pop() {
        for Use { user, operand } in pointer.uses() {
            let stepped = user
                .value()
                .inner_type()
                .filter(|ty| user.opcode() == Opcode::GetElementPtr && ty.integer_width() != Some(8));
            match (stepped, user.opcode(), operand) {
                (Some(array), ..) if array.is_array() && array.member_count() == 0 => return Some(array),
                // LLVM 22 and later may spell an element as so many bytes.
                (Some(element), ..)
                    if !element.is_array() || element.member(0).and_then(Type::integer_width) != Some(8) =>
                {
                    return module.size_of(element).map(|_| element.array_of(0));
                }
                (_, Opcode::Load, _) => accessed = accessed.or(Some(user.ty())),
                (_, Opcode::Store, 1) => accessed = accessed.or(Some(user.operand(0).ty())),
                (_, Opcode::AtomicRMW | Opcode::AtomicCmpXchg, 0) => {
                    accessed = accessed.or(Some(user.operand(1).ty()))
                }
                _ if (is_derived(user.value()) || is_choice(user)) && seen.insert(user) => {
                    work.push(user.value())
                }
                _ => {}
            }
        }
    }
    Some(accessed.unwrap_or(module.int_type(8)).array_of(0))
}
