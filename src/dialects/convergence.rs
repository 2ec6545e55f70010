//! Which calls depend on the set of lanes that run them.

use super::pattern::Pattern::{self, Named};
use super::tables::rows;
use super::{dxil, handles, pattern};
use crate::ir::{Block, Editor, Inst};

/// The three intrinsics that define a convergence token.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Entry,
    Loop,
    Anchor,
}

pub const ENTRY: &str = "llvm.experimental.convergence.entry";
pub const LOOP: &str = "llvm.experimental.convergence.loop";
pub const ANCHOR: &str = "llvm.experimental.convergence.anchor";

const TOKENS: &[(Pattern, TokenKind)] =
    &[(Named(ENTRY), TokenKind::Entry), (Named(LOOP), TokenKind::Loop), (Named(ANCHOR), TokenKind::Anchor)];

pub fn token_kind(inst: Inst) -> Option<TokenKind> {
    pattern::look_up(TOKENS, inst)
}

/// The first place for new code: after the phis, and after a convergence token that must come first.
pub fn start_of(block: Block) -> Inst {
    after_token(block.first_after_phis())
}

/// Where the code goes that replaces an instruction: before it, or for a phi at the [start](start_of) of its block.
pub fn in_place_of(editor: &Editor, inst: Inst) -> Inst {
    if inst.is_phi() { after_token(editor.after_phis(inst)) } else { inst }
}

fn after_token(first: Inst) -> Inst {
    first.next().filter(|_| token_kind(first).is_some()).unwrap_or(first)
}

pub fn is_barrier(inst: Inst) -> bool {
    pattern::matches(rows(|dialect| dialect.barriers), inst)
}

/// A call of this keeps the optimizer from deleting its loop.
pub const PIN: &str = "llvm.sideeffect";

pub fn is_pin(inst: Inst) -> bool {
    pattern::matches(&[Named(PIN)], inst)
}

pub fn is_derivative(inst: Inst) -> bool {
    pattern::matches(rows(|dialect| dialect.derivatives), inst)
}

/// Whether a dialect makes the call convergent, whatever its attributes say.
pub fn is_known_convergent(inst: Inst) -> bool {
    pattern::matches(rows(|dialect| dialect.collectives), inst)
        || is_barrier(inst)
        || is_derivative(inst)
        || dxil::is_unknown(inst)
}

/// Whether the call is itself a wave operation, a barrier or a derivative, and not a helper that may hold one.
pub fn depends_on_lanes(inst: Inst) -> bool {
    let is_operation = inst.callee().is_some_and(|callee| !callee.is_defined()) && token_kind(inst).is_none();
    is_operation
        && (inst.has_convergent_attribute() || is_known_convergent(inst))
        && !pattern::matches(rows(|dialect| dialect.lane_queries), inst)
        && !handles::is_repeatable(inst)
}

/// Barriers and derivatives are none: they are defined only where the control flow is uniform.
pub fn is_wave_operation(inst: Inst) -> bool {
    depends_on_lanes(inst) && !is_barrier(inst) && !is_derivative(inst)
}

/// Marks a function whose tokens `gpu-pin-convergence` added, and `gpu-drop-tokens` takes out.
pub const ADDED_TOKENS: &str = "gpu-added-tokens";
