//! A choice between a library's resources becomes one between their handles, which the general passes take apart.

use rustc_hash::FxHashSet;

use crate::dialects::dxil;
use crate::ir::{Builder, Cfg, Function, Inst, Opcode, Session, Value, reachable};
use crate::utils::merges::{self, Parts, Split};
use crate::utils::tidy::sweep;

pub fn move_to_handles(session: &Session, function: Function) {
    let is_chosen = |call: &Inst| dxil::library_resource(*call).and_then(choice).is_some();
    let calls = function.insts_where(is_chosen);
    for &call in &calls {
        let resource = call.operand(1);
        let Some(found) = merges_behind(resource) else { continue };
        let editor = session.edit(function);
        let ordered: Vec<Inst> = Cfg::new(function).reachable().filter(|inst| found.contains(inst)).collect();
        if ordered.len() < found.len() {
            continue;
        }
        let handle_of = |split: &Split, build: Builder, value: Value| match choice(value) {
            Some(merge) => split[&merge.value()][0],
            None => {
                let loaded = if value.ty().is_pointer() { build.load(resource.ty(), value) } else { value };
                build.rematerialize(call, [(1, loaded)]).value()
            }
        };
        let split = merges::split(
            &editor,
            &ordered,
            |_| [(call.ty(), c"handle")],
            |split, build, usage| Parts::from_elem(handle_of(split, build, usage.value()), 1),
        );
        editor.replace(call, handle_of(&split, editor.before(call), resource));
    }
    if !calls.is_empty() {
        sweep(&session.edit(function));
    }
}

/// The phi or the select that a value is, or is loaded through.
fn choice(value: Value) -> Option<Inst> {
    let inst = value.as_inst()?;
    let inst = if inst.opcode() == Opcode::Load { inst.operand(0).as_inst()? } else { inst };
    inst.is_merge().then_some(inst)
}

/// `None` if a pointer may be to a slot, whose contents depend on when it is read.
fn merges_behind(resource: Value) -> Option<FxHashSet<Inst>> {
    let mut found = FxHashSet::default();
    for value in reachable([resource], |value| choice(value).into_iter().flat_map(Inst::alternatives)) {
        let is_symbol = |global: Value| global.initializer().is_none();
        match choice(value) {
            Some(merge) => _ = found.insert(merge),
            None if value.ty().is_pointer() && !value.global_behind().is_some_and(is_symbol) => return None,
            None => {}
        }
    }
    Some(found)
}
