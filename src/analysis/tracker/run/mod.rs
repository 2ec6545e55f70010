//! Control flow and calls.
//!
//! A *round* runs each block once, in reverse postorder, and steps into each call. What a back edge or
//! a recursive call would add is set aside for the next round, and rounds repeat until one adds nothing.

mod branches;
mod calls;

use std::rc::Rc;

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;

use super::access::{Access, Pointer};
use super::answer::{Answer, Reason, Sighting, Source, Trace};
use super::body::{Action, Body, Operand, Parameter, Register, Step};
use super::bytes::Bytes;
use super::compute::Machine;
use super::facts::{Atom, Facts, Origin, Part, SlotId};
use super::memory::{MAX_SIZE, Memory, Slots};
use super::program::Program;
use crate::ir::{BlockId, Cfg, Function, Inst};

#[derive(Clone, Copy, Default)]
pub struct Options {
    /// How many instructions of called functions it may step into.
    pub allowance: usize,
    /// Whether the arguments are unknown, and not sources.
    pub unknown_caller: bool,
    /// Whether each of the root's calls needs sightings of its own.
    pub by_site: bool,
    /// Whether a branch on a known condition still takes all its edges.
    pub takes_all_edges: bool,
}

define_index_type! {
    struct ContextId = u32;
}

/// What earlier rounds found for a point that control comes back to: a loop header, or the entry of a recursive function.
#[derive(Default)]
struct Carried {
    memory: Memory,
    values: FxHashMap<Register, Bytes>,
}

/// A function under one chain of call sites.
struct Context {
    first_slot: SlotId,
    /// What back edges carry, by their target. Recursive calls are carried to the entry.
    carried: FxHashMap<BlockId, Carried>,
    /// For a recursive function: what its calls return, as register 0, and what they leave in memory.
    recursion: Option<Carried>,
    /// Whether a recursive call leads back to this function. The others on the cycle are called only once each, so
    /// no one reads their `recursion`.
    is_reentered: bool,
}

/// The memory of all the edges that have reached a block.
#[derive(Clone)]
struct Arrival {
    joined: Memory,
    /// The memory of the last edge, which the next is likely to differ little from.
    last: Memory,
}

/// A call that is running.
struct Frame {
    function: Function,
    context: ContextId,
    body: Rc<Body>,
    registers: Vec<Bytes>,
    arrivals: IndexVec<BlockId, Option<Arrival>>,
    exit: Option<Arrival>,
    result: Bytes,
    /// The memory at its start, if it is recursive.
    entered: Memory,
    block: BlockId,
    step: usize,
    /// The arguments, if the result depends on them alone.
    arguments: Option<Vec<Bytes>>,
}

pub struct Run<'t, 's> {
    program: &'t mut Program<'s>,
    options: Options,
    contexts: IndexVec<ContextId, Context>,
    /// The context of each call, by the caller and its step. `None` where the allowance was spent.
    children: FxHashMap<(ContextId, usize), Option<ContextId>>,
    slots: Slots,

    // The state of one round.
    stack: Vec<Frame>,
    depth_of: FxHashMap<Function, usize>,
    memory: Memory,
    results: FxHashMap<(Function, Vec<Bytes>), Bytes>,
    seen: Vec<(usize, Inst, Bytes)>,
    skipped: Vec<(Function, Option<Inst>)>,

    is_stable: bool,
}

impl<'t, 's> Run<'t, 's> {
    pub fn trace(program: &'t mut Program<'s>, root: Function, options: Options) -> Trace {
        let body = program.body(root);
        let mut run = Self {
            program,
            options,
            contexts: IndexVec::new(),
            children: FxHashMap::default(),
            slots: IndexVec::new(),

            stack: Vec::new(),
            depth_of: FxHashMap::default(),
            memory: Memory::default(),
            results: FxHashMap::default(),
            seen: Vec::new(),
            skipped: Vec::new(),

            is_stable: false,
        };
        let context = run.new_context(&body);
        let start = run.program.facts.steps;
        let is_complete = run.iterate_to_fixpoint(root, context, start);
        let Self { program, seen, skipped, .. } = run;
        program.steps_left = program.steps_left.saturating_sub(program.facts.steps - start);
        if !is_complete {
            return Trace { sightings: Vec::new(), skipped: vec![(root, None)] };
        }
        let is_little_endian = program.session.module().is_little_endian();
        let sighting = |(query, site, bytes): (usize, Inst, Bytes)| {
            let answer = if is_little_endian {
                program.answer(program.queries[query], &bytes)
            } else {
                Answer::Unknown(Reason::BigEndian)
            };
            Sighting { query, site, answer }
        };
        Trace { sightings: seen.into_iter().map(sighting).collect(), skipped }
    }

    /// Repeats rounds until one is stable. Fails once it has used half of the steps that are left.
    fn iterate_to_fixpoint(&mut self, root: Function, context: ContextId, start: usize) -> bool {
        self.is_stable = false;
        while !std::mem::replace(&mut self.is_stable, true) {
            log::trace!("a round over @{}", root.name());
            self.memory = Memory::default();
            self.results.clear();
            self.seen.clear();
            self.skipped.clear();
            let forgotten = self.program.facts.forgotten.len();
            let arguments = self.root_arguments(root, context);
            self.enter(root, context, arguments, None);
            while !self.stack.is_empty() {
                self.program.facts.steps += 1;
                if self.program.facts.steps - start > self.program.steps_left / 2 {
                    return false;
                }
                self.advance();
            }
            // What was stored in a slot before it was forgotten has yet to escape.
            self.is_stable &= self.program.facts.forgotten.len() == forgotten;
        }
        true
    }

    fn root_arguments(&mut self, root: Function, context: ContextId) -> Vec<Bytes> {
        let body = self.program.body(root);
        let recursive = self.contexts[context].carried.get(&Cfg::ENTRY);
        let facts = &mut self.program.facts;
        let argument = |(register, &Parameter { source, size, .. }): (Register, &Parameter)| {
            if self.options.unknown_caller {
                return Bytes::of(facts.unknown(Reason::CalledIndirectly), size);
            }
            // If the root calls itself with something else, its argument is not the same at each depth.
            let current = Bytes::of(facts.source(source, size), size);
            match recursive.and_then(|carried| carried.values.get(&register)) {
                Some(passed) if *passed != current => {
                    Bytes::of(facts.source(Source { is_current: false, ..source }, size), size)
                }
                _ => current,
            }
        };
        body.parameters.iter().enumerate().map(argument).collect()
    }

    fn new_context(&mut self, body: &Body) -> ContextId {
        let first_slot = self.slots.next_idx();
        self.slots.extend(body.slots.iter().copied());
        let mut context =
            Context { first_slot, carried: FxHashMap::default(), recursion: None, is_reentered: false };
        if body.calls_itself {
            context.mark_recursive(body, &mut self.slots);
        }
        self.contexts.push(context)
    }

    fn frame(&mut self) -> &mut Frame {
        self.stack.last_mut().expect("a function is running")
    }

    fn machine(&mut self) -> Machine<'_> {
        let frame = self.stack.last().expect("a function is running");
        Machine {
            facts: &mut self.program.facts,
            registers: &frame.registers,
            is_on_cycle: frame.body.blocks[frame.block].is_on_cycle || self.stack.len() > 1,
            context: frame.context.raw(),
            is_root: self.stack.len() == 1 && self.contexts[frame.context].recursion.is_none(),
        }
    }

    fn access(&mut self) -> Access<'_, 's> {
        Access { program: self.program, slots: &self.slots, memory: &mut self.memory }
    }

    fn value(&mut self, operand: &Operand) -> Bytes {
        self.machine().get(operand).clone()
    }

    fn pointer(&mut self, operand: &Operand) -> Pointer {
        Pointer { fact: self.machine().scalar(operand), width: operand.size }
    }

    fn length(&mut self, operand: &Operand) -> Option<u32> {
        self.machine().int(operand).filter(|&length| length < MAX_SIZE.into()).map(|length| length as u32)
    }

    /// The root's instruction that is running.
    fn site(&self) -> Inst {
        self.stack[0].body.steps[self.stack[0].step].inst
    }

    /// Runs to the end of the block, or into a call.
    fn advance(&mut self) {
        let Frame { body, block, step, .. } = self.frame();
        let body = body.clone();
        let block = *block;
        let step = *step;
        for step in &body.steps[step..body.blocks[block].steps.end] {
            self.program.facts.steps += 1;
            let Some(result) = self.execute(step) else { return };
            self.finish_step(result);
        }
        self.leave_block(&body, block);
    }

    fn finish_step(&mut self, result: Bytes) {
        let frame = self.frame();
        if let Some(register) = frame.body.steps[frame.step].result {
            frame.registers[register] = result;
        }
        frame.step += 1;
    }

    /// `None` if it has entered a callee.
    fn execute(&mut self, step: &Step) -> Option<Bytes> {
        match &step.action {
            Action::Compute(compute) => return Some(self.machine().compute(compute, step.size)),
            Action::Insert { whole, at, member } => {
                let bytes = self.value(member);
                let mut whole = std::mem::take(&mut self.frame().registers[*whole]);
                whole.overwrite(&mut self.program.facts, *at, &bytes, member.size);
                return Some(whole);
            }
            Action::Slot(index, space) => return Some(self.address(*index, *space, step.size)),
            Action::Load { pointer, is_volatile } => {
                let pointer = self.pointer(pointer);
                let bytes = self.access().load(pointer, Some(step.size));
                let facts = &mut self.program.facts;
                return Some(if *is_volatile {
                    Bytes::of(facts.unknown_from(bytes.facts(), Reason::Volatile), step.size)
                } else {
                    bytes
                });
            }
            Action::Store(operands) => {
                let value = self.value(&operands[0]);
                let pointer = self.pointer(&operands[1]);
                self.access().store(pointer, &value, Some(operands[0].size));
            }
            Action::Copy(operands) => {
                let to = self.pointer(&operands[0]);
                let from = self.pointer(&operands[1]);
                let length = self.length(&operands[2]);
                if length != Some(0) {
                    let bytes = self.access().load(from, length);
                    self.access().store(to, &bytes, length);
                }
            }
            Action::Fill(operands) => {
                let to = self.pointer(&operands[0]);
                let byte = self.machine().int(&operands[1]);
                let length = self.length(&operands[2]);
                if length != Some(0) {
                    self.access().fill(to, byte, length);
                }
            }
            Action::Clear(pointer) => {
                let pointer = self.pointer(pointer);
                self.access().clear(pointer);
            }
            Action::Call(callee, operands) => return self.call(*callee, operands, step.size),
            Action::Expose(operands, for_slots, for_result) => {
                for (operand, exposure) in operands {
                    let value = self.value(operand);
                    self.access().expose(&value, *exposure, *for_slots);
                }
                return Some(Bytes::of(self.program.facts.unknown(*for_result), step.size));
            }
            Action::Observe(query, operand) => {
                let sighting = (*query, self.site(), self.value(operand));
                self.seen.push(sighting);
            }
        }
        Some(Bytes::default())
    }

    fn address(&mut self, index: usize, space: Option<u32>, size: u32) -> Bytes {
        let context = self.frame().context;
        let origin = Origin::Slot(self.contexts[context].first_slot + index);
        Bytes::of(self.program.facts.atom(Atom::Part(Part::whole(origin, space, size))), size)
    }
}

impl Context {
    fn mark_recursive(&mut self, body: &Body, slots: &mut Slots) {
        self.recursion = Some(Carried::default());
        (0..body.slots.len()).for_each(|index| slots[self.first_slot + index].is_summary = true);
    }
}

impl Carried {
    /// Returns whether the register has gained a possible value.
    fn add_value(&mut self, facts: &mut Facts, register: Register, value: &Bytes) -> bool {
        let old = self.values.entry(register).or_default();
        let new = old.join(facts, value);
        std::mem::replace(old, new) != *old
    }
}
