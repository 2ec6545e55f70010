//! LLVM's SPIR-V back end, for Vulkan.
//!
//! `gpu-prepare-back-end` makes the last edits before it runs. Each answers one row of [`QUIRKS`]. The module must be in
//! `form=strict`, and what comes out suits nothing but that back end and the fixups of its binary.

#[cfg(with_vulkan)]
pub mod extensions;
mod helpers;
mod instructions;
pub mod operations;
mod push_constants;
mod switches;
mod values;

pub use helpers::HELPERS;
pub use instructions::replace_interlock;
pub use values::remove_tokens;

use crate::ir::{Result, Session};
use crate::utils::quirks::{self, Quirk};

pub const QUIRKS: &[Quirk] = &[
    Quirk {
        name: "empty-constructors",
        versions: 14..=23,
        fault: "It exports a library's empty list of constructors",
        answer: values::remove_empty_constructors,
    },
    Quirk {
        name: "optnone",
        versions: 14..=23,
        fault: "Under optnone, it leaves handles in stack slots",
        answer: values::remove_optnone,
    },
    Quirk {
        name: "tokens",
        versions: 14..=23,
        fault: "It walks every path from a loop that has a token, and runs out of time or memory",
        answer: values::remove_tokens,
    },
    Quirk {
        name: "switch-labels",
        versions: 14..=23,
        fault: "It loses a switch label that equals the length of an array type",
        answer: switches::flip_all,
    },
    Quirk {
        name: "push-constant-indices",
        versions: 22..=23,
        fault: "It indexes push constants by what lanes do not share, which Vulkan forbids",
        answer: push_constants::select_elements,
    },
    Quirk {
        name: "signed-remainder",
        versions: 22..=23,
        fault: "It emits OpSRem, which is undefined for a negative number without maintenance8",
        answer: values::expand_remainders,
    },
    Quirk {
        name: "face-forward",
        versions: 22..=23,
        fault: "It makes a FaceForward of a select whose operands have other types",
        answer: values::hide_products,
    },
    Quirk {
        name: "flags",
        versions: 22..=23,
        fault: "It asks for extensions to keep the fast-math flags and nsw",
        answer: values::drop_flags,
    },
    Quirk {
        name: "poison",
        versions: 23..=23,
        fault: "It asks for extensions to keep poison, freeze and fma",
        answer: values::avoid_poison_and_fma,
    },
    Quirk {
        name: "lane-count",
        versions: 22..=23,
        fault: "It lacks WaveGetLaneCount",
        answer: instructions::ask_for_subgroup_size,
    },
    Quirk {
        name: "dimensions",
        versions: 22..=23,
        fault: "It lacks a buffer's GetDimensions",
        answer: instructions::query_dimensions,
    },
    Quirk {
        name: "compare-exchange",
        versions: 22..=23,
        fault: "It crashes on a cmpxchg",
        answer: instructions::carry_comparisons,
    },
    Quirk {
        name: "image-arguments",
        versions: 22..=23,
        fault: "It never loads an image that is passed to a function",
        answer: instructions::load_images,
    },
    Quirk {
        name: "non-uniform",
        versions: 22..=23,
        fault: "It hangs on a NonUniformResourceIndex that reaches a loop, and leaves sampled images out",
        answer: instructions::mark_non_uniform,
    },
    Quirk {
        name: "interlock",
        versions: 22..=23,
        fault: "It has no fragment interlock",
        answer: instructions::replace_interlock,
    },
    Quirk {
        name: "source-lines",
        versions: 22..=23,
        fault: "It drops the source lines of instructions",
        answer: instructions::add_lines,
    },
];

pub fn prepare(session: &Session) -> Result {
    quirks::answer(session, QUIRKS)
}
