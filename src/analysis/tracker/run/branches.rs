//! Follows the edges out of a block.

use smallvec::SmallVec;

use super::{Arrival, Run};
use crate::analysis::tracker::answer::Source;
use crate::analysis::tracker::body::{Body, Edge};
use crate::analysis::tracker::bytes::{Bytes, Cell};
use crate::analysis::tracker::facts::{Atom, Fact, Facts, Origin, Part};
use crate::analysis::tracker::memory::Memory;
use crate::ir::BlockId;

impl Run<'_, '_> {
    pub(super) fn leave_block(&mut self, body: &Body, id: BlockId) {
        let block = &body.blocks[id];
        if let Some(returned) = &block.returns {
            let value = returned.as_ref().map(|operand| self.value(operand)).unwrap_or_default();
            let frame = self.stack.last_mut().expect("a function is running");
            let facts = &mut self.program.facts;
            frame.result = frame.result.join(facts, &value);
            arrive(&mut frame.exit, &self.memory, facts);
        }
        // On a cycle the first round would see only the first iteration, and stop at each loop in turn.
        let may_fold = !self.options.takes_all_edges && !block.is_on_cycle;
        let known =
            block.condition.as_ref().filter(|_| may_fold).and_then(|condition| self.machine().int(condition));
        let taken = known.and_then(|known| {
            let with = |label| block.edges.iter().find(|edge| edge.label == label);
            with(Some(known)).or_else(|| with(None))
        });

        for edge in taken.map_or(&block.edges[..], std::slice::from_ref) {
            if edge.to > id { self.go_forward(edge) } else { self.go_back(edge) }
        }

        let frame = self.frame();
        let Some(next) = (id.index() + 1..body.blocks.len())
            .map(BlockId::new)
            .find(|&next| frame.arrivals[next].is_some())
        else {
            return self.leave_function();
        };
        (frame.block, frame.step) = (next, body.blocks[next].steps.start);
        self.memory = frame.arrivals[next].take().expect("the block was reached").joined;
        if body.blocks[next].is_header {
            self.add_carried(next);
            self.frame().arrivals[next] =
                Some(Arrival { joined: self.memory.clone(), last: self.memory.clone() });
        }
    }

    fn go_forward(&mut self, edge: &Edge) {
        for (register, operand) in &edge.phis {
            let value = self.value(operand);
            let phi = &mut self.stack.last_mut().expect("a function is running").registers[*register];
            *phi = phi.join(&mut self.program.facts, &value);
        }
        let frame = self.stack.last_mut().expect("a function is running");
        arrive(&mut frame.arrivals[edge.to], &self.memory, &mut self.program.facts);
    }

    fn go_back(&mut self, edge: &Edge) {
        let values: SmallVec<[Bytes; 2]> = edge.phis.iter().map(|(_, operand)| self.value(operand)).collect();
        let frame = self.stack.last_mut().expect("a function is running");
        let facts = &mut self.program.facts;
        let Some(arrival) = &mut frame.arrivals[edge.to] else {
            // A folded branch has left this entry of an irreducible cycle to be reached only from behind.
            (self.options.takes_all_edges, self.is_stable) = (true, false);
            return;
        };
        let carried = self.contexts[frame.context].carried.entry(edge.to).or_default();
        for ((register, _), mut value) in edge.phis.iter().zip(values) {
            value.0.iter_mut().for_each(|cell| cell.fact = in_next_iteration(facts, &frame.body, cell.fact));
            if frame.registers[*register].join(facts, &value) != frame.registers[*register] {
                self.is_stable &= !carried.add_value(facts, *register, &value);
            }
        }
        for (slot, cell) in self.memory.not_in(&std::mem::replace(&mut arrival.last, self.memory.clone())) {
            let cell = Cell { fact: in_next_iteration(facts, &frame.body, cell.fact), ..cell };
            if arrival.joined.add_cell(facts, slot, cell) {
                self.is_stable &= !carried.memory.add_cell(facts, slot, cell);
            }
        }
    }

    pub(super) fn add_carried(&mut self, block: BlockId) {
        let frame = self.stack.last_mut().expect("a function is running");
        let facts = &mut self.program.facts;
        let Some(carried) = self.contexts[frame.context].carried.get(&block) else { return };
        for (&register, value) in &carried.values {
            frame.registers[register] = frame.registers[register].join(facts, value);
        }
        self.memory.add_changes(facts, &carried.memory, &Memory::default());
    }
}

fn arrive(arrival: &mut Option<Arrival>, memory: &Memory, facts: &mut Facts) {
    let Some(Arrival { joined, last }) = arrival else {
        *arrival = Some(Arrival { joined: memory.clone(), last: memory.clone() });
        return;
    };
    joined.add_changes(facts, memory, &std::mem::replace(last, memory.clone()));
}

/// The fact as the next iteration sees it: what an instruction on a cycle made is no longer current.
fn in_next_iteration(facts: &mut Facts, body: &Body, fact: Fact) -> Fact {
    if body.repeated.is_empty() {
        return fact;
    }
    let mut set = facts[fact].clone();
    for atom in &mut set.atoms {
        if let Atom::Part(Part { origin: Origin::Source(id), .. }) = atom
            && body.repeated.contains(&facts.sources[*id].value)
        {
            *id = facts.source_id(Source { is_current: false, ..facts.sources[*id] });
        }
    }
    facts.intern(set)
}
