//! `gpu-pin-accesses`: keeps the optimizer from hiding which resource, and which member, an access reaches.

use crate::analysis::memory::addresses::{Addresses, Base};
use crate::dialects::handles::is_handle;
use crate::dialects::language::Language;
use crate::ir::{Cfg, Function, Inst, Opcode, Result, Session, Type};
use crate::utils::indices::clamp_index;

pub fn run(session: &Session, function: Function, language: Language) -> Result {
    let cfg = Cfg::new(function);
    let mut addresses = Addresses::before_optimizer(session.module());
    let calls: Vec<Inst> = cfg.reachable().filter(|&inst| may_be_merged(inst)).collect();
    let indices: Vec<(Inst, (usize, u64))> = cfg
        .reachable()
        // In other languages, an index may well lead out of its array and into the next member.
        .filter(|_| language == Language::Hlsl)
        .filter_map(|inst| {
            let array = indexed_array(&mut addresses, inst).or_else(|| Some((1, addresses.row_count(inst)?)));
            Some((inst, array.filter(|&(operand, count)| may_overrun(session, inst, operand, count))?))
        })
        .collect();
    if calls.is_empty() && indices.is_empty() {
        return Ok(());
    }
    let editor = session.edit(function);
    calls.into_iter().for_each(|call| editor.add_attribute(call, "nomerge"));
    for (gep, (operand, count)) in indices {
        clamp_index(&editor, gep, operand, count);
    }
    Ok(())
}

/// SimplifyCFG turns `if (c) A[i] = x; else B[i] = x;` into one access through a phi of two handles, which
/// Vulkan forbids. It leaves `nomerge` calls apart, and the phi of their pointers can be undone.
fn may_be_merged(inst: Inst) -> bool {
    let has_handle = || inst.arguments().chain([inst.value()]).any(|value| is_handle(value.ty()));
    inst.is_call() && has_handle() && !inst.has_attribute("nomerge")
}

/// The operand of a GEP that indexes an array inside a struct, and the length of that array.
///
/// As a byte offset, `s.a[i]` could as well be in the members after `a`, and `gpu-lower-pointers` would have to
/// ask at run time. An index that is clamped to its array leaves one answer.
fn indexed_array(addresses: &mut Addresses, gep: Inst) -> Option<(usize, u64)> {
    let is_indexing =
        gep.opcode() == Opcode::GetElementPtr && gep.operand_count() == 3 && gep.operand(1).is_zero();
    let array = gep.inner_type().filter(|ty| is_indexing && !ty.is_struct() && ty.member_count() > 0)?;
    let Base::Object(object) = addresses.of(gep.operand(0)).base else { return None };
    let has_neighbours =
        |ty: Type| ty.is_struct() && ty.member_count() > 1 && ty.holds(|member| member == array);
    object.ty().holds(has_neighbours).then(|| (2, array.member_count()))
}

/// Whether an index of a GEP has no known bound below `count`.
fn may_overrun(session: &Session, gep: Inst, operand: usize, count: u64) -> bool {
    let index = gep.operand(operand);
    if index.is_constant() || index.ty().is_vector() {
        return false;
    }
    let range = session.range_at(index, gep);
    range.least < 0 || range.most as u64 >= count
}
