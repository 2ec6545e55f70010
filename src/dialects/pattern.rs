//! How a table's row recognises a call.

use std::ops::RangeInclusive;

use crate::ir::{Function, Inst};

pub enum Pattern {
    /// This name, alone or with an overload's suffix after a dot.
    Named(&'static str),
    /// Any name that starts so.
    Prefix(&'static str),
    /// As `Named`, for an intrinsic of IGC without its prefix.
    Igc(&'static str),
    /// As `Prefix`, for the same.
    IgcFamily(&'static str),
    /// A function of OpenCL or of SPIR-V's builtins that has this name, mangled or not.
    Builtin(&'static str),
    /// One whose name starts so.
    BuiltinFamily(&'static str),
    /// A `dx.op.*` call with one of these opcodes. One callee serves many, so its name says nothing.
    Dxil(RangeInclusive<u64>),
}

impl Pattern {
    /// Whether a callee of this name can match. A DXIL pattern also needs the call's opcode.
    #[inline]
    fn admits(&self, name: &[u8], unmangled: &[u8]) -> bool {
        match self {
            Self::Named(base) => matches!(name.strip_prefix(base.as_bytes()), Some([] | [b'.', ..])),
            Self::Prefix(prefix) => name.starts_with(prefix.as_bytes()),
            Self::Igc(base) => name
                .strip_prefix(IGC_PREFIX.as_bytes())
                .is_some_and(|rest| Self::Named(base).admits(rest, rest)),
            Self::IgcFamily(prefix) => name
                .strip_prefix(IGC_PREFIX.as_bytes())
                .is_some_and(|rest| rest.starts_with(prefix.as_bytes())),
            Self::Builtin(base) => unmangled == base.as_bytes(),
            Self::BuiltinFamily(prefix) => unmangled.starts_with(prefix.as_bytes()),
            Self::Dxil(_) => name.starts_with(DXIL_PREFIX.as_bytes()),
        }
    }
}

/// The `barrier` of `_Z7barrierj`.
fn unmangled(name: &[u8]) -> &[u8] {
    let base = || {
        let rest = name.strip_prefix(b"_Z")?;
        let (length, rest) = rest.split_at(rest.iter().position(|letter| !letter.is_ascii_digit())?);
        rest.get(..std::str::from_utf8(length).ok()?.parse().ok()?)
    };
    base().unwrap_or(name)
}

pub const IGC_PREFIX: &str = "llvm.genx.GenISA.";
pub const DXIL_PREFIX: &str = "dx.op.";

/// The first of `rows` whose pattern `inst` matches.
fn find<'r, Row>(
    rows: impl IntoIterator<Item = &'r Row>,
    pattern: impl Fn(&Row) -> &Pattern,
    inst: Inst,
) -> Option<&'r Row> {
    inst.callee()?.value().with_name(|name| {
        let opcode = if name.starts_with(DXIL_PREFIX.as_bytes()) { inst.integer_argument(0) } else { None };
        let unmangled = unmangled(name);
        rows.into_iter().find(|row| match pattern(row) {
            Pattern::Dxil(opcodes) => opcode.is_some_and(|opcode| opcodes.contains(&opcode)),
            other => other.admits(name, unmangled),
        })
    })
}

/// The value in the first row that `inst` matches.
pub fn look_up<'r, T: Copy + 'r>(rows: impl IntoIterator<Item = &'r (Pattern, T)>, inst: Inst) -> Option<T> {
    find(rows, |row| &row.0, inst).map(|row| row.1)
}

/// Whether any call of this function can match.
pub fn may_match<'r>(patterns: impl IntoIterator<Item = &'r Pattern>, function: Function) -> bool {
    function.value().with_name(|name| {
        let unmangled = unmangled(name);
        patterns.into_iter().any(|pattern| pattern.admits(name, unmangled))
    })
}

pub fn matches<'r>(patterns: impl IntoIterator<Item = &'r Pattern>, inst: Inst) -> bool {
    find(patterns, |pattern| pattern, inst).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_builtin_is_known_by_its_whole_name_mangled_or_not() {
        let fits =
            |name: &str| Pattern::Builtin("barrier").admits(name.as_bytes(), unmangled(name.as_bytes()));
        assert!(["barrier", "_Z7barrierj"].into_iter().all(fits));
        assert!(!["_Z8barriersj", "_Z70barrier", "_Z", "_ZN1a7barrierEj"].into_iter().any(fits));
    }
}
