//! Reads an array in the push constants only by indices that all lanes share (VUID 04745).

use crate::analysis::divergence;
use crate::analysis::pointer_uses::derivation;
use crate::dialects::vulkan;
use crate::ir::{Builder, Cfg, Inst, Opcode, Result, Session, Value, bail};

/// No device has room for more words of push constants.
const MAX_ELEMENTS: u64 = 1024;

/// Where lanes may differ in an index, each reads all elements and selects its own.
pub fn select_elements(session: &Session) -> Result {
    let is_indexed = |load: &Inst| {
        load.opcode() == Opcode::Load
            && load.operand(0).ty().address_space() == Some(vulkan::PUSH_CONSTANT)
            && load.operand(0).as_inst().is_some_and(|gep| gep.operands().any(|index| !index.is_constant()))
    };
    for function in session.module().functions() {
        let loads = function.insts_where(is_indexed);
        if loads.is_empty() {
            continue;
        }
        let divergent = divergence::find(session, &Cfg::new(function)).insts;
        let differs =
            |index: Value| index.as_inst().map_or(!index.is_constant(), |inst| divergent.contains(&inst));
        let mut has_changed = false;
        for load in loads {
            let (base, indices) = whole_chain(load.operand(0));
            // The operands of the chain that may differ, each with the length of its array.
            let mut ty = base.inner_type();
            let mut open = Vec::new();
            for (position, &index) in indices.iter().enumerate().skip(1) {
                open.extend(ty.filter(|_| differs(index)).map(|array| (position, array.member_count())));
                ty = ty.and_then(|ty| ty.member(index.as_integer().filter(|_| ty.is_struct()).unwrap_or(0)));
            }
            if open.iter().fold(1, |product, &(_, count)| count.saturating_mul(product)) > MAX_ELEMENTS {
                bail!(load, "lanes index over {MAX_ELEMENTS} push constants differently; use a buffer");
            } else if !open.is_empty() {
                session.replace(load, |build| select(build, load, base, indices, &open));
                has_changed = true;
            }
        }
        if has_changed {
            crate::utils::tidy::sweep(&session.edit(function));
        }
    }
    Ok(())
}

/// The variable and all indices of a typed access chain, which may be several GEPs.
fn whole_chain(pointer: Value) -> (Value, Vec<Value>) {
    let geps = derivation(pointer).take_while(|step| step.opcode() == Some(Opcode::GetElementPtr));
    geps.fold((pointer, Vec::new()), |(_, later), gep| {
        (gep.first_operand(), gep.operands().skip(1).chain(later.into_iter().skip(1)).collect())
    })
}

/// Loads each element and selects one. It recurses once for each open index.
fn select(build: Builder, load: Inst, base: Value, mut indices: Vec<Value>, open: &[(usize, u64)]) -> Value {
    let Some((&(position, count), rest)) = open.split_first() else {
        let declared = base.inner_type().expect("it is a variable");
        return build.load(load.ty(), build.access_chain(declared, base, &indices));
    };
    let index = indices[position];
    let mut element = |number: u64| {
        indices[position] = build.module().i32(number as u32);
        select(build, load, base, indices.clone(), rest)
    };
    (1..count).fold(element(0), |earlier, number| {
        let is_it = build.equals(index, index.ty().constant(number));
        // Before SPIR-V 1.4, a vector is selected lane by lane.
        build.select(build.splat(is_it, load.ty()), element(number), earlier, c"")
    })
}
