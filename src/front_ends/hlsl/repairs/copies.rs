//! Reads a struct of a read-only buffer where it lies, in place of its copy in a slot.

use crate::analysis::pointer_uses::{self, is_derived};
use crate::dialects::intrinsics::{Effect, effect, is_volatile};
use crate::dialects::vulkan;
use crate::ir::{Builder, Cfg, Function, Inst, Opcode, Session, Value};
use crate::utils::tidy::{remove_lifetime_markers, sweep};

pub fn read_in_place(session: &Session, function: Function) {
    let copies = function.insts_where(|&inst| fills_slot_from_buffer(inst));
    if copies.is_empty() {
        return;
    }
    let cfg = Cfg::new(function);
    let dominators = session.dominators(&cfg);
    for copy in copies {
        let users = pointer_uses::ends(copy.operand(0), is_derived).filter_map(|usage| usage.user.as_inst());
        let (markers, loads): (Vec<Inst>, Vec<Inst>) =
            users.filter(|&user| user != copy).partition(|&user| effect(user) == Some(Effect::Lifetime));
        let is_plain = |load: Inst| load.opcode() == Opcode::Load && !load.is_volatile() && !load.is_atomic();
        if !loads.iter().all(|&load| is_plain(load) && cfg.dominates(&dominators, copy, load)) {
            continue;
        }
        let editor = session.edit(function);
        for load in loads {
            let build = editor.before(load);
            let pointer = rebase(build, load.operand(0), source(copy));
            editor.replace(load, build.copy_as(load, load.ty(), &[pointer]).value());
        }
        editor.remove(copy);
        remove_lifetime_markers(session, function, markers.into_iter());
        sweep(&editor);
    }
}

/// clang 22 casts the pointer into the buffer to the address space of the slot.
fn source(copy: Inst) -> Value {
    copy.operand(1).as_inst_of(Opcode::AddrSpaceCast).map_or(copy.operand(1), |cast| cast.operand(0))
}

/// A constant buffer does not count, since its structs have another layout than a slot's.
fn fills_slot_from_buffer(inst: Inst) -> bool {
    if effect(inst) != Some(Effect::Copy)
        || is_volatile(inst)
        || inst.operand(0).opcode() != Some(Opcode::Alloca)
    {
        return false;
    }
    let module = inst.function().module();
    let held = inst.operand(0).inner_type();
    let size = held.and_then(|ty| module.size_of(ty)).map(|size| size.allocated);
    let is_element = |getter: Inst| {
        let handle = getter.operand(0).ty();
        let element = vulkan::buffer_contents(handle).and_then(|contents| contents.member(0));
        element == held && !vulkan::is_constant_buffer(handle) && handle.parameter(1) == Some(0)
    };
    size == inst.operand(2).as_integer()
        && source(inst).as_inst().is_some_and(|getter| vulkan::is_get_pointer(getter) && is_element(getter))
}

/// The same steps from another start.
fn rebase(build: Builder, pointer: Value, start: Value) -> Value {
    let steps = pointer_uses::derivation(pointer);
    let geps: Vec<Value> = steps.filter(|step| step.opcode() == Some(Opcode::GetElementPtr)).collect();
    geps.into_iter().rev().fold(start, |base, gep| {
        let indices: Vec<Value> = gep.operands().skip(1).collect();
        build.access_chain(gep.inner_type().expect("it is a GEP"), base, &indices)
    })
}
