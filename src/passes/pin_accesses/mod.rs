//! `gpu-pin-accesses`: keeps the optimizer from hiding which resource, and which member, an access reaches.

use crate::analysis::memory::addresses::{Addresses, Base};
use crate::ir::{Cfg, Function, Inst, Opcode, Result, Session, Type, Value};
use crate::target::handles::is_handle;

pub fn run(session: &Session, function: Function) -> Result {
    let (cfg, mut addresses) = (Cfg::new(function), Addresses::new(session.module()));
    let calls: Vec<Inst> = cfg.insts().map(|(_, inst)| inst).filter(|&inst| may_be_merged(inst)).collect();
    let indices: Vec<(Inst, u64)> = cfg
        .insts()
        .filter_map(|(_, inst)| Some((inst, open_index(session, &mut addresses, inst)?)))
        .collect();
    if calls.is_empty() && indices.is_empty() {
        return Ok(());
    }
    let editor = session.edit(function);
    calls.into_iter().for_each(|call| editor.add_attribute(call, "nomerge"));
    for (gep, count) in indices {
        let (build, index) = (editor.before(gep), gep.operand(2));
        // Clamp the 32-bit index, not clang's extension of it: a 64-bit `umin` needs the Int64 capability.
        let narrow = if matches!(index.opcode(), Some(Opcode::ZExt | Opcode::SExt)) {
            index.first_operand()
        } else {
            index
        };
        let word = if narrow.ty().bits() < Some(32) { index } else { narrow };
        let clamped = build.intrinsic("llvm.umin", &[word, word.ty().constant(count - 1)]);
        editor.set_operand(gep, 2, build.resize(clamped, index.ty(), false));
    }
    Ok(())
}

/// SimplifyCFG turns `if (c) A[i] = x; else B[i] = x;` into one access through a phi of two handles, which
/// Vulkan forbids. It leaves `nomerge` calls apart, and the phi of their pointers can be undone.
fn may_be_merged(inst: Inst) -> bool {
    let has_handle = || inst.arguments().chain([inst.value()]).any(|value| is_handle(value.ty()));
    inst.is_call() && has_handle() && !inst.has_attribute("nomerge")
}

/// The length of the array that a GEP indexes, if that is inside a struct and the index has no known bound.
///
/// As a byte offset, `s.a[i]` could as well be in the members after `a`, and `gpu-lower-pointers` would have to
/// ask at run time. An index that is clamped to its array leaves one answer.
fn open_index(session: &Session, addresses: &mut Addresses, gep: Inst) -> Option<u64> {
    let is_indexing =
        gep.opcode() == Opcode::GetElementPtr && gep.operand_count() == 3 && gep.operand(1).is_zero();
    let array =
        gep.value().inner_type().filter(|ty| is_indexing && !ty.is_struct() && ty.member_count() > 0)?;
    let index =
        Some(gep.operand(2)).filter(|index: &Value| !index.is_constant() && !index.ty().is_vector())?;
    let Base::Object(object) = addresses.of(gep.operand(0)).base else { return None };
    let has_neighbours =
        |ty: Type| ty.is_struct() && ty.member_count() > 1 && ty.holds(|member| member == array);
    let is_open = || {
        let range = session.range_at(index, gep);
        range.least < 0 || range.most as u64 >= array.member_count()
    };
    (object.ty().holds(has_neighbours) && is_open()).then(|| array.member_count())
}
