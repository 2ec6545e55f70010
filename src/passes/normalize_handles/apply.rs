//! Makes the function what the plan says.

use rustc_hash::FxHashMap;

use super::indices::Indices;
use super::plan::{Lattice, Outcome, Plan};
use super::slots::SlotId;
use crate::dialects::convergence::in_place_of;
use crate::dialects::handles;
use crate::ir::{Editor, Inst, Opcode, Session, Value};
use crate::utils::handles::codes::Codes;
use crate::utils::handles::resources::Index;
use crate::utils::handles::web::{Flow, Node, NodeId};

/// Gives a summary, unless there was nothing to do.
pub fn apply(session: &Session, plan: &Plan) -> Option<String> {
    let is_kept_table = |slot: SlotId| plan.stays[slot] && plan.sites.slots[slot].table.is_some();
    let going = |(id, node): (NodeId, &Node)| match (node.flow, plan.outcomes[id]) {
        (_, Outcome::Stays) => None,
        // With fewer loads the slot might be no table, and a second run would find more to do.
        (Flow::Load(load), Outcome::Unused) if is_kept_table(plan.sites.accesses[&load].slot) => None,
        (Flow::Load(inst) | Flow::Merge(inst), _) => Some((id, inst)),
        _ => None,
    };
    let going: Vec<(NodeId, Inst)> = plan.web.nodes.iter_enumerated().filter_map(going).collect();
    let slots: Vec<_> =
        plan.sites.slots.iter_enumerated().filter(|(id, _)| !plan.stays[*id]).map(|(_, slot)| slot).collect();
    if going.is_empty() && slots.is_empty() {
        return None;
    }

    let is_remade = |id: &NodeId| matches!(plan.outcomes[*id], Outcome::Remade(_));
    let indices = Codes::build(
        session,
        plan.web,
        Indices::new(plan),
        going.iter().map(|&(id, _)| id).filter(is_remade),
    );
    let editor = session.edit(plan.cfg.function());
    let mut handles: FxHashMap<NodeId, Value> = FxHashMap::default();
    for &(id, inst) in &going {
        let (Outcome::Remade(resource), Some(sources)) = (plan.outcomes[id], &plan.sources) else { continue };
        // Lanes may have chosen differently, so a merged index is not uniform even if all its parts are.
        let is_non_uniform =
            plan.marked_index_of[id] != Lattice::Undefined || matches!(plan.index_of[id], Lattice::Many(..));
        let at = editor.before(in_place_of(&editor, inst));
        let handle =
            sources.resources.make(at, resource, Index { value: indices.of(at, id, id), is_non_uniform });
        editor.take_name(handle, inst);
        handles.insert(id, handle);
    }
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
        slot.address_insts.iter().chain([&slot.alloca]).for_each(|&inst| editor.remove(inst));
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
        match (handles.get(&id), plan.outcomes[id], plan.web.nodes[id].flow) {
            (Some(&known), ..) => break known,
            (_, Outcome::Same(other), _) => chain.push(std::mem::replace(&mut id, other)),
            (_, Outcome::Stays, Flow::Load(inst) | Flow::Merge(inst)) | (.., Flow::Derived(inst)) => {
                break inst.value();
            }
            (.., Flow::Leaf(value)) => break value,
            _ => return None,
        }
    };
    handles.extend(chain.into_iter().skip(1).map(|link| (link, value)));
    Some(value)
}

/// Removes the calls that made handles only for what is gone.
fn remove_unused_creations(editor: &Editor, plan: &Plan) {
    for node in plan.web.nodes.iter().rev() {
        let mut next = node.value().and_then(Value::as_inst).filter(|inst| inst.is_placed());
        while let Some(call) =
            next.filter(|call| !call.value().is_used() && handles::creation(*call).is_some())
        {
            next =
                call.arguments().find(|argument| handles::is_handle(argument.ty())).and_then(Value::as_inst);
            editor.remove(call);
        }
    }
}
