//! A kernel's pointer argument is a buffer. With opaque pointers, only its uses tell the type of its elements.

use crate::analysis::pointer_uses::{self, PointerUse, is_derived_or_chosen};
use crate::dialects::kernels;
use crate::ir::{Kind, Opcode, Type, Value};

/// `[0 x T]`, if the value is such an argument. Any `T` gives the right bytes, and the one in use the best code.
pub fn buffer_type(argument: Value) -> Option<Type> {
    let is_buffer = argument.kind() == Kind::Argument
        && argument.ty().pointee().is_none()
        && argument.ty().address_space() != Some(0);
    let module =
        argument.owner().filter(|&owner| is_buffer && kernels::has_kernel_convention(owner))?.module();
    let mut accessed = None;
    for PointerUse { user, pointer } in pointer_uses::walk(argument, is_derived_or_chosen) {
        let user = user.as_inst()?;
        match (user.opcode(), user.inner_type()) {
            (Opcode::GetElementPtr, Some(array)) if array.is_array() && array.member_count() == 0 => {
                return Some(array);
            }
            // LLVM 22 and later may spell an element as so many bytes.
            (Opcode::GetElementPtr, Some(element)) if !is_bytes(element) => {
                return module.size_of(element).map(|_| element.array_of(0));
            }
            (Opcode::Load, _) => accessed = accessed.or(Some(user.ty())),
            (Opcode::Store, _) if user.operand(1) == pointer => {
                accessed = accessed.or(Some(user.operand(0).ty()))
            }
            (Opcode::AtomicRMW | Opcode::AtomicCmpXchg, _) => {
                accessed = accessed.or(Some(user.operand(1).ty()))
            }
            _ => {}
        }
    }
    Some(accessed.unwrap_or(module.int_type(8)).array_of(0))
}

fn is_bytes(ty: Type) -> bool {
    ty.member(0).filter(|_| ty.is_array()).unwrap_or(ty).integer_width() == Some(8)
}
