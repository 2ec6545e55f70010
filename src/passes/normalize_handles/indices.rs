//! Builds for indices the phis, selects and tables that the web has for handles.

use rustc_hash::FxHashMap;

use super::plan::{Lattice, Plan};
use super::slots::{Access, SlotId, Table};
use super::web::{NodeId, Shape, Web};
use crate::ir::{Block, Builder, Editor, Inst, IntPredicate, Offset, Opcode, Value};

pub struct Indices<'a> {
    editor: &'a Editor<'a>,
    plan: &'a Plan<'a>,
    made: FxHashMap<NodeId, Value>,
    /// What the run-time offset of each access counts, and in steps of what size.
    offsets: FxHashMap<Inst, (Value, u64)>,
    open_phis: Vec<(NodeId, Inst)>,
    /// The array of indices of each slot that is a table, and the stores of handles that have yet to fill them.
    tables: FxHashMap<SlotId, Value>,
    open_stores: Vec<Inst>,
}

impl<'a> Indices<'a> {
    pub fn new(editor: &'a Editor<'a>, plan: &'a Plan<'a>) -> Self {
        let (made, offsets, open_phis, tables, open_stores) = Default::default();
        Self { editor, plan, made, offsets, open_phis, tables, open_stores }
    }

    fn known(&self, id: NodeId) -> Option<Value> {
        match self.plan.index_of[id] {
            Lattice::Undefined => Some(self.editor.module().int_type(32).undef()),
            Lattice::One((index, _)) => Some(index),
            Lattice::Many(..) => self.made.get(&id).copied(),
        }
    }

    /// Every cycle in the web holds a phi, and those get their inputs last.
    pub fn of(&mut self, wanted: NodeId) -> Value {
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
            } else if let Shape::Load(load) = node.shape
                && self.plan.web.nodes[node.inputs[0]].shape == Shape::Table
            {
                let index =
                    self.editor.before(load).load(self.editor.module().int_type(32), self.in_table(load));
                self.made.insert(id, index);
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
            (count_steps(at, offset, step).expect("there is a term"), step)
        });
        let wanted = (cell as i64).wrapping_sub(offset.constant) / step as i64;
        at.compare(IntPredicate::EQ, count, self.editor.module().i32(wanted as u32), c"")
    }

    /// The place of the index whose handle an access of a table reaches.
    fn in_table(&mut self, access: Inst) -> Value {
        let (Access { slot: id, offset, .. }, module) =
            (&self.plan.sites.accesses[&access], self.editor.module());
        let slot = &self.plan.sites.slots[*id];
        let Table { length, stride } = slot.table.expect("the slot is a table");
        let ty = module.int_type(32).array_of(length);
        let table = *self.tables.entry(*id).or_insert_with(|| {
            self.open_stores
                .extend(slot.stores.iter().filter(|store| self.plan.cfg.id(store.block()).is_some()));
            self.editor.before(slot.alloca).alloca(ty, c"indices")
        });
        let (at, first) = (self.editor.before(access), module.i32((offset.constant / stride as i64) as u32));
        let element = match count_steps(at, offset, stride) {
            Some(count) if first.is_zero() => count,
            Some(count) => at.binary(Opcode::Add, count, first),
            None => first,
        };
        at.gep(ty, table, &[module.i32(0), element])
    }

    /// Fills the phis and the tables. Either may ask for more of both.
    pub fn close(&mut self) {
        self.close_phis();
        while let Some(store) = self.open_stores.pop() {
            let index = self.of(self.plan.web.find(store.operand(0)).unwrap_or(Web::UNDEFINED));
            self.editor.before(store).store(index, self.in_table(store));
            self.close_phis();
        }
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

/// The run-time part of an offset, in steps of this size. `None` if it has none.
fn count_steps(at: Builder, offset: &Offset, step: u64) -> Option<Value> {
    let ty = at.module().int_type(32);
    let term = |&(index, scale): &(Value, u64)| match (at.resize(index, ty, true), scale / step) {
        (index, 1) => index,
        (index, factor) => at.binary(Opcode::Mul, index, ty.constant(factor & u64::from(u32::MAX))),
    };
    offset.terms.iter().map(term).reduce(|a, b| at.binary(Opcode::Add, a, b))
}
