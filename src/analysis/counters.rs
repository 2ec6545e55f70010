//! The phis that count a loop's rounds.

use crate::ir::{Opcode, Value};

/// Whether `step` is `counter` plus a constant.
pub fn counts_on(step: Value, counter: Value) -> bool {
    step.as_inst().is_some_and(|sum| {
        sum.opcode() == Opcode::Add && sum.operand(0) == counter && sum.operand(1).is_constant()
    })
}
