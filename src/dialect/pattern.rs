//! How a table's row recognises a call.

use std::ops::RangeInclusive;

use crate::ir::Inst;

pub enum Pattern {
    /// This name, alone or with an overload's suffix after a dot.
    Named(&'static str),
    /// Any name that starts so.
    Prefix(&'static str),
    /// A `dx.op.*` call with one of these opcodes. One callee serves many, so its name says nothing.
    Dxil(RangeInclusive<u64>),
}

pub const DXIL_PREFIX: &str = "dx.op.";

pub const fn dxil(opcode: u64) -> Pattern {
    Pattern::Dxil(opcode..=opcode)
}

/// The first of `rows` whose pattern `inst` matches.
pub fn find<Row>(rows: &[Row], pattern: impl Fn(&Row) -> &Pattern, inst: Inst) -> Option<&Row> {
    inst.callee()?.value().with_name(|name| {
        let opcode =
            name.starts_with(DXIL_PREFIX.as_bytes()).then(|| inst.argument(0)?.as_integer()).flatten();
        rows.iter().find(|row| match pattern(row) {
            Pattern::Named(base) => matches!(name.strip_prefix(base.as_bytes()), Some([] | [b'.', ..])),
            Pattern::Prefix(prefix) => name.starts_with(prefix.as_bytes()),
            Pattern::Dxil(opcodes) => opcode.is_some_and(|opcode| opcodes.contains(&opcode)),
        })
    })
}

pub fn matches(patterns: &[Pattern], inst: Inst) -> bool {
    find(patterns, |pattern| pattern, inst).is_some()
}
