//! The intrinsics of LLVM's AMDGPU back end. Its wave operations need no row, since each is declared `convergent`.

use super::schema::Dialect;
use crate::dialects::pattern::Pattern::{Named, Prefix};

pub(super) const TABLE: Dialect = Dialect {
    barriers: &[
        Prefix("llvm.amdgcn.s.barrier"),
        Prefix("llvm.amdgcn.sched."),
        Named("llvm.amdgcn.wave.barrier"),
    ],
    ..Dialect::EMPTY
};
