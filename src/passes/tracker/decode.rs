//! Reads functions and constants into the tracker's instruction set.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::body::{
    Action, Block, Body, Compute, Edge, Exposure, Input, Operand, Parameter, Piece, Register, Step,
};
use super::bytes::Bytes;
use super::compute::Machine;
use super::facts::Atom;
use super::memory::{MAX_SIZE, Slot};
use super::{Reason, STEPS_FOR_EACH, Source, Tracker};
use crate::dialect::igc::{self, FunctionInfo};
use crate::dialect::intrinsics::{self, Effect};
use crate::dialect::rays::{self, Operation};
use crate::dialect::{handles, images};
use crate::ir::{BlockId, Cfg, Function, Inst, Kind, Opcode, Type, Value};
use crate::passes::calls::followed_callee;

/// Old LLVMs give some target types no size, yet pass them around.
const SIZE_OF_UNSIZED: u32 = 8;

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

impl Tracker<'_> {
    /// [`MAX_SIZE`] also stands for any larger or scalable size.
    pub(super) fn size(&self, ty: Type) -> u32 {
        match self.session.module().size_of(ty) {
            Some(size) => size.stored.min(MAX_SIZE.into()) as u32,
            None if ty.is_void() => 0,
            None if ty.name().is_empty() || ty.is_struct() => MAX_SIZE,
            None => SIZE_OF_UNSIZED,
        }
    }

    pub(super) fn body(&mut self, function: Function) -> Rc<Body> {
        if !self.bodies.contains_key(&function) {
            let info = self.igc.get(&function).copied();
            let body = Decoder { tracker: self, info, registers: FxHashMap::default() }.body(function);
            self.steps_left += STEPS_FOR_EACH * body.size();
            self.bodies.insert(function, Rc::new(body));
        }
        self.bodies[&function].clone()
    }

    /// Puts the constant in `self.constants`.
    pub(super) fn read_constant(&mut self, constant: Value) {
        // What holds for every function must not rest on one function's inline samplers.
        let mut decoder = Decoder { tracker: self, info: None, registers: FxHashMap::default() };
        constant.visit_bottom_up(
            &mut decoder,
            |this, part| this.tracker.constants.contains_key(&part),
            |this, part| {
                let bytes = this.fold(part);
                this.tracker.constants.insert(part, bytes);
            },
        );
    }
}

struct Decoder<'t, 's> {
    tracker: &'t mut Tracker<'s>,
    info: Option<FunctionInfo>,
    registers: FxHashMap<Value, Register>,
}

impl Decoder<'_, '_> {
    fn body(mut self, function: Function) -> Body {
        let cfg = Cfg::new(function);
        let cycles = self.tracker.session.outermost_cycles(&cfg);
        let mut body = Body {
            parameters: Vec::new(),
            registers: 0,
            calls_itself: false,
            slots: Vec::new(),
            steps: Vec::new(),
            blocks: Default::default(),
            repeated: FxHashSet::default(),
        };
        for (index, argument) in function.arguments().enumerate() {
            let copy = function.value().passing(Some(index)).by_value().map(|ty| {
                body.slots.push(Slot { size: self.tracker.size(ty), is_many: false });
                body.slots.len() - 1
            });
            self.register(argument);
            self.tracker.facts.source_id(Source::new(argument));
            body.parameters.push(Parameter {
                source: Source::new(argument),
                size: self.tracker.size(argument.ty()),
                copy,
            });
        }

        let moves = self.phi_moves(&cfg);
        for id in cfg.ids() {
            let (start, is_on_cycle) = (body.steps.len(), cycles[id].is_some());
            cfg.block(id).insts().for_each(|inst| self.instruction(inst, is_on_cycle, &mut body));
            let terminator = cfg.terminator(id);
            let decides =
                matches!(terminator.opcode(), Opcode::Br | Opcode::Switch) && cfg.successors(id).len() > 1;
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
        let (ty, size) = (value.ty(), self.tracker.size(value.ty()));
        let input = match value.kind() {
            Kind::Inst | Kind::Argument => Input::Register(self.register(value)),
            Kind::Other => Input::Constant(Bytes::default()),
            _ => Input::Constant(match self.inline_sampler(value) {
                Some(source) => Bytes::of(self.tracker.facts.source(source, size), size),
                None => {
                    self.tracker.read_constant(value);
                    self.tracker.constants[&value].clone()
                }
            }),
        };
        Operand { input, size, bits: ty.integer_width().unwrap_or(size.saturating_mul(8)) }
    }

    fn operands<const N: usize>(&mut self, of: Value) -> Box<[Operand; N]> {
        let mut values = of.operands();
        Box::new(std::array::from_fn(|_| self.operand(values.next().expect("the opcode has that many"))))
    }

    fn inline_sampler(&self, value: Value) -> Option<Source> {
        Some(Source { meaning: self.info?.inline_sampler(value)?, ..Source::new(value) })
    }

    fn fold(&mut self, constant: Value) -> Bytes {
        let (ty, size) = (constant.ty(), self.tracker.size(constant.ty()));
        let is_zero = constant.is_zero() && (ty.is_pointer() || ty.member_count() > 0);
        if let Some(number) = constant.as_integer().or(is_zero.then_some(0)) {
            return Bytes::of(self.tracker.facts.atom(Atom::Int(number)), size);
        }
        let compute = match constant.kind() {
            Kind::Undefined => return Bytes::default(),
            Kind::Expression => self.compute(constant),
            _ => self.members(constant).map_or(Compute::Source(Source::new(constant)), Compute::Build),
        };
        Machine {
            facts: &mut self.tracker.facts,
            registers: &[],
            is_on_cycle: false,
            is_root: true,
            context: 0,
        }
        .compute(&compute, size)
    }

    fn members(&mut self, constant: Value) -> Option<Vec<Piece>> {
        let ty = Some(constant.ty())
            .filter(|&ty| ty.member_count() > 0 && is_regular(ty) && self.tracker.size(ty) < MAX_SIZE)?;
        let piece = |index| {
            let from = self.operand(constant.member(index)?);
            Some(Piece { at: self.position(ty, &[index as u32])?, start: 0, size: from.size, from })
        };
        (0..ty.member_count()).map(piece).collect()
    }

    /// Where the member at the end of `path` starts.
    fn position(&self, mut ty: Type, path: &[u32]) -> Option<u32> {
        let mut position = 0;
        for &index in path {
            let member = ty.member(index.into())?;
            position += match ty.is_vector() {
                true => u64::from(self.tracker.size(member)) * u64::from(index),
                false => self.tracker.session.module().member_offset(ty, index.into())?,
            };
            ty = member;
        }
        u32::try_from(position).ok()
    }

    fn instruction(&mut self, inst: Inst, is_on_cycle: bool, body: &mut Body) {
        for query in self.tracker.queries_at.get(&inst).cloned().unwrap_or_default() {
            let operand = self.operand(self.tracker.queries[query].operand.value());
            body.steps.push(Step { inst, action: Action::Observe(query, operand), result: None, size: 0 });
        }
        let (value, size) = (inst.value(), self.tracker.size(inst.ty()));
        let action = match inst.opcode() {
            Opcode::Phi
            | Opcode::Br
            | Opcode::Switch
            | Opcode::Return
            | Opcode::Unreachable
            | Opcode::Fence => return,
            Opcode::Alloca => {
                let each = value.inner_type().and_then(|ty| self.tracker.session.module().size_of(ty));
                let total = each
                    .zip(inst.operand(0).as_integer())
                    .and_then(|(each, count)| each.allocated.checked_mul(count));
                body.slots.push(Slot {
                    size: total.unwrap_or(u64::MAX).min(MAX_SIZE.into()) as u32,
                    is_many: is_on_cycle,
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
            _ => Action::Compute(
                self.inline_sampler(value).map_or_else(|| self.compute(value), Compute::Source),
            ),
        };
        if is_on_cycle && matches!(action, Action::Compute(Compute::Source(_) | Compute::Sampler(..))) {
            body.repeated.insert(value);
        }
        let result = value.is_used().then(|| self.register(value));
        body.steps.push(Step { inst, action, result, size });
    }

    /// `None` for a call that does nothing of interest.
    fn call(&mut self, call: Inst) -> Option<Action> {
        let value = call.value();
        let compute = match intrinsics::effect(call) {
            Some(Effect::Nothing) => return None,
            Some(Effect::Lifetime) => {
                return Some(Action::Clear(self.operand(intrinsics::marked_slot(call))));
            }
            Some(Effect::Copy) if call.integer_argument(3) == Some(0) => {
                return Some(Action::Copy(self.operands(value)));
            }
            Some(Effect::Fill) => return Some(Action::Fill(self.operands(value))),
            Some(Effect::Identity) => Compute::Copy(self.operand(call.operand(0))),
            None if images::makes_sampler(call) => {
                Compute::Sampler(Source::new(value), self.operand(call.operand(0)))
            }
            None if is_plain_source(call) => {
                let context = call.arguments().any(|argument| !argument.is_constant()).then_some(0);
                Compute::Source(Source { context, ..Source::new(value) })
            }
            None if igc::is_buffer_pointer(call) => match igc::argument_in_space(call) {
                Some(argument) => Compute::CastToSpace(
                    self.operand(argument),
                    [argument.ty(), call.ty()].map(Type::address_space),
                ),
                None => {
                    let argument = self.info.and_then(|info| info.argument_of(call));
                    Compute::Source(Source { meaning: argument.unwrap_or(value), ..Source::new(value) })
                }
            },
            _ => return Some(self.other_call(call)),
        };
        Some(Action::Compute(compute))
    }

    fn other_call(&mut self, call: Inst) -> Action {
        if let Some(callee) = followed_callee(call) {
            return Action::Call(callee, call.arguments().map(|argument| self.operand(argument)).collect());
        }
        let mut exposed = Vec::new();
        // The operands of bundles follow the arguments.
        for (index, operand) in call.operands().enumerate().filter(|(_, operand)| !operand.is_constant()) {
            let is_pointer = index < call.argument_count() && operand.ty().is_pointer();
            let exposure = match is_pointer.then(|| call.value().passing(Some(index))) {
                Some(passing)
                    if passing.by_value().is_some() || (passing.no_capture && passing.read_only) =>
                {
                    Exposure::Read
                }
                Some(passing) if passing.no_capture => Exposure::Written,
                _ => Exposure::Kept,
            };
            exposed.push((self.operand(operand), exposure));
        }
        Action::Expose(exposed, Reason::SlotPassedTo(call.callee()), Reason::ResultOf(call.callee()))
    }

    /// An instruction or a constant expression that touches no memory.
    fn compute(&mut self, value: Value) -> Compute {
        let opcode = value.opcode().expect("it is an instruction or an expression");
        let is_plain = |ty: Type| is_regular(ty) && self.tracker.size(ty) < MAX_SIZE;
        let all_plain = is_plain(value.ty())
            && value
                .operands()
                .take(2)
                .skip(usize::from(opcode == Opcode::Select))
                .all(|operand| is_plain(operand.ty()));
        all_plain.then(|| self.exactly(opcode, value)).flatten().unwrap_or_else(|| {
            Compute::Unknown(
                value.operands().map(|operand| self.operand(operand)).collect(),
                Reason::computed_by(opcode),
            )
        })
    }

    fn exactly(&mut self, opcode: Opcode, value: Value) -> Option<Compute> {
        use Opcode::*;
        let (ty, first) = (value.ty(), value.operands().next()?);
        let size = self.tracker.size(ty);
        let is_scalar = ty.is_number();
        Some(match opcode {
            BitCast => Compute::Copy(self.operand(first)),
            // What is undefined on some path may be taken for anything, but not once it is frozen.
            Freeze
                if first
                    .casts()
                    .any(|value| matches!(value.kind(), Kind::Argument | Kind::Literal | Kind::Global)) =>
            {
                Compute::Copy(self.operand(first))
            }
            PtrToInt | IntToPtr if ty.is_vector() && size == self.tracker.size(first.ty()) => {
                Compute::Copy(self.operand(first))
            }
            Trunc | ZExt | SExt | PtrToInt | IntToPtr if is_scalar => Compute::Resize {
                from: self.operand(first),
                bits: ty.integer_width().unwrap_or(8 * size),
                signed: opcode == SExt,
            },
            AddrSpaceCast if is_scalar => {
                Compute::CastToSpace(self.operand(first), [first.ty(), ty].map(Type::address_space))
            }
            GetElementPtr => {
                let offset = self.tracker.session.module().offset_of(value)?;
                let terms = offset.terms.iter().map(|&(index, scale)| (self.operand(index), scale)).collect();
                Compute::Offset {
                    base: self.operand(first),
                    constant: offset.constant,
                    terms,
                    may_wrap: !value.is_in_bounds_gep(),
                }
            }
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | And | Or | Xor | Shl | LShr | AShr if is_scalar => {
                Compute::Binary(opcode, self.operands(value))
            }
            ICmp if is_scalar => Compute::Compare(value.as_inst()?.predicate()?, self.operands(value)),
            Select => Compute::Select(self.operands(value)),
            ExtractElement => Compute::ExtractLane(self.operands(value)),
            InsertElement => Compute::InsertLane(self.operands(value)),
            ShuffleVector => {
                let (inputs, lanes) = (self.operands::<2>(value), first.ty().member_count() as u32);
                let size = self.tracker.size(ty.scalar());
                let piece = |(lane, taken): (u32, Option<u32>)| {
                    taken.map(|taken| Piece {
                        at: lane * size,
                        from: inputs[(taken / lanes) as usize].clone(),
                        start: taken % lanes * size,
                        size,
                    })
                };
                Compute::Build((0..).zip(value.as_inst()?.mask()).filter_map(piece).collect())
            }
            ExtractValue => {
                let start = self.position(first.ty(), &value.as_inst()?.indices())?;
                Compute::Build(vec![Piece { at: 0, from: self.operand(first), start, size }])
            }
            InsertValue => {
                let at = self.position(ty, &value.as_inst()?.indices())?;
                let [whole, member] = *self.operands(value);
                let end = at + member.size;
                Compute::Build(vec![
                    Piece { at: 0, from: whole.clone(), start: 0, size: at },
                    Piece { at, start: 0, size: member.size, from: member },
                    Piece { at: end, from: whole, start: end, size: size - end },
                ])
            }
            _ => return None,
        })
    }
}
