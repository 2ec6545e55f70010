//! Reads constants, and the instructions that touch no memory.

use super::{Decoder, is_regular};
use crate::analysis::tracker::answer::{Reason, Source};
use crate::analysis::tracker::body::{Action, Compute, Piece};
use crate::analysis::tracker::bytes::Bytes;
use crate::analysis::tracker::compute::Machine;
use crate::analysis::tracker::facts::Atom;
use crate::analysis::tracker::memory::MAX_SIZE;
use crate::ir::{Inst, Kind, Opcode, Type, Value};

impl Decoder<'_, '_> {
    /// An instruction or a constant expression that touches no memory.
    pub(super) fn compute(&mut self, value: Value) -> Compute {
        let opcode = value.opcode().expect("it is an instruction or an expression");
        let is_plain = |ty: Type| is_regular(ty) && self.program.size(ty) < MAX_SIZE;
        let all_plain = is_plain(value.ty())
            && value
                .operands()
                .take(2)
                .skip(usize::from(opcode == Opcode::Select))
                .all(|operand| is_plain(operand.ty()));
        let exact = if all_plain { self.exactly(opcode, value) } else { None };
        exact.unwrap_or_else(|| {
            Compute::Unknown(
                value.operands().map(|operand| self.operand(operand)).collect(),
                Reason::computed_by(opcode),
            )
        })
    }

    /// Reuses the aggregate's cells. Otherwise a chain of `insertvalue` would copy all cells at each link.
    pub(super) fn insert_in_place(&mut self, inst: Inst) -> Option<Action> {
        let link = |inst: Inst| Some(inst).filter(|inst| inst.opcode() == Opcode::InsertValue);
        let whole = link(link(inst)?.operand(0).as_inst()?)?;
        let is_plain = is_regular(inst.operand(1).ty()) && self.program.size(inst.ty()) < MAX_SIZE;
        if !is_plain || whole.block() != inst.block() || !whole.value().has_one_use() {
            return None;
        }
        let at = self.position(inst.ty(), &inst.indices())?;
        Some(Action::Insert {
            whole: self.register(whole.value()),
            at,
            member: self.operand(inst.operand(1)),
        })
    }

    fn exactly(&mut self, opcode: Opcode, value: Value) -> Option<Compute> {
        use Opcode::*;
        let ty = value.ty();
        let first = value.operands().next()?;
        let size = self.program.size(ty);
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
            PtrToInt | IntToPtr if ty.is_vector() && size == self.program.size(first.ty()) => {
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
                let offset = self.program.session.module().offset_of(value)?;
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
            Select if first.ty().is_vector() => {
                // Lanes of one bit have no bytes of their own, so a constant mask is read here.
                let lane = |index| first.member(index).and_then(Value::as_integer).map(|bit| bit != 0);
                Compute::SelectLanes(self.operands(value), (0..ty.member_count()).map(lane).collect())
            }
            Select => Compute::Select(self.operands(value)),
            ExtractElement => Compute::ExtractLane(self.operands(value)),
            InsertElement => Compute::InsertLane(self.operands(value)),
            ShuffleVector => {
                let inputs = self.operands::<2>(value);
                let lanes = first.ty().member_count() as u32;
                let size = self.program.size(ty.scalar());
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

    pub(super) fn fold(&mut self, constant: Value) -> Bytes {
        let ty = constant.ty();
        let size = self.program.size(constant.ty());
        let is_zero = constant.is_zero() && (ty.is_pointer() || ty.member_count() > 0);
        if let Some(number) = constant.as_integer().or(is_zero.then_some(0)) {
            return Bytes::of(self.program.facts.atom(Atom::Int(number)), size);
        }
        let compute = match constant.kind() {
            Kind::Undefined => return Bytes::default(),
            Kind::Expression => self.compute(constant),
            _ => self.members(constant).map_or(Compute::Source(Source::new(constant)), Compute::Build),
        };
        Machine {
            facts: &mut self.program.facts,
            registers: &[],
            is_on_cycle: false,
            is_root: true,
            context: 0,
        }
        .compute(&compute, size)
    }

    fn members(&mut self, constant: Value) -> Option<Vec<Piece>> {
        let ty = Some(constant.ty())
            .filter(|&ty| ty.member_count() > 0 && is_regular(ty) && self.program.size(ty) < MAX_SIZE)?;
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
            position += if ty.is_vector() {
                u64::from(self.program.size(member)) * u64::from(index)
            } else {
                self.program.session.module().member_offset(ty, index.into())?
            };
            ty = member;
        }
        u32::try_from(position).ok()
    }
}
