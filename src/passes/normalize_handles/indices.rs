//! The code of a handle that has one resource is its index into that.

use std::ffi::CStr;

use rustc_hash::FxHashMap;

use super::plan::{Lattice, Plan};
use super::slots::{SlotAccess, SlotId, Table};
use crate::ir::{Builder, Inst, Offset, Opcode, Value};
use crate::utils::handles::codes::Encoding;
use crate::utils::handles::web::{Flow, NodeId};

pub struct Indices<'a> {
    plan: &'a Plan<'a>,
    /// What the run-time offset of each access counts, and in steps of what size.
    offsets: FxHashMap<Inst, (Value, u64)>,
    /// The array of indices of each slot that is a table.
    tables: FxHashMap<SlotId, Value>,
}

impl<'a> Indices<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self { plan, offsets: FxHashMap::default(), tables: FxHashMap::default() }
    }
}

impl Encoding for Indices<'_> {
    const NAME: &'static CStr = c"index";

    fn is_direct(&self, id: NodeId) -> bool {
        !matches!(self.plan.index_of[id], Lattice::Many(..))
    }

    fn direct(&self, build: Builder, _: NodeId, id: NodeId) -> Value {
        match self.plan.index_of[id] {
            Lattice::One(index, _) => index,
            _ => build.module().int_type(32).undef(),
        }
    }

    fn combine(&mut self, build: Builder, id: NodeId, inputs: &[Value]) -> Value {
        let Flow::Indexed(access, cell) = self.plan.web.nodes[id].flow else { return inputs[0] };
        let offset = &self.plan.sites.accesses[&access].offset;
        let (count, step) = *self.offsets.entry(access).or_insert_with(|| {
            let step = offset.terms.iter().map(|term| term.1).min().expect("the offset has a run-time part");
            (count_steps(build, offset, step).expect("there is a term"), step)
        });
        let wanted = (cell as i64).wrapping_sub(offset.constant) / step as i64;
        let is_cell = build.equals(count, build.module().i32(wanted as u32));
        build.select(is_cell, inputs[0], inputs[1], Self::NAME)
    }

    fn address(&mut self, build: Builder, access: Inst) -> Value {
        let module = build.module();
        let SlotAccess { slot: id, offset, .. } = &self.plan.sites.accesses[&access];
        let slot = &self.plan.sites.slots[*id];
        let Table { length, stride } = slot.table.expect("the slot is a table");
        let ty = module.int_type(32).array_of(length);
        let table = *self
            .tables
            .entry(*id)
            .or_insert_with(|| build.editor().before(slot.alloca).alloca(ty, c"indices"));
        let first = module.i32((offset.constant / stride as i64) as u32);
        let element = match count_steps(build, offset, stride) {
            Some(count) if first.is_zero() => count,
            Some(count) => build.binary(Opcode::Add, count, first),
            None => first,
        };
        build.gep(ty, table, &[module.i32(0), element])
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
