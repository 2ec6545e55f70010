//! LLVM's SPIR-V back end, for Vulkan.
//!
//! `gpu-prepare-back-end` makes the last edits before it runs. Each answers one row of [`QUIRKS`]. The module must be in
//! `form=strict` or `form=spv`, and what comes out suits nothing but that back end and the fixups of its binary.

pub mod discards;
mod drivers;
#[cfg(with_vulkan)]
pub mod extensions;
mod helpers;
mod instructions;
mod merges;
#[cfg(with_vulkan)]
pub mod opencl;
pub mod operations;
mod push_constants;
mod switches;
mod values;

pub use helpers::HELPERS;
pub use instructions::replace_interlock;
pub use values::remove_tokens;

use crate::ir::Opcode::{Or, SRem, Select, Switch};
use crate::ir::{Result, Session};
use crate::utils::quirks::{self, Quirk, each, in_each};

/// The quirks for Vulkan, and those for OpenCL.
pub const TABLES: &[&[Quirk]] = &[
    BEFORE_STRUCTURE,
    QUIRKS,
    #[cfg(with_vulkan)]
    opencl::QUIRKS,
];

/// These add blocks, and so cannot wait until the control flow is structured.
const BEFORE_STRUCTURE: &[Quirk] = quirks::table! {
    "discards", 22..=23, discards::isolate,
        "It makes OpKill of a discard in the middle of a block, or on the way to a phi";
};

const QUIRKS: &[Quirk] = quirks::table! {
    "empty-constructors", 14..=23, values::remove_empty_constructors,
        "It exports a library's empty list of constructors";
    "undefined-members", 22..=23, values::zero_undefined_members,
        "It gives an undefined array in a constant the wrong type";
    "optnone", 14..=23, values::remove_optnone,
        "Under optnone, it leaves handles in stack slots";
    "tokens", 14..=23, in_each(values::remove_tokens),
        "It walks every path from a loop that has a token, and runs out of time or memory";
    "switch-labels", 14..=23, each(Switch, switches::flip_labels),
        "It loses a switch label that equals the length of an array type";
    "push-constant-indices", 22..=23, push_constants::select_elements,
        "It indexes push constants by what lanes do not share, which Vulkan forbids";
    "signed-remainder", 22..=23, each(SRem, values::expand_remainder),
        "It emits OpSRem, which is undefined for a negative number without maintenance8";
    "bools-to-floats", 22..=23, values::select_floats,
        "It makes a double or a half of a bool by way of an integer of that width, and so asks for shaderInt64 or shaderInt16";
    "face-forward", 22..=23, each(Select, values::hide_product),
        "It makes a FaceForward of a select that is none, or crashes on it";
    "disjoint-or", 22..=23, each(Or, drivers::restore_sum),
        "It drops the flag that says that an or is a sum";
    "labels-at-merge", 22..=23, drivers::give_labels_a_case,
        "It lets a label go straight to the merge, and a driver then tests all labels for the default";
    "loop-counters", 22..=23, in_each(drivers::step_counters_early),
        "It needs one exit for each loop, so a counter passes a join of divergent lanes";
    "flags", 22..=23, values::drop_flags,
        "It asks for extensions to keep the fast-math flags and nsw";
    "poison", 23..=23, values::avoid_poison_and_fma,
        "It asks for extensions to keep poison, freeze and fma";
    "lane-count", 22..=23, instructions::ask_for_subgroup_size,
        "It lacks WaveGetLaneCount";
    "dimensions", 22..=23, instructions::query_dimensions,
        "It lacks a buffer's GetDimensions";
    "compare-exchange", 22..=23, instructions::carry_comparisons,
        "It crashes on a cmpxchg";
    "image-arguments", 22..=23, instructions::load_images,
        "It never loads an image that is passed to a function";
    "non-uniform", 22..=23, instructions::mark_non_uniform,
        "It hangs on a NonUniformResourceIndex that reaches a loop, and leaves sampled images out";
    "interlock", 22..=23, instructions::replace_interlock,
        "It has no fragment interlock";
    "source-lines", 22..=23, instructions::add_lines,
        "It drops the source lines of instructions";
    "merges", 22..=23, merges::move_to_terminators,
        "It emits a merge instruction where its intrinsic stands, and SPIR-V wants that last";
};

pub fn prepare_branches(session: &Session) -> Result {
    quirks::answer(session, BEFORE_STRUCTURE)
}

pub fn prepare(session: &Session) -> Result {
    quirks::answer(session, QUIRKS)
}
