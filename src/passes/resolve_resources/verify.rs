//! `verify<gpu-resources>`: each operand that the tracker can trace is its source, plain to see.
//!
//! A back end looks through casts and nothing else. So does this check, before it asks the tracker
//! whether what it found instead of a source could have been one.

use super::survey::Survey;
use super::{Options, refuse_unresolved};
use crate::ir::{Error, Kind, Opcode, Result, Session};
use crate::target::images;

pub fn verify(session: &Session, options: &Options) -> Result {
    let survey = Survey::new(session, options);
    if options.strict {
        refuse_unresolved(&survey)?;
    }
    for (index, operand) in survey.operands.iter().enumerate() {
        let found = operand.value().casts().last().expect("the operand comes first");
        let is_hidden = found.kind() == Kind::Inst && found.opcode() != Some(Opcode::Call);
        let function = survey.function(index);
        // Arguments, constants and samplers of constant bits are usable anywhere in their function.
        let is_at_hand = survey.verdicts[index].answer.only_value().is_some_and(|source| {
            let is_own =
                source.value.kind() == Kind::Argument && source.is_current && survey.tops.contains(&function);
            let is_constant_sampler = source.meaning.is_constant()
                && source
                    .value
                    .as_inst()
                    .is_some_and(|call| images::makes_sampler(call) && call.convergence_token().is_none())
                && operand.user.convergence_token().is_none();
            let (from, to) = (source.value.ty(), operand.value().ty());
            (from == to || (from.is_number() && to.is_number()))
                && (is_own || source.value.is_constant() || is_constant_sampler)
                && !survey.exposed.contains(&function)
        });
        if is_hidden && is_at_hand {
            return Err(Error::at(
                operand.user,
                format!("an operand hides its source: {}", survey.describe(index)),
            ));
        }
    }
    Ok(())
}
