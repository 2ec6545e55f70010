//! A row of a table of quirks: one fault of clang or of a back end, and the plugin's answer to it.

use std::ops::RangeInclusive;

use crate::ir::{Function, Inst, LLVM_VERSION, Opcode, Result, Session};

pub struct Quirk {
    pub name: &'static str,
    /// The major versions of LLVM that have the fault.
    pub versions: RangeInclusive<u32>,
    pub fault: &'static str,
    pub answer: fn(&Session) -> Result,
}

/// The quirks of the LLVM that the plugin is built for.
pub fn active(quirks: &[Quirk]) -> impl Iterator<Item = &Quirk> {
    quirks.iter().filter(|quirk| quirk.versions.contains(&LLVM_VERSION))
}

/// Answers each fault of this LLVM, from the first row to the last.
pub fn answer(session: &Session, quirks: &[Quirk]) -> Result {
    active(quirks).try_for_each(|quirk| {
        log::debug!("quirk {}", quirk.name);
        (quirk.answer)(session)
    })
}

/// Answers a fault at each instruction that has this opcode. An answer may remove instructions of other kinds.
pub fn each(opcode: Opcode, answer: fn(&Session, Inst)) -> impl Fn(&Session) {
    move |session| session.module().insts_of(opcode).into_iter().for_each(|inst| answer(session, inst))
}

/// Answers a fault in each function that has a body.
pub fn in_each(answer: fn(&Session, Function)) -> impl Fn(&Session) {
    move |session| session.module().definitions().for_each(|function| answer(session, function))
}

/// Writes a table of quirks. Each row is a name, the versions and the answer, and below those the fault. An answer that
/// cannot fail returns nothing.
macro_rules! table {
    ($($name:literal, $versions:expr, $answer:expr, $fault:literal;)*) => {
        &[$($crate::utils::quirks::Quirk {
            name: $name,
            versions: $versions,
            fault: $fault,
            answer: |session| $crate::ir::Outcome::into_result($answer(session)),
        }),*]
    };
}
pub(crate) use table;
