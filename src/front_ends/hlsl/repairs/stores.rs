//! Sinks the stores that several branches end with into one.
//!
//! A driver keeps an invocation's own array in registers or in scratch memory. A store at a run-time index is then a
//! `select` for each element, or a trip to memory, and lanes that disagree run each branch's store in turn.

use indexmap::IndexMap;

use crate::dialects::vulkan;
use crate::ir::{Block, Cfg, Function, Inst, Opcode, Session, Type, Value};

/// All that makes two stores alike but for their value: the type that is stored, and the type and operands of the GEP.
type Destination = (Type, Option<Type>, Vec<Value>);

pub fn sink(session: &Session, function: Function) {
    let cfg = Cfg::new(function);
    // The branches into a loop's header are never taken together.
    for join in cfg.ids().filter(|&block| cfg.retreating(block).is_empty()) {
        let mut alike: IndexMap<Destination, Vec<Inst>> = IndexMap::new();
        for &branch in cfg.predecessors(join) {
            if let Some((destination, store)) = last_store(cfg.terminator(branch)) {
                alike.entry(destination).or_default().push(store);
            }
        }
        for stores in alike.values().filter(|stores| stores.len() > 1) {
            merge(session, cfg.block(join), stores);
        }
    }
}

/// The store just before an unconditional branch, if it goes to a run-time index of an own array.
fn last_store(jump: Inst) -> Option<(Destination, Inst)> {
    let store =
        jump.previous().filter(|store| store.opcode() == Opcode::Store && jump.successors().len() == 1)?;
    let gep = store.operand(1).as_inst_of(Opcode::GetElementPtr)?;
    let is_own = vulkan::is_own_memory(gep.ty());
    let is_indexed = !gep.operands().skip(1).all(Value::is_constant);
    if !is_own || !is_indexed || store.is_volatile() || store.is_atomic() {
        return None;
    }
    Some(((store.operand(0).ty(), gep.inner_type(), gep.operands().collect()), store))
}

fn merge(session: &Session, join: Block, stores: &[Inst]) {
    let editor = session.edit(join.function());
    let branches: Vec<Block> = stores.iter().map(|store| store.block()).collect();
    let shared = editor.split_predecessors(join, &branches, c".store");
    let first = stores[0];
    let value = editor.add_phi(shared, first.operand(0).ty(), stores.len(), c"stored");
    editor.set_incoming(value, stores.iter().map(|store| (store.operand(0), store.block())));
    // The first store's metadata on aliases need not hold for the others, so the new one has none.
    let build = editor.before(shared.terminator()).like(first);
    let address = build.unnamed_copy(first.operand(1).as_inst().expect("it is a GEP"));
    let store = build.store(value.value(), address.value());
    editor
        .set_alignment(store, stores.iter().map(|store| store.alignment()).min().expect("there are stores"));
    stores.iter().for_each(|&store| editor.remove(store));
}
