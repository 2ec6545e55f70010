//! The instructions that touch no memory.

use num_integer::gcd;
use smallvec::SmallVec;

use super::answer::{Reason, Source};
use super::body::{Compute, Input, Operand};
use super::bytes::{Bytes, Cell};
use super::facts::{Atom, Fact, Facts, Origin, Part, Set};
use crate::analysis::numbers::{arithmetic, compare, low_bits, sign_extend};
use crate::ir::Opcode;

/// Evaluates instructions in one call of one function.
pub struct Machine<'a> {
    pub facts: &'a mut Facts,
    pub registers: &'a [Bytes],
    /// On a cycle, arithmetic folds only if each operand is one number. So a counter is unknown after two
    /// rounds, and does not gain a value in each.
    pub is_on_cycle: bool,
    /// Whether this is the traced function's own call.
    pub is_root: bool,
    /// Which chain of call sites this is.
    pub context: u32,
}

impl<'a> Machine<'a> {
    pub fn get<'o>(&self, operand: &'o Operand) -> &'o Bytes
    where
        'a: 'o,
    {
        match &operand.input {
            Input::Register(register) => &self.registers[*register],
            Input::Constant(bytes) => bytes,
        }
    }

    pub fn scalar(&mut self, operand: &Operand) -> Fact {
        self.get(operand).scalar(self.facts, operand.size)
    }

    pub fn int(&mut self, operand: &Operand) -> Option<u64> {
        let fact = self.scalar(operand);
        self.facts.int(fact).map(|number| low_bits(number, operand.bits))
    }

    fn unknown(&mut self, operands: &[Operand], reason: Reason, size: u32) -> Bytes {
        let inputs: SmallVec<[Fact; 4]> =
            operands.iter().flat_map(|operand| self.get(operand).facts()).collect();
        Bytes::of(self.facts.unknown_from(inputs, reason), size)
    }

    pub fn compute(&mut self, compute: &Compute, size: u32) -> Bytes {
        let fact = match compute {
            Compute::Copy(from) => return self.get(from).clone(),
            Compute::Resize { from, bits, signed } => return self.resize(from, *bits, *signed, size),
            Compute::CastToSpace(from, [own, space]) => {
                let pointer = self.scalar(from);
                self.facts.map(pointer, Reason::computed_by(Opcode::AddrSpaceCast), |atom| {
                    whole(atom, from.size)
                        .filter(|part| part.space == *own)
                        .map(|part| Atom::Part(Part { space: *space, width: size, ..part }))
                })
            }
            Compute::Offset { base, constant, terms, may_wrap } => {
                self.offset(base, *constant, terms, *may_wrap)
            }
            Compute::Binary(opcode, operands) => return self.binary(*opcode, operands, size),
            Compute::Compare(predicate, operands) => {
                match operands.each_ref().map(|operand| self.int(operand)) {
                    [Some(a), Some(b)] if operands[0].bits <= 64 => {
                        self.facts.atom(Atom::Int(compare(*predicate, a, b, operands[0].bits).into()))
                    }
                    _ => self.facts.unknown(Reason::computed_by(Opcode::ICmp)),
                }
            }
            Compute::Select(operands) => {
                let [condition, yes, no] = &**operands;
                return match self.int(condition) {
                    Some(taken) => self.get(if taken != 0 { yes } else { no }).clone(),
                    None => self.get(yes).join(self.facts, self.get(no)),
                };
            }
            Compute::SelectLanes(operands, mask) => return self.select_lanes(operands, mask),
            Compute::Build(pieces) => {
                let mut bytes = Bytes::default();
                pieces.iter().for_each(|piece| {
                    bytes.append(self.facts, piece.at, self.get(&piece.from), piece.start, piece.size)
                });
                return bytes;
            }
            Compute::ExtractLane(operands) => {
                let [vector, index] = &**operands;
                let lanes = self.lanes(index, vector.size / size);
                return lanes.fold(Bytes::default(), |all, lane| {
                    self.get(vector).slice(self.facts, lane * size, size).join(self.facts, &all)
                });
            }
            Compute::InsertLane(operands) => return self.insert_lane(operands),
            Compute::Source(source) => {
                let context = source.context.map(|_| self.context);
                self.facts.source(Source { is_current: self.is_root, context, ..*source }, size)
            }
            Compute::Sampler(call, bits) => self.sampler(*call, bits, size),
            Compute::Unknown(operands, reason) => return self.unknown(operands, *reason, size),
        };
        Bytes::of(fact, size)
    }

    fn resize(&mut self, from: &Operand, bits: u32, signed: bool, size: u32) -> Bytes {
        let are_bytes = from.bits.is_multiple_of(8) && bits.is_multiple_of(8);
        if are_bytes && size <= from.size {
            return self.get(from).slice(self.facts, 0, size);
        }
        let fact = self.scalar(from);
        if fact == Facts::UNDEFINED {
            return Bytes::of(self.facts.unknown(Reason::Undefined), size);
        }
        let are_numbers = self.facts[fact].atoms.iter().all(|atom| matches!(atom, Atom::Int(_)));
        if are_bytes && !signed && !are_numbers {
            let mut bytes = self.get(from).clone();
            let zero = self.facts.atom(Atom::Int(0));
            bytes.push(self.facts, Cell { start: from.size, size: size - from.size, fact: zero });
            return bytes;
        }
        let resized = self.facts.map(fact, Reason::computed_by(Opcode::SExt), |atom| match atom {
            Atom::Int(number) if !signed => Some(Atom::Int(low_bits(number, bits.min(from.bits)))),
            Atom::Int(number) if bits <= 64 => {
                Some(Atom::Int(low_bits(sign_extend(number, from.bits) as u64, bits)))
            }
            _ => None,
        });
        Bytes::of(resized, size)
    }

    fn offset(
        &mut self,
        base: &Operand,
        mut constant: i64,
        terms: &[(Operand, u64)],
        may_wrap: bool,
    ) -> Fact {
        let mut pointer = self.scalar(base);
        let mut stride = 0;
        for (index, scale) in terms {
            if let Some(count) = self.int(index) {
                constant = constant.wrapping_add(sign_extend(count, index.bits).wrapping_mul(*scale as i64));
                continue;
            }
            // A product that wraps keeps only the factors of two.
            stride = gcd(stride, if may_wrap { scale & scale.wrapping_neg() } else { *scale });
            let index = self.scalar(index);
            if self.facts[index].slots().next().is_some() {
                pointer = self.facts.unknown_from([pointer, index], Reason::computed_by(Opcode::Add));
            }
        }
        self.moved(pointer, base.size, constant, stride)
    }

    fn moved(&mut self, fact: Fact, size: u32, offset: i64, stride: u64) -> Fact {
        if (offset, stride) == (0, 0) {
            return fact;
        }
        if let Some(&known) = self.facts.moves.get(&(fact, size, offset, stride)) {
            return known;
        }
        let moved = self.facts.map(fact, Reason::computed_by(Opcode::Add), |atom| {
            whole(atom, size).map(|part| Atom::Part(part.moved(offset, stride)))
        });
        *self.facts.moves.entry((fact, size, offset, stride)).or_insert(moved)
    }

    fn binary(&mut self, opcode: Opcode, operands: &[Operand; 2], size: u32) -> Bytes {
        use Opcode::*;
        let bits = operands[0].bits;
        if let Some(fact) = self.fold_numbers(opcode, operands) {
            return Bytes::of(fact, size);
        }
        let [mut left, mut right] = operands.each_ref();
        if matches!(opcode, Add | Mul | And | Or | Xor) && self.int(left).is_some() {
            (left, right) = (right, left);
        }
        let value = self.get(left);
        let zero = self.facts.atom(Atom::Int(0));
        let mut bytes = Bytes::default();
        match (opcode, self.int(right).filter(|_| bits <= 64 && bits.is_multiple_of(8))) {
            (Or | Xor | Shl | LShr | AShr, Some(0)) | (Mul | UDiv | SDiv, Some(1)) => return value.clone(),
            (Add | Sub, Some(number)) => {
                let fact = self.scalar(left);
                let offset = sign_extend(number, bits);
                return Bytes::of(
                    self.moved(fact, size, if opcode == Add { offset } else { offset.wrapping_neg() }, 0),
                    size,
                );
            }
            (Shl, Some(shift)) if shift % 8 == 0 && shift < bits.into() => {
                let count = shift as u32 / 8;
                bytes.push(self.facts, Cell { start: 0, size: count, fact: zero });
                bytes.append(self.facts, count, value, 0, size - count);
            }
            (LShr, Some(shift)) if shift % 8 == 0 && shift < bits.into() => {
                let count = shift as u32 / 8;
                bytes.append(self.facts, 0, value, count, size - count);
                bytes.push(self.facts, Cell { start: size - count, size: count, fact: zero });
            }
            (And | Or, _) if bits <= 64 && bits.is_multiple_of(8) => {
                return self
                    .merge_bytes(opcode, operands, size)
                    .unwrap_or_else(|| self.unknown(operands, Reason::computed_by(opcode), size));
            }
            _ => return self.unknown(operands, Reason::computed_by(opcode), size),
        }
        bytes
    }

    fn fold_numbers(&mut self, opcode: Opcode, operands: &[Operand; 2]) -> Option<Fact> {
        let bits = Some(operands[0].bits).filter(|&bits| bits <= 64)?;
        let [left, right] =
            operands.each_ref().map(|operand| self.scalar(operand)).map(|fact| &self.facts[fact]);
        let count = left.atoms.len() * right.atoms.len();
        if left.unknown.or(right.unknown).is_some() || count == 0 || (self.is_on_cycle && count > 1) {
            return None;
        }
        let pairs = left.atoms.iter().flat_map(|a| right.atoms.iter().map(move |b| (*a, *b)));
        let fold = |pair| match pair {
            (Atom::Int(a), Atom::Int(b)) => {
                arithmetic(opcode, low_bits(a, bits), low_bits(b, bits), bits).map(Atom::Int)
            }
            _ => None,
        };
        let atoms = pairs.map(fold).collect::<Option<_>>()?;
        Some(self.facts.intern(Set { atoms, unknown: None }))
    }

    /// An `and` or an `or` in which one side decides each byte, as when halves are masked and joined.
    fn merge_bytes(&mut self, opcode: Opcode, operands: &[Operand; 2], size: u32) -> Option<Bytes> {
        let (neutral, absorbing) = if opcode == Opcode::And { (0xff, 0) } else { (0, 0xff) };
        let mut bytes = Bytes::default();
        for at in 0..size {
            let sides = operands.each_ref().map(|operand| self.get(operand).slice(self.facts, at, 1));
            let [a, b] =
                sides.each_ref().map(|side| side.facts().next().and_then(|fact| self.facts.int(fact)));
            let side = match (a, b) {
                _ if b == Some(neutral) || a == Some(absorbing) => 0,
                _ if a == Some(neutral) || b == Some(absorbing) => 1,
                _ => return None,
            };
            bytes.append(self.facts, at, &sides[side], 0, 1);
        }
        Some(bytes)
    }

    /// Each lane chooses by itself, so the result as a whole may be neither of the two vectors.
    fn select_lanes(&mut self, [condition, yes, no]: &[Operand; 3], mask: &[Option<bool>]) -> Bytes {
        // A mask that was loaded has a bit for each lane.
        let bits = self.int(condition);
        let size = yes.size / mask.len() as u32;
        let mut bytes = Bytes::default();
        for (lane, constant) in (0..).zip(mask) {
            let [yes, no] = [yes, no].map(|side| self.get(side).slice(self.facts, lane * size, size));
            let chosen = match constant.or_else(|| Some(bits?.checked_shr(lane)? & 1 != 0)) {
                Some(true) => yes,
                Some(false) => no,
                None => yes.join(self.facts, &no),
            };
            bytes.append(self.facts, lane * size, &chosen, 0, size);
        }
        bytes
    }

    /// The lanes that an index may pick.
    fn lanes(&mut self, index: &Operand, count: u32) -> std::ops::Range<u32> {
        self.int(index)
            .filter(|&lane| lane < count.into())
            .map_or(0..count, |lane| lane as u32..lane as u32 + 1)
    }

    fn insert_lane(&mut self, [vector, value, index]: &[Operand; 3]) -> Bytes {
        let lanes = self.lanes(index, vector.size / value.size);
        let size = value.size;
        let mut bytes = self.get(vector).slice(self.facts, 0, lanes.start * size);
        for lane in lanes.clone() {
            let old = if lanes.len() == 1 {
                Bytes::default()
            } else {
                self.get(vector).slice(self.facts, lane * size, size)
            };
            let new = old.join(self.facts, self.get(value));
            bytes.append(self.facts, lane * size, &new, 0, size);
        }
        bytes.append(
            self.facts,
            lanes.end * size,
            self.get(vector),
            lanes.end * size,
            vector.size - lanes.end * size,
        );
        bytes
    }

    fn sampler(&mut self, call: Source, bits: &Operand, size: u32) -> Fact {
        let fact = self.scalar(bits);
        let ty = call.value.first_operand().ty();
        let mut samplers =
            self.facts[fact].unknown.map_or(Facts::UNDEFINED, |reason| self.facts.unknown(reason));
        for atom in self.facts[fact].atoms.clone() {
            let meaning = match (atom, whole(atom, bits.size)) {
                (Atom::Int(number), _) => Some(ty.constant(low_bits(number, bits.bits))),
                (_, Some(Part { origin: Origin::Source(id), offset: 0, stride: 0, .. })) => {
                    Some(self.facts.sources[id].meaning)
                }
                _ => None,
            };
            let sampler = match meaning {
                Some(meaning) => {
                    self.facts.source(Source { meaning, is_current: self.is_root, ..call }, size)
                }
                None => self.facts.unknown(Reason::Pieces),
            };
            samplers = self.facts.union(samplers, sampler);
        }
        samplers
    }
}

/// The atom as a part, if a cell of `size` bytes holds all of it.
pub fn whole(atom: Atom, size: u32) -> Option<Part> {
    match atom {
        Atom::Part(part) if (part.skip, part.width) == (0, size) => Some(part),
        _ => None,
    }
}
