//! Which helpers and stack slots LLVM's SPIR-V back end can be given for Vulkan.

use crate::dialects::handles::is_handle;
use crate::dialects::vulkan;
use crate::ir::{Function, Inst, Opcode, Type};
use crate::passes::inline_helpers::Limits;

pub const HELPERS: Limits = Limits { can_pass, is_tied_to_entry, must_promote };

/// A call is safe only if it passes plain numbers.
fn can_pass(ty: Type) -> bool {
    let has_length = !ty.is_vector() || vulkan::has_vector_length(ty.lanes());
    ty.is_void() || (has_length && matches!(ty.scalar().bits(), Some(32 | 64)))
}

/// The back end puts a resource, and a global of address space 0, into the one function that uses it.
fn is_tied_to_entry(helper: Function) -> bool {
    helper.insts().flat_map(Inst::operands).any(|operand| {
        let is_tied =
            matches!(operand.ty().address_space(), Some(0 | vulkan::UNIFORM | vulkan::PUSH_CONSTANT));
        is_handle(operand.ty()) || (is_tied && operand.is_constant() && operand.as_function().is_none())
    })
}

/// Logical SPIR-V can keep neither a pointer nor a handle in memory. And the back end promotes a slot of one integer by
/// itself, which can join two casts that it then miscompiles. If we promote it first, `gpu-legalize-types` sees them.
fn must_promote(slot: Inst) -> bool {
    let ty = slot.inner_type().expect("a slot has a type");
    let is_plain = || slot.users().all(|user| user.opcode() != Opcode::GetElementPtr);
    ty.holds(|member| member.is_pointer() || is_handle(member))
        || (ty.scalar().integer_width().is_some() && is_plain())
}
