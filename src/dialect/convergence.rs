//! Which calls depend on the set of lanes that run them.

use std::cell::OnceCell;

use super::pattern::Pattern::{self, Dxil, Named, Prefix};
use super::pattern::{self, dxil};
use super::target;
use crate::ir::{Inst, Module};

/// Final DXIL carries no `convergent` attribute.
const CONVERGENT: &[Pattern] = &[
    // Wave and quad operations.
    Dxil(110..=123),
    Dxil(135..=136),
    Dxil(165..=167),
    dxil(222),
    // Derivatives, and the sampling that needs them.
    Dxil(60..=61),
    dxil(64),
    dxil(81),
    Dxil(83..=86),
    Dxil(174..=175),
    dxil(255),
    // Barriers.
    dxil(80),
    Dxil(244..=246),
];

const BARRIERS: &[Pattern] = &[
    dxil(80),
    Dxil(244..=246),
    Named("llvm.dx.group.memory.barrier.with.group.sync"),
    Named("llvm.spv.group.memory.barrier.with.group.sync"),
    Named("llvm.genx.GenISA.threadgroupbarrier"),
    Named("llvm.genx.GenISA.threadgroupbarrier_signal"),
    Named("llvm.genx.GenISA.threadgroupbarrier_wait"),
    Named("llvm.genx.GenISA.threadgroupnamedbarriers_signal"),
    Named("llvm.genx.GenISA.threadgroupnamedbarriers_wait"),
    Named("llvm.genx.GenISA.wavebarrier"),
    Prefix("_Z7barrier"),
    Prefix("_Z18work_group_barrier"),
    Prefix("_Z17sub_group_barrier"),
    Prefix("_Z22__spirv_ControlBarrier"),
];

/// The three intrinsics that define a convergence token.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    Entry,
    Loop,
    Anchor,
}

const TOKENS: &[(Pattern, TokenKind)] = &[
    (Named("llvm.experimental.convergence.entry"), TokenKind::Entry),
    (Named("llvm.experimental.convergence.loop"), TokenKind::Loop),
    (Named("llvm.experimental.convergence.anchor"), TokenKind::Anchor),
];

pub fn token_kind(inst: Inst) -> Option<TokenKind> {
    pattern::find(TOKENS, |row| &row.0, inst).map(|row| row.1)
}

pub fn is_barrier(inst: Inst) -> bool {
    pattern::matches(BARRIERS, inst)
}

pub struct Convergence {
    module: Module,
    is_dxil: OnceCell<bool>,
}

impl Convergence {
    pub fn new(module: Module) -> Self {
        Self { module, is_dxil: OnceCell::new() }
    }

    pub fn is_convergent(&self, inst: Inst) -> bool {
        // Without attributes, any DXIL function may hide a wave operation.
        let hides_one = || {
            inst.callee().is_some_and(|callee| callee.is_defined())
                && *self.is_dxil.get_or_init(|| target::holds_dxil(self.module))
        };
        inst.is_call()
            && (inst.has_convergent_attribute() || pattern::matches(CONVERGENT, inst) || hides_one())
    }
}
