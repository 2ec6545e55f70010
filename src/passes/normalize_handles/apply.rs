//! Makes the function what the plan says.

use rustc_hash::{FxHashMap, FxHashSet};

use super::indices::Indices;
use super::plan::{Lattice, Outcome, Plan};
use super::slots::SlotId;
use super::web::{Node, NodeId, Shape};
use crate::ir::{Editor, Inst, Opcode, Session, Value};
use crate::target::convergence::in_place_of;
use crate::target::handles;
use crate::utils::resources::Index;

/// Says what it did, if anything.
pub fn apply(session: &Session, plan: &Plan) -> Option<String> {
    let is_kept_table = |slot: SlotId| plan.stays[slot] && plan.sites.slots[slot].table.is_some();
    let going = |(id, node): (NodeId, &Node)| match (node.shape, plan.outcomes[id]) {
        (_, Outcome::Stays) => None,
        // With fewer loads the slot might be no table, and a second run would find more to do.
        (Shape::Load(load), Outcome::Unused) if is_kept_table(plan.sites.accesses[&load].slot) => None,
        (Shape::Load(inst) | Shape::Merge(inst), _) => Some((id, inst)),
        _ => None,
    };
    let going: Vec<(NodeId, Inst)> = plan.web.nodes.iter_enumerated().filter_map(going).collect();
    let slots: Vec<_> =
        plan.sites.slots.iter_enumerated().filter(|(id, _)| !plan.stays[*id]).map(|(_, slot)| slot).collect();
    if going.is_empty() && slots.is_empty() {
        return None;
    }

    let editor = session.edit(plan.cfg.function());
    let mut indices = Indices::new(&editor, plan);
    let mut handles: FxHashMap<NodeId, Value> = FxHashMap::default();
    for &(id, inst) in &going {
        let Outcome::Remade(resource) = plan.outcomes[id] else { continue };
        // Lanes may have chosen differently, so a merged index is not uniform even if all its parts are.
        let is_non_uniform = plan.is_flagged[id] || matches!(plan.index_of[id], Lattice::Many(..));
        let index = Index { value: indices.of(id), is_non_uniform };
        let at = editor.before(in_place_of(&editor, inst));
        let handle = plan.resources.make(&editor, at, resource, index);
        editor.take_name(handle, inst);
        handles.insert(id, handle);
    }
    indices.close();
    let remade = handles.len();

    for &(id, inst) in &going {
        if let Some(new) = replacement(plan, &mut handles, id) {
            editor.replace_uses(inst, new);
        }
    }
    for slot in &slots {
        editor.describe_stores(slot.alloca, if slot.is_scalar { &slot.stores } else { &[] });
        slot.stores.iter().for_each(|&store| editor.remove(store));
    }
    going.iter().for_each(|&(_, inst)| editor.remove(inst));
    for slot in &slots {
        slot.helpers.iter().chain([&slot.alloca]).for_each(|&inst| editor.remove(inst));
    }
    remove_unused_creations(&editor, plan);
    let merges = going.iter().filter(|(_, inst)| inst.opcode() != Opcode::Load).count();
    Some(format!(
        "removed slots: {}, removed phis and selects: {merges}, handles made again: {remade}",
        slots.len()
    ))
}

/// `handles` has what was made, and learns the end of each chain of [`Outcome::Same`].
fn replacement(plan: &Plan, handles: &mut FxHashMap<NodeId, Value>, mut id: NodeId) -> Option<Value> {
    let mut chain = smallvec::SmallVec::<[NodeId; 4]>::new();
    let value = loop {
        match (handles.get(&id), plan.outcomes[id], plan.web.nodes[id].shape) {
            (Some(&known), ..) => break known,
            (_, Outcome::Same(other), _) => chain.push(std::mem::replace(&mut id, other)),
            (_, Outcome::Stays, Shape::Load(inst) | Shape::Merge(inst)) | (.., Shape::Derived(inst)) => {
                break inst.value();
            }
            (.., Shape::Leaf(value)) => break value,
            _ => return None,
        }
    };
    handles.extend(chain.into_iter().skip(1).map(|link| (link, value)));
    Some(value)
}

/// Those that only fed what is gone.
fn remove_unused_creations(editor: &Editor, plan: &Plan) {
    let mut removed = FxHashSet::default();
    for node in plan.web.nodes.iter().rev() {
        let mut next = match node.shape {
            Shape::Leaf(value) => value.as_inst(),
            Shape::Derived(call) => Some(call),
            _ => None,
        };
        while let Some(call) = next.filter(|call| {
            !call.value().is_used() && !removed.contains(call) && handles::creation(*call).is_some()
        }) {
            next =
                call.arguments().find(|argument| handles::is_handle(argument.ty())).and_then(Value::as_inst);
            editor.remove(call);
            removed.insert(call);
        }
    }
}
