//! Makes the function what the plan says.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Lattice, Outcome, Plan};
use super::web::{Node, NodeId, Shape};
use crate::ir::{Block, Editor, Inst, IntPredicate, Opcode, Session, Value};
use crate::target::convergence::start_of;
use crate::target::handles;
use crate::utils::resources::Index;

/// Says what it did, if anything.
pub fn apply(session: &Session, plan: &Plan) -> Option<String> {
    let going = |(id, node): (NodeId, &Node)| match (node.shape, plan.outcomes[id]) {
        (_, Outcome::Stays) => None,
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
    let mut indices = Indices {
        editor: &editor,
        plan,
        made: FxHashMap::default(),
        offsets: FxHashMap::default(),
        open_phis: Vec::new(),
    };
    let mut handles: FxHashMap<NodeId, Value> = FxHashMap::default();
    for &(id, inst) in &going {
        let Outcome::Remade(resource) = plan.outcomes[id] else { continue };
        // Lanes may have chosen differently, so a merged index is not uniform even if all its parts are.
        let is_non_uniform = plan.is_flagged[id] || matches!(plan.index_of[id], Lattice::Many(..));
        let index = Index { value: indices.of(id), is_non_uniform };
        let at = editor.before(if inst.is_phi() { start_of(inst.block()) } else { inst });
        let handle = plan.resources.make(&editor, at, resource, index);
        editor.take_name(handle, inst);
        handles.insert(id, handle);
    }
    indices.close_phis();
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

/// Builds for indices the phis and selects that the web has for handles.
struct Indices<'a> {
    editor: &'a Editor<'a>,
    plan: &'a Plan<'a>,
    made: FxHashMap<NodeId, Value>,
    /// What the run-time offset of each access counts, and in steps of what size.
    offsets: FxHashMap<Inst, (Value, u64)>,
    open_phis: Vec<(NodeId, Inst)>,
}

impl Indices<'_> {
    fn known(&self, id: NodeId) -> Option<Value> {
        match self.plan.index_of[id] {
            Lattice::Undefined => Some(self.editor.module().int_type(32).undef()),
            Lattice::One((index, _)) => Some(index),
            Lattice::Many(..) => self.made.get(&id).copied(),
        }
    }

    /// Every cycle in the web holds a phi, and those get their inputs last.
    fn of(&mut self, wanted: NodeId) -> Value {
        let mut work = vec![wanted];
        while let Some(&id) = work.last() {
            let node = &self.plan.web.nodes[id];
            let phi_block = match node.shape {
                Shape::Join(block) => Some(self.plan.cfg.block(block)),
                Shape::Merge(inst) if inst.is_phi() => Some(inst.block()),
                _ => None,
            };
            if self.known(id).is_some() {
                work.pop();
            } else if let Some(block) = phi_block {
                let phi = self.editor.add_phi(
                    block,
                    self.editor.module().int_type(32),
                    node.inputs.len(),
                    c"index",
                );
                self.open_phis.push((id, phi));
                self.made.insert(id, phi.value());
            } else if let Some(&input) = node.inputs.iter().find(|&&input| self.known(input).is_none()) {
                work.push(input);
            } else {
                let value = self.combine(id);
                self.made.insert(id, value);
            }
        }
        self.known(wanted).expect("it was made")
    }

    fn combine(&mut self, id: NodeId) -> Value {
        let node = &self.plan.web.nodes[id];
        let inputs: Vec<Value> = node.inputs.iter().filter_map(|&input| self.known(input)).collect();
        let (inst, condition) = match node.shape {
            Shape::Merge(select) => (select, select.operand(0)),
            Shape::Choice(access, offset) => (access, self.is_at(access, offset)),
            _ => return inputs[0],
        };
        self.editor.before(inst).select(condition, inputs[0], inputs[1], c"index")
    }

    fn is_at(&mut self, access: Inst, cell: u64) -> Value {
        let (at, offset) = (self.editor.before(access), &self.plan.sites.accesses[&access].offset);
        let (count, step) = *self.offsets.entry(access).or_insert_with(|| {
            let step = offset.terms.iter().map(|term| term.1).min().expect("the offset has a run-time part");
            let ty = self.editor.module().int_type(32);
            let term = |&(index, scale): &(Value, u64)| match (at.resize(index, ty, true), scale / step) {
                (index, 1) => index,
                (index, factor) => at.binary(Opcode::Mul, index, ty.constant(factor & u64::from(u32::MAX))),
            };
            (
                offset
                    .terms
                    .iter()
                    .map(term)
                    .reduce(|a, b| at.binary(Opcode::Add, a, b))
                    .expect("there is a term"),
                step,
            )
        });
        let wanted = (cell as i64).wrapping_sub(offset.constant) / step as i64;
        at.compare(IntPredicate::EQ, count, self.editor.module().i32(wanted as u32), c"")
    }

    fn close_phis(&mut self) {
        while let Some((id, phi)) = self.open_phis.pop() {
            let (cfg, node) = (self.plan.cfg, &self.plan.web.nodes[id]);
            let sources: Vec<Block> = match node.shape {
                Shape::Merge(old) => old.incoming().map(|(_, from)| from).collect(),
                _ => {
                    let live = cfg
                        .id(phi.block())
                        .into_iter()
                        .flat_map(|block| cfg.predecessors(block))
                        .map(|&from| cfg.block(from));
                    live.chain(phi.block().predecessors().filter(|&from| cfg.id(from).is_none())).collect()
                }
            };
            let values: Vec<Value> = node.inputs.iter().map(|&input| self.of(input)).collect();
            self.editor.set_incoming(
                phi,
                values.into_iter().chain(std::iter::repeat(phi.ty().undef())).zip(sources),
            );
        }
    }
}
