//! Changes the types of resource handles in place.

use crate::ir::{Editor, Inst, Opcode, Type, Value};

/// Gives each value of a function the type that `new_type` says, and points each call of an intrinsic at its new overload.
/// `new_inner` says the same for what a slot holds and a GEP steps through.
pub fn retype(
    editor: &Editor,
    new_type: impl Fn(Value) -> Option<Type>,
    new_inner: impl Fn(Type) -> Option<Type>,
) {
    let retyper = editor.session().retype();
    let changes = |inst: Inst| {
        let types: Vec<Option<Type>> = inst.operands().chain([inst.value()]).map(&new_type).collect();
        types.iter().any(Option::is_some).then_some((inst, types))
    };
    let changed: Vec<(Inst, Vec<Option<Type>>)> = editor.function().insts().filter_map(changes).collect();
    for (inst, types) in &changed {
        for ((index, value), &ty) in inst.operands().chain([inst.value()]).enumerate().zip(types) {
            match ty {
                Some(ty) if value.is_constant() => retyper.set_operand(inst.value(), index, ty.undef()),
                Some(ty) if index == inst.operand_count() => retyper.set_type(value, ty),
                _ => {}
            }
        }
    }
    changed.iter().filter(|(inst, _)| inst.is_call()).for_each(|&(call, _)| editor.redeclare_callee(call));
    for inst in
        editor.function().insts_where(|it| matches!(it.opcode(), Opcode::Alloca | Opcode::GetElementPtr))
    {
        if let Some(ty) = inst.inner_type().and_then(&new_inner) {
            retyper.set_inner_type(inst.value(), ty);
        }
    }
}
