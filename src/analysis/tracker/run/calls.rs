//! Steps into calls and out of them.

use index_vec::index_vec;

use super::{ContextId, Frame, Run};
use crate::analysis::tracker::access::Pointer;
use crate::analysis::tracker::answer::Reason;
use crate::analysis::tracker::body::{Exposure, Operand};
use crate::analysis::tracker::bytes::Bytes;
use crate::analysis::tracker::memory::Memory;
use crate::ir::{Cfg, Function};

impl Run<'_, '_> {
    pub(super) fn call(&mut self, callee: Function, operands: &[Operand], size: u32) -> Option<Bytes> {
        let mut arguments: Vec<Bytes> = operands.iter().map(|operand| self.value(operand)).collect();
        let count = callee.arguments().len();
        for variadic in arguments.split_off(count) {
            self.access().expose(&variadic, Exposure::Kept, Reason::SlotPassedTo(Some(callee)));
        }
        if let Some(&depth) = self.depth_of.get(&callee) {
            return Some(self.recurse(depth, arguments));
        }
        if self.options.by_site && self.stack.len() == 1 {
            self.results.clear();
        }
        // Without the address of a slot, a callee can touch none that we track.
        let is_pure = arguments
            .iter()
            .flat_map(Bytes::facts)
            .all(|fact| self.program.facts[fact].slots().next().is_none());
        let key = (callee, arguments);
        if let Some(result) = self.results.get(&key).filter(|_| is_pure) {
            return Some(result.clone());
        }
        let Some(context) = self.context_for(callee) else {
            key.1.iter().for_each(|argument| self.access().expose(argument, Exposure::Kept, Reason::Budget));
            self.skipped.push((callee, Some(self.site())));
            return Some(Bytes::of(self.program.facts.unknown(Reason::Budget), size));
        };
        let remembered = is_pure.then(|| key.1.clone());
        self.enter(callee, context, key.1, remembered);
        None
    }

    fn context_for(&mut self, callee: Function) -> Option<ContextId> {
        let site = (self.frame().context, self.frame().step);
        if let Some(&known) = self.children.get(&site) {
            return known;
        }
        let body = (self.options.allowance > 0).then(|| self.program.body(callee));
        let context = body.and_then(|body| {
            self.options.allowance = self.options.allowance.checked_sub(body.size() + body.slots.len())?;
            Some(self.new_context(&body))
        });
        self.children.insert(site, context);
        context
    }

    pub(super) fn enter(
        &mut self,
        function: Function,
        context: ContextId,
        mut registers: Vec<Bytes>,
        arguments: Option<Vec<Bytes>>,
    ) {
        let body = self.program.body(function);
        self.program.facts.steps += body.size() / 8;
        registers.resize(body.registers, Bytes::default());
        self.depth_of.insert(function, self.stack.len());
        self.stack.push(Frame {
            function,
            context,
            registers,
            arrivals: index_vec![None; body.blocks.len()],
            exit: None,
            result: Bytes::default(),
            entered: Memory::default(),
            block: Cfg::ENTRY,
            step: 0,
            arguments,
            body: body.clone(),
        });
        self.add_carried(Cfg::ENTRY);
        if self.contexts[context].recursion.is_some() {
            self.frame().entered = self.memory.clone();
        }
        // A `byval` parameter gets a slot with a copy of the argument. The root's stay plain sources, unless it calls itself.
        let makes_copies = self.stack.len() > 1 || self.contexts[context].recursion.is_some();
        for (register, parameter) in body.parameters.iter().enumerate().filter(|_| makes_copies) {
            let Some(slot) = parameter.copy else { continue };
            let size = Some(body.slots[slot].size);
            let width = parameter.size;
            let original = self.frame().registers[register].clone();
            let copy = self.address(slot, parameter.source.space, width);
            let [from, to] = [&original, &copy]
                .map(|address| Pointer { fact: address.scalar(&mut self.program.facts, width), width });
            let bytes = self.access().load(from, size);
            self.access().store(to, &bytes, size);
            self.frame().registers[register] = copy;
        }
    }

    pub(super) fn leave_function(&mut self) {
        let frame = self.stack.pop().expect("a function is running");
        self.depth_of.remove(&frame.function);
        // After a call that never returns, any memory will do.
        if let Some(exit) = frame.exit {
            self.memory = exit.joined;
        }
        let context = &mut self.contexts[frame.context];
        let facts = &mut self.program.facts;
        if let Some(recursion) = &mut context.recursion {
            // An outer call's copy of these comes back through `entered`, in `recurse`.
            frame
                .body
                .private_slots()
                .iter()
                .for_each(|&index| self.memory.free(context.first_slot + index, 1));
            if context.is_reentered {
                self.is_stable &= !recursion.add_value(facts, 0, &frame.result);
                self.is_stable &= !recursion.memory.add_changes(facts, &self.memory, &frame.entered);
            }
        } else {
            self.memory.free(context.first_slot, frame.body.slots.len());
            self.results
                .extend(frame.arguments.map(|arguments| ((frame.function, arguments), frame.result.clone())));
        }
        if !self.stack.is_empty() {
            self.finish_step(frame.result);
        }
    }

    /// A call of the function that is running at `depth`. All its calls share that one frame.
    fn recurse(&mut self, depth: usize, arguments: Vec<Bytes>) -> Bytes {
        self.program.facts.steps += self.stack.len() - depth;
        for frame in &mut self.stack[depth..] {
            let context = &mut self.contexts[frame.context];
            if context.recursion.is_none() {
                context.mark_recursive(&frame.body, &mut self.slots);
                self.program.has_mutual_recursion = true;
                (frame.entered, self.is_stable) = (self.memory.clone(), false);
            }
        }
        let frame = &self.stack[depth];
        let facts = &mut self.program.facts;
        let context = &mut self.contexts[frame.context];
        context.is_reentered = true;
        let carried = context.carried.entry(Cfg::ENTRY).or_default();
        for (register, argument) in arguments.iter().enumerate() {
            self.is_stable &= !carried.add_value(facts, register, argument);
        }
        self.is_stable &= !carried.memory.add_changes(facts, &self.memory, &frame.entered);
        // What held at the frame's start covers this call's start too, once rounds are stable.
        self.memory = frame.entered.clone();
        let recursion = context.recursion.get_or_insert_default();
        self.memory.add_changes(facts, &recursion.memory, &Memory::default());
        recursion.values.get(&0).cloned().unwrap_or_default()
    }
}
