//! Reads calls.

use super::{Decoder, is_plain_source};
use crate::analysis::calls::followed_callee;
use crate::analysis::tracker::answer::{Reason, Source};
use crate::analysis::tracker::body::{Action, Compute, Exposure};
use crate::dialects::intrinsics::{self, Effect};
use crate::dialects::{igc, images};
use crate::ir::{Inst, Type};

impl Decoder<'_, '_> {
    /// `None` for a call that does nothing of interest.
    pub(super) fn call(&mut self, call: Inst) -> Option<Action> {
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
                    let argument = self.info().and_then(|info| info.argument_of(call));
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
}
