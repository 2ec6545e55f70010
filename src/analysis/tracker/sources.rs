//! Turns what a run has seen of an operand into an [`Answer`].

use smallvec::{SmallVec, smallvec};

use super::answer::{Answer, Query, Reason, Source, Wanted};
use super::bytes::Bytes;
use super::decode;
use super::facts::{Atom, Origin};
use super::program::Program;
use crate::analysis::numbers::low_bits;
use crate::ir::{Function, Kind, Opcode, Type, Value};

impl Program<'_> {
    /// The answer for an operand that is plainly its own source.
    pub(super) fn direct_answer(
        &self,
        query: Query,
        is_only_a_root: impl Fn(Function) -> bool,
    ) -> Option<Answer> {
        let value = query.operand.value();
        let is_own_source = match value.kind() {
            Kind::Literal | Kind::Global => true,
            Kind::Argument => value.owner().is_some_and(is_only_a_root),
            Kind::Inst => value.as_inst().is_some_and(decode::is_plain_source),
            _ => false,
        };
        is_own_source.then(|| Answer::Sources(smallvec![Source::new(value)]))
    }

    pub(super) fn answer(&mut self, query: Query, bytes: &Bytes) -> Answer {
        let ty = query.operand.value().ty();
        let mut size = self.size(ty);
        // A source that was extended with zeros is still that source.
        let low = bytes.without_high_zeros(&self.facts, size).filter(|_| ty.is_number());
        let may_be_cut = low.is_none() && ty.integer_width().is_some();
        size = low.unwrap_or(size);
        let fact = bytes.slice(&mut self.facts, 0, size).scalar(&mut self.facts, size);
        let set = &self.facts[fact];
        if let Some(reason) = set.unknown {
            return Answer::Unknown(reason);
        }

        let mut atoms = set.atoms.clone();
        atoms.sort_by_key(|atom| matches!(atom, Atom::Int(_)));
        let source = |atom| match atom {
            Atom::Int(number) => constant(self, ty, number).map(Source::new).map(Some).ok_or(Reason::Pieces),
            Atom::Part(part) => match part.origin {
                Origin::Slot(_) if query.wanted == Wanted::Base => Ok(None),
                Origin::Slot(_) => Err(Reason::SlotAddress),
                Origin::Source(id) => {
                    let source = Source { space: part.space, ..self.facts.sources[id] };
                    let is_cut_well =
                        may_be_cut && (source.space.is_some() || query.wanted == Wanted::LowBytes);
                    if part.skip != 0 || (part.width != size && !is_cut_well) {
                        Err(Reason::Pieces)
                    } else if (part.offset, part.stride) != (0, 0) && query.wanted != Wanted::Base {
                        Err(Reason::computed_by(Opcode::Add))
                    } else {
                        Ok(Some(source))
                    }
                }
            },
        };
        match atoms.into_iter().map(source).filter_map(Result::transpose).collect::<Result<SmallVec<_>, _>>()
        {
            Ok(sources) if sources.is_empty() && query.wanted != Wanted::Base => {
                Answer::Unknown(Reason::Undefined)
            }
            Ok(sources) => Answer::Sources(sources),
            Err(reason) => Answer::Unknown(reason),
        }
    }
}

fn constant(program: &Program, ty: Type, number: u64) -> Option<Value> {
    match ty.integer_width() {
        Some(bits) => Some(ty.constant(low_bits(number, bits))),
        None => ty
            .is_pointer()
            .then(|| ty.pointer_constant(program.session.module().int_type(64).constant(number))),
    }
}
