//! `gpu-repair-hlsl`: corrects what clang emits wrongly for HLSL. Each fault is a row in one of the tables here.
//!
//! When the oldest clang that the plugin supports for HLSL no longer has a fault, its row and its answer go.

mod assumptions;
mod atomics;
mod buffers;
#[cfg(with_vulkan)]
mod eager_operands;
mod expressions;
mod header;
mod matrices;
mod refusals;
mod scalars;
mod texels;
mod variables;
mod waterfalls;

#[cfg(with_vulkan)]
pub use {
    assumptions::limit_widths,
    buffers::keep_coherent,
    eager_operands::hoist as hoist_eager_operands,
    matrices::{multiply_elements, repair_truncations},
};

use crate::dialects::language::Stage;
use crate::ir::{Result, Session};
use crate::utils::quirks::{self, Quirk};

const EMITTED: &[Quirk] = &[
    Quirk {
        name: "indexed-bools",
        versions: 22..=23,
        fault: "An indexed lane of a bool vector goes into another as a whole word",
        answer: expressions::repair_inserted_bools,
    },
    Quirk {
        name: "invalid-instructions",
        versions: 22..=22,
        fault: "A swizzle of a matrix's row, and some casts of structs, are invalid IR",
        answer: refusals::check,
    },
    Quirk {
        name: "row-components",
        versions: 23..=23,
        fault: "One component of a matrix's row is a vector of one, which is then used as a scalar",
        answer: scalars::unwrap_components,
    },
    Quirk {
        name: "bool-sums",
        versions: 22..=23,
        fault: "A sum or a difference of bools has one bit",
        answer: scalars::widen_bool_sums,
    },
    Quirk {
        name: "field-numbers",
        versions: 22..=22,
        fault: "The fields of a struct in a cbuffer are numbered without its padding",
        answer: variables::renumber_fields,
    },
    Quirk {
        name: "inout-lifetimes",
        versions: 22..=22,
        fault: "An inout argument is copied into its slot before the slot's lifetime starts",
        answer: variables::remove_late_lifetimes,
    },
    Quirk {
        name: "vector-comparisons",
        versions: 22..=23,
        fault: "A comparison of vectors gives -1 for true, and ?: reads the sign of its condition",
        answer: expressions::repair_comparisons,
    },
    Quirk {
        name: "stored-bools",
        versions: 22..=23,
        fault: "Only the lowest bit of a stored bool is read",
        answer: expressions::repair_stored_bools,
    },
    Quirk {
        name: "matrix-element-stores",
        versions: 22..=22,
        fault: "A store of a matrix's element or row rewrites the whole matrix",
        answer: expressions::repair_element_stores,
    },
    Quirk {
        name: "static-guards",
        versions: 22..=23,
        fault: "A local static that is computed calls C++'s library",
        answer: expressions::repair_guards,
    },
    Quirk {
        name: "c-library",
        versions: 22..=23,
        fault: "The optimizer may call C's library, as tanf for sin / cos",
        answer: assumptions::forbid_library_calls,
    },
    Quirk {
        name: "undefined-arithmetic",
        versions: 22..=23,
        fault: "An overflow, an infinity, a NaN and an endless loop are undefined, as in C++ with fast math",
        answer: assumptions::drop_all,
    },
    Quirk {
        name: "library-constructors",
        versions: 22..=23,
        fault: "A library lists its constructors, though each entry point calls them",
        answer: variables::unlist_constructors,
    },
    Quirk {
        name: "texel-channels",
        versions: 22..=23,
        fault: "Only the call of operator[] says how many channels a texel has, and inlining loses that",
        answer: texels::note_channels,
    },
    Quirk {
        name: "missing-attributes",
        versions: 22..=23,
        fault: "Attributes and modifiers of dxc are unknown, so gpu-clang makes annotations of them",
        answer: header::remove_annotations,
    },
    Quirk {
        name: "missing-instructions",
        versions: 23..=23,
        fault: "Most textures and some intrinsics are unknown, so gpu-clang's header names their instructions",
        answer: header::declare_stand_ins,
    },
];

const AT_ANY_STAGE: &[Quirk] = &[
    Quirk {
        name: "groupshared-initializer",
        versions: 14..=23,
        fault: "groupshared memory has an initializer of zeros, or is only declared",
        answer: variables::undefine_group_shared,
    },
    Quirk {
        name: "static-groupshared",
        versions: 14..=22,
        fault: "The barrier is nosync, so accesses of a static groupshared variable move across it",
        answer: variables::externalize_group_shared,
    },
    Quirk {
        name: "internal-cbuffers",
        versions: 23..=23,
        fault: "A cbuffer's handle is internal, and so looks like a variable that a shader keeps a resource in",
        answer: variables::externalize_constant_buffers,
    },
    Quirk {
        name: "bool-slots",
        versions: 14..=23,
        fault: "The slot of an out bool4 has 4 bits, and is accessed as 4 words",
        answer: variables::widen_bool_slots,
    },
    Quirk {
        name: "stride",
        versions: 14..=23,
        fault: "GetDimensions gives the stride in LLVM's layout, and as 64 bits",
        answer: buffers::ask_for_strides,
    },
    Quirk {
        name: "ordered-classes",
        versions: 14..=23,
        fault: "Only a class's name says that a resource is rasterizer-ordered",
        answer: buffers::mark_ordered,
    },
    Quirk {
        name: "convergent-pointers",
        versions: 23..=23,
        fault: "A pointer into a resource is convergent, so it cannot be computed again",
        answer: buffers::free_pointers,
    },
];

const INLINED: &[Quirk] = &[
    Quirk {
        name: "atomics",
        versions: 23..=23,
        fault: "Most atomics are unknown, and the two others get semantics that Vulkan forbids",
        answer: atomics::lower,
    },
    Quirk {
        name: "texel-pointers",
        versions: 22..=23,
        fault: "A texel is accessed through a pointer, which Vulkan has only for atomics",
        answer: texels::lower,
    },
    Quirk {
        name: "byte-buffers",
        versions: 23..=23,
        fault: "A ByteAddressBuffer is an array of bytes, and a ConstantBuffer has a pointer of its own kind",
        answer: buffers::use_one_kind_of_pointer,
    },
    Quirk {
        name: "padded-matrices",
        versions: 23..=23,
        fault: "A matrix is loaded as one vector, also where its columns are padded to whole rows",
        answer: matrices::access_by_vectors,
    },
    Quirk {
        name: "matrix-intrinsics",
        versions: 23..=23,
        fault: "mul and transpose are intrinsics on vectors of up to 16 lanes",
        answer: matrices::expand_intrinsics,
    },
    Quirk {
        name: "undefined-division",
        versions: 22..=23,
        fault: "A division by zero is undefined, so it proves that the divisor is not zero",
        answer: assumptions::hide_divisions,
    },
    Quirk {
        name: "undefined-values",
        versions: 22..=23,
        fault: "A read past an array or a vector, and a float that no integer holds, poison all that follows",
        answer: assumptions::define_values,
    },
    Quirk {
        name: "waterfalls",
        versions: 22..=23,
        fault: "Nothing keeps the access of a waterfall loop in the round where its index is uniform",
        answer: waterfalls::mark_indices,
    },
    Quirk {
        name: "wide-indices",
        versions: 22..=23,
        fault: "The data layout has integers and indices of 64 bits, which the optimizer then prefers",
        answer: assumptions::narrow_data_layout,
    },
];

const STRUCTURED: &[Quirk] = &[Quirk {
    name: "pointers-without-tokens",
    versions: 23..=23,
    fault: "A pointer into a resource needs a convergence token if any other call has one",
    // LLVM makes `getpointer` convergent again when it reads a module.
    answer: crate::back_ends::spirv::remove_tokens,
}];

pub const TABLES: [&[Quirk]; 4] = [EMITTED, AT_ANY_STAGE, INLINED, STRUCTURED];

pub fn run(session: &Session, stage: Stage) -> Result {
    #[cfg(with_vulkan)]
    super::source::leave_notes(session);
    match stage {
        Stage::Emitted | Stage::Optimized => {
            assumptions::reveal(session);
            if stage == Stage::Emitted {
                quirks::answer(session, EMITTED)?;
            }
            quirks::answer(session, AT_ANY_STAGE)
        }
        Stage::Inlined => quirks::answer(session, INLINED),
        Stage::Structured => quirks::answer(session, STRUCTURED),
    }
}
