//! Shows the planner a function's SSA values, and moves them to stack slots when it asks.

use gpu_structurize::graph::Graph;
use gpu_structurize::values::{Spill, Ssa, ValueError};
use rustc_hash::FxHashMap;

use super::Input;
use super::restrictions::Restrictions;
use crate::analysis::counters::counts_on;
use crate::dialects::convergence::start_of;
use crate::dialects::intrinsics::{self, Effect};
use crate::dialects::structure::Form;
use crate::dialects::triple::Target;
use crate::ir::{BlockId, Error, Inst, Module, Opcode, Type, Use, Value};

pub type Values<'a> = gpu_structurize::values::Values<IrValues<'a>>;

pub struct IrValues<'a> {
    input: &'a Input<'a>,
    module: Module,
    restrictions: Restrictions,
    /// The stack slot of each spilled value, and its load in each block that reads it.
    slots: FxHashMap<Value, Value>,
    loads: FxHashMap<(Value, BlockId), Value>,
}

/// The instruction behind a value that the planner has found in a block.
pub fn inst(value: Value) -> Inst {
    value.as_inst().expect("a value that a block defines is an instruction")
}

impl<'a> IrValues<'a> {
    pub fn new(input: &'a Input<'a>) -> Self {
        let module = input.session.module();
        let restrictions = Restrictions::new(module, !input.options.forbids_pointer_phis);
        Self { input, module, restrictions, slots: FxHashMap::default(), loads: FxHashMap::default() }
    }

    /// The planner's error, with the IR's names and a source location.
    pub fn locate(&self, error: ValueError<Value>) -> Error {
        let Input { session, cfg, .. } = self.input;
        let kind = |ty| self.restrictions.of(ty).unwrap_or("value");
        let name = |value: Value| format!("{} {}", kind(value.ty()), session.name_of(value));
        let function = cfg.function();
        match error {
            ValueError::CannotCopy { value, block } => {
                let block = cfg.block(Graph::id(cfg, block).expect("the planner sees only reachable blocks"));
                let need = format!("{} would need a phi to reach {}", name(value), session.name_of(block));
                let mnemonic = inst(value).mnemonic();
                Error::at(inst(value), format!("{need}, and its {mnemonic} cannot be repeated"))
            }
            ValueError::SecondPhi { phi } => {
                let message =
                    format!("{} is a phi of different values, and would need a second one", name(phi));
                Error::at(inst(phi), message)
            }
            ValueError::ReturnNeedsPhi => {
                let kind = kind(function.return_type());
                Error::at(function, format!("one return would need a phi of the {kind} that it returns"))
            }
            _ => Error::at(function, error.to_string()),
        }
    }
}

impl Ssa for IrValues<'_> {
    type Value = Value;
    type Type = Type;
    type Use = Use;

    fn instruction_count(&self) -> usize {
        self.input.facts.instruction_count
    }

    fn type_of(&self, value: Value) -> Type {
        value.ty()
    }

    fn defining_block(&self, value: Value) -> Option<BlockId> {
        self.input.cfg.id(value.as_inst()?.block())
    }

    fn definitions(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.input.cfg.block(block).insts().map(Inst::value)
    }

    fn uses(&self, value: Value) -> impl Iterator<Item = (Use, BlockId)> {
        let cfg = self.input.cfg;
        // A use after a region counts as one in its exit, which lies on every path there.
        let id = |block| cfg.id(block).or(cfg.exit());
        let live = value.uses().into_iter().filter(move |usage| id(usage.user.block()).is_some());
        live.filter_map(move |usage| Some((usage, id(usage.block())?)))
    }

    fn phis(&self, block: BlockId) -> impl Iterator<Item = Value> {
        self.input.cfg.block(block).phis().map(Inst::value)
    }

    fn incoming(&self, phi: Value) -> impl Iterator<Item = (Value, BlockId)> {
        inst(phi).incoming().filter_map(|(value, from)| Some((value, self.input.cfg.id(from)?)))
    }

    fn condition(&self, block: BlockId) -> Value {
        self.input.cfg.terminator(block).condition()
    }

    fn case_label(&self, block: BlockId, case: usize) -> Value {
        self.input.cfg.terminator(block).case_label(case)
    }

    fn return_type(&self) -> Option<Type> {
        Some(self.input.cfg.function().return_type()).filter(|ty| !ty.is_void())
    }

    fn returned(&self, block: BlockId) -> Option<Value> {
        self.input.cfg.terminator(block).operands().next()
    }

    fn bool(&self, value: bool) -> Value {
        self.module.bool(value)
    }

    fn integer(&self, value: u32) -> Value {
        self.module.i32(value)
    }

    fn undefined(&self, ty: Type) -> Value {
        ty.filler()
    }

    fn is_counter(&self, phi: Value) -> bool {
        let is_step = |next: Value| counts_on(next, phi);
        self.input.options.form == Form::Strict
            && Target::of(self.module) == Target::Vulkan
            && phi.operands().any(is_step)
    }

    fn forbids_phi(&self, ty: Type) -> bool {
        self.restrictions.of(ty).is_some()
    }

    fn wants_copy(&self, value: Value) -> bool {
        self.restrictions.wants_copy(inst(value))
    }

    fn can_copy(&self, value: Value) -> bool {
        self.restrictions.can_copy(inst(value))
    }

    fn operands(&self, value: Value) -> impl Iterator<Item = Value> {
        inst(value).operands()
    }

    fn user(&self, usage: Use) -> Option<Value> {
        Some(usage.user.value())
    }

    fn can_hoist(&self, value: Value) -> bool {
        value.opcode() == Some(Opcode::Alloca) && value.first_operand().is_constant()
    }

    fn is_marker(&self, usage: Use) -> bool {
        usage.value().opcode() == Some(Opcode::Alloca)
            && intrinsics::effect(usage.user) == Some(Effect::Lifetime)
    }
}

impl Spill for IrValues<'_> {
    fn spill_phis(&mut self, block: BlockId, phis: &[Value]) {
        let Input { session, cfg, .. } = self.input;
        let editor = session.edit(cfg.function());
        let start = start_of(cfg.block(block));
        // All loads come before all stores, also in a block that branches to itself.
        let slot_and_load = |phi: &Value| {
            let slot = editor.before(start_of(cfg.function().entry())).alloca(phi.ty(), c"carried");
            (slot, editor.before(start).load(phi.ty(), slot))
        };
        let loads: Vec<(Value, Value)> = phis.iter().map(slot_and_load).collect();
        for (phi, (slot, load)) in phis.iter().copied().map(inst).zip(loads) {
            for (value, from) in phi.incoming() {
                editor.before(from.terminator()).store(value, slot);
            }
            editor.take_name(load, phi);
            editor.replace(phi, load);
        }
    }

    fn spill_use(&mut self, usage: Use, value: Value, block: BlockId) {
        let Input { session, cfg, .. } = self.input;
        let editor = session.edit(cfg.function());
        let slot = *self.slots.entry(value).or_insert_with(|| {
            let slot = editor.before(start_of(cfg.function().entry())).alloca(value.ty(), c"carried");
            editor.before(inst(value).block().terminator()).store(value, slot);
            slot
        });
        let load = || editor.before(start_of(cfg.block(block))).load(value.ty(), slot);
        editor.set_operand(usage.user, usage.operand, *self.loads.entry((value, block)).or_insert_with(load));
    }
}
