//! Reads functions and constants into the tracker's instruction set.

mod calls;
mod values;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::answer::{Reason, Source};
use super::body::{Action, Block, Body, Compute, Edge, Exposure, Input, Operand, Parameter, Register, Step};
use super::bytes::Bytes;
use super::memory::{MAX_SIZE, Slot};
use super::program::{Program, STEPS_FOR_EACH};
use crate::dialects::igc::{self, FunctionInfo};
use crate::dialects::rays::{self, Operation};
use crate::dialects::{handles, images};
use crate::ir::{BlockId, Cfg, Function, Inst, Kind, Opcode, Type, Value};

/// Whether the call's result is a source that stands for nothing else.
pub fn is_plain_source(inst: Inst) -> bool {
    inst.callee().is_some_and(|callee| !callee.is_defined())
        && !inst.ty().is_void()
        && (handles::is_repeatable(inst)
            || images::makes_sampled_image(inst)
            || rays::operation(inst) == Some(Operation::Allocate))
}

/// Whether the lanes of a vector, or the one scalar, lie on byte boundaries.
fn is_regular(ty: Type) -> bool {
    !ty.is_vector() || (ty.member_count() > 0 && ty.scalar().integer_width().is_none_or(|bits| bits % 8 == 0))
}

impl Program<'_> {
    pub(super) fn body(&mut self, function: Function) -> Rc<Body> {
        if !self.bodies.contains_key(&function) {
            let body = Decoder { program: self, function: Some(function), registers: FxHashMap::default() }
                .body(function);
            self.steps_left += STEPS_FOR_EACH * body.size();
            self.bodies.insert(function, Rc::new(body));
        }
        self.bodies[&function].clone()
    }

    /// Puts the constant in `self.constants`.
    pub(super) fn read_constant(&mut self, constant: Value) {
        // What holds for every function must not rest on one function's inline samplers.
        let mut decoder = Decoder { program: self, function: None, registers: FxHashMap::default() };
        constant.visit_bottom_up(
            &mut decoder,
            |this, part| this.program.constants.contains_key(&part),
            |this, part| {
                let bytes = this.fold(part);
                this.program.constants.insert(part, bytes);
            },
        );
    }
}

struct Decoder<'t, 's> {
    program: &'t mut Program<'s>,
    function: Option<Function>,
    registers: FxHashMap<Value, Register>,
}

impl Decoder<'_, '_> {
    fn body(mut self, function: Function) -> Body {
        let cfg = Cfg::new(function);
        let cycles = self.program.session.outermost_cycles(&cfg);
        let mut body = Body::default();
        for (index, argument) in function.arguments().enumerate() {
            let copy = function.value().passing(Some(index)).by_value().map(|ty| {
                body.slots.push(Slot { size: self.program.size(ty), is_summary: false });
                body.slots.len() - 1
            });
            self.register(argument);
            self.program.facts.source_id(Source::new(argument));
            body.parameters.push(Parameter {
                source: Source::new(argument),
                size: self.program.size(argument.ty()),
                copy,
            });
        }

        let moves = self.phi_moves(&cfg);
        for id in cfg.ids() {
            let start = body.steps.len();
            let is_on_cycle = cycles[id].is_some();
            cfg.block(id).insts().for_each(|inst| self.instruction(inst, is_on_cycle, &mut body));
            let terminator = cfg.terminator(id);
            let decides = terminator.has_condition();
            let edge = |(index, &to): (usize, &BlockId)| {
                let label = match terminator.opcode() {
                    Opcode::Switch => {
                        index.checked_sub(1).and_then(|case| terminator.case_label(case).as_integer())
                    }
                    _ => (index == 0).then_some(1),
                };
                Edge { to, label, phis: moves.get(&(id, to)).cloned().unwrap_or_default() }
            };
            let edges: SmallVec<_> = cfg.successors(id).iter().enumerate().map(edge).collect();

            body.blocks.push(Block {
                steps: start..body.steps.len(),
                is_on_cycle,
                is_header: !cfg.retreating(id).is_empty(),
                edges,
                condition: decides
                    .then(|| self.operand(terminator.condition()))
                    .filter(|condition| condition.bits <= 64),
                returns: (terminator.opcode() == Opcode::Return)
                    .then(|| terminator.operands().next().map(|value| self.operand(value))),
            });
        }
        let calls_itself = body
            .steps
            .iter()
            .any(|step| matches!(step.action, Action::Call(callee, _) if callee == function));
        Body { registers: self.registers.len(), calls_itself, ..body }
    }

    fn phi_moves(&mut self, cfg: &Cfg) -> FxHashMap<(BlockId, BlockId), Vec<(Register, Operand)>> {
        let mut moves: FxHashMap<_, Vec<(Register, Operand)>> = FxHashMap::default();
        for (to, phi) in cfg.ids().flat_map(|id| cfg.block(id).phis().map(move |phi| (id, phi))) {
            let register = self.register(phi.value());
            for (value, from) in phi.incoming().filter_map(|(value, from)| Some((value, cfg.id(from)?))) {
                let on_edge = moves.entry((from, to)).or_default();
                if on_edge.last().is_none_or(|last| last.0 != register) {
                    on_edge.push((register, self.operand(value)));
                }
            }
        }
        moves
    }

    fn register(&mut self, value: Value) -> Register {
        let next = self.registers.len();
        *self.registers.entry(value).or_insert(next)
    }

    fn operand(&mut self, value: Value) -> Operand {
        let ty = value.ty();
        let size = self.program.size(value.ty());
        let input = match value.kind() {
            Kind::Inst | Kind::Argument => Input::Register(self.register(value)),
            Kind::Other => Input::Constant(Bytes::default()),
            _ => Input::Constant(match self.inline_sampler(value) {
                Some(source) => Bytes::of(self.program.facts.source(source, size), size),
                None => {
                    self.program.read_constant(value);
                    self.program.constants[&value].clone()
                }
            }),
        };
        Operand { input, size, bits: ty.integer_width().unwrap_or(size.saturating_mul(8)) }
    }

    fn operands<const N: usize>(&mut self, of: Value) -> Box<[Operand; N]> {
        let mut values = of.operands();
        Box::new(std::array::from_fn(|_| self.operand(values.next().expect("the opcode has that many"))))
    }

    fn info(&self) -> Option<FunctionInfo> {
        self.program.igc_info(self.function?)
    }

    fn inline_sampler(&self, value: Value) -> Option<Source> {
        let index = igc::inline_sampler_index(value)?;
        Some(Source { meaning: self.info()?.inline_sampler(index)?, ..Source::new(value) })
    }

    fn instruction(&mut self, inst: Inst, is_on_cycle: bool, body: &mut Body) {
        for query in self.program.queries_at.get(&inst).cloned().unwrap_or_default() {
            let operand = self.operand(self.program.queries[query].operand.value());
            body.steps.push(Step { inst, action: Action::Observe(query, operand), result: None, size: 0 });
        }
        let value = inst.value();
        let size = self.program.size(inst.ty());
        let action = match inst.opcode() {
            _ if inst.is_branch() => return,
            Opcode::Phi | Opcode::Switch | Opcode::Return | Opcode::Unreachable | Opcode::Fence => return,
            Opcode::Alloca => {
                let each = value.inner_type().and_then(|ty| self.program.session.module().size_of(ty));
                let total = each
                    .zip(inst.operand(0).as_integer())
                    .and_then(|(each, count)| each.allocated.checked_mul(count));
                body.slots.push(Slot {
                    size: total.unwrap_or(u64::MAX).min(MAX_SIZE.into()) as u32,
                    is_summary: is_on_cycle,
                });
                Action::Slot(body.slots.len() - 1, inst.ty().address_space())
            }
            Opcode::Load => {
                Action::Load { pointer: self.operand(inst.operand(0)), is_volatile: inst.is_volatile() }
            }
            Opcode::Store => Action::Store(self.operands(value)),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => match self.call(inst) {
                Some(action) => action,
                None => return,
            },
            opcode @ (Opcode::AtomicRMW | Opcode::AtomicCmpXchg | Opcode::VAArg) => {
                let operands =
                    inst.operands().map(|operand| (self.operand(operand), Exposure::Kept)).collect();
                Action::Expose(operands, Reason::SlotEscapes, Reason::computed_by(opcode))
            }
            _ if !value.is_used() => return,
            _ => self.insert_in_place(inst).unwrap_or_else(|| {
                Action::Compute(
                    self.inline_sampler(value).map_or_else(|| self.compute(value), Compute::Source),
                )
            }),
        };
        if is_on_cycle && matches!(action, Action::Compute(Compute::Source(_) | Compute::Sampler(..))) {
            body.repeated.insert(value);
        }
        let result = value.is_used().then(|| self.register(value));
        body.steps.push(Step { inst, action, result, size });
    }
}
