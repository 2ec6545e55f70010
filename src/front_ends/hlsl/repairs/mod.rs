//! `gpu-repair-hlsl`: corrects what clang emits wrongly for HLSL. Each fault is a row in one of the tables here.
//!
//! When the oldest clang that the plugin supports for HLSL no longer has a fault, its row and its answer go.

mod assumptions;
mod atomics;
mod buffers;
mod copies;
#[cfg(with_vulkan)]
mod eager_operands;
mod expressions;
mod header;
mod matrices;
mod refusals;
mod scalars;
mod shapes;
mod stores;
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
use crate::dialects::triple::Target;
use crate::ir::Opcode::{Alloca, Call, GetElementPtr, Store, Trunc, ZExt};
use crate::ir::{Result, Session};
use crate::utils::quirks::{self, Quirk, each, in_each};

const EMITTED: &[Quirk] = quirks::table! {
    "indexed-bools", 22..=23, expressions::repair_inserted_bools,
        "An indexed lane of a bool vector goes into another as a whole word";
    "invalid-instructions", 22..=22, refusals::check,
        "A swizzle of a matrix's row, and some casts of structs, are invalid IR";
    "row-components", 23..=23, scalars::unwrap_components,
        "One component of a matrix's row is a vector of one, which is then used as a scalar";
    "bool-sums", 22..=23, in_each(scalars::widen_bool_sums),
        "A sum or a difference of bools has one bit";
    "field-numbers", 22..=22, variables::renumber_fields,
        "The fields of a struct in a cbuffer are numbered without its padding";
    "inout-lifetimes", 22..=22, in_each(variables::repair_lifetimes),
        "An inout argument is copied into its slot before the slot's lifetime starts";
    "half-comparisons", 22..=23, each(ZExt, expressions::repair_half_comparison),
        "Without 16-bit types, a comparison of half vectors is widened to floats as if to integers";
    "vector-comparisons", 22..=23, expressions::repair_comparisons,
        "A comparison of vectors gives -1 for true, and ?: reads the sign of its condition";
    "stored-bools", 22..=23, each(Trunc, expressions::repair_stored_bool),
        "Only the lowest bit of a stored bool is read";
    "matrix-element-stores", 22..=22, each(Store, expressions::repair_element_store),
        "A store of a matrix's element or row rewrites the whole matrix";
    "static-guards", 22..=23, each(Call, expressions::repair_guard),
        "A local static that is computed calls C++'s library";
    "c-library", 22..=23, in_each(assumptions::forbid_library_calls),
        "The optimizer may call C's library, as tanf for sin / cos";
    "switch-tables", 23..=23, in_each(assumptions::forbid_tables),
        "The optimizer makes a switch a table of bytes, for which the device would need shaderInt8";
    "undefined-arithmetic", 22..=23, assumptions::drop_all,
        "An overflow, an infinity, a NaN and an endless loop are undefined, as in C++ with fast math";
    "library-constructors", 22..=23, variables::unlist_constructors,
        "A library lists its constructors, though each entry point calls them";
    "texel-channels", 22..=23, texels::note_channels,
        "Only the call of operator[] says how many channels a texel has, and inlining loses that";
    "missing-attributes", 22..=23, header::remove_annotations,
        "Attributes and modifiers of dxc are unknown, so gpu-clang makes annotations of them";
    "missing-instructions", 23..=23, header::declare_stand_ins,
        "Most textures and some intrinsics are unknown, so gpu-clang's header names their instructions";
};

const EMITTED_OR_OPTIMIZED: &[Quirk] = quirks::table! {
    "groupshared-initializer", 14..=23, variables::undefine_group_shared,
        "groupshared memory has an initializer of zeros, or is only declared";
    "static-groupshared", 14..=22, variables::externalize_group_shared,
        "The barrier is nosync, so accesses of a static groupshared variable move across it";
    "internal-cbuffers", 23..=23, variables::externalize_constant_buffers,
        "A cbuffer's handle is internal, and so looks like a variable that a shader keeps a resource in";
    "bool-slots", 14..=23, each(Alloca, variables::repair_bool_slot),
        "The slot of an out bool4 has 4 bits, and is accessed as 4 words";
    "stride", 14..=23, buffers::ask_for_strides,
        "GetDimensions gives the stride in LLVM's layout, and as 64 bits";
    "ordered-classes", 14..=23, buffers::mark_ordered,
        "Only a class's name says that a resource is rasterizer-ordered";
    "copied-structs", 22..=23, in_each(copies::read_in_place),
        "A struct of a read-only buffer is copied whole for a parameter, which takes scratch memory";
    "convergent-pointers", 23..=23, buffers::free_pointers,
        "A pointer into a resource is convergent, so it cannot be computed again";
};

const INLINED: &[Quirk] = quirks::table! {
    "atomics", 23..=23, atomics::lower,
        "Most atomics are unknown, and the two others get semantics that Vulkan forbids";
    "texel-pointers", 22..=23, texels::lower,
        "A texel is accessed through a pointer, which Vulkan has only for atomics";
    "byte-buffers", 23..=23, buffers::use_one_kind_of_pointer,
        "A ByteAddressBuffer is an array of bytes, and a ConstantBuffer has a pointer of its own kind";
    "padded-matrices", 23..=23, matrices::access_by_vectors,
        "A matrix is loaded as one vector, also where its columns are padded to whole rows";
    "matrix-intrinsics", 23..=23, matrices::expand_intrinsics,
        "mul and transpose are intrinsics on vectors of up to 16 lanes";
    "undefined-division", 22..=23, assumptions::hide_divisions,
        "A division by zero is undefined, so it proves that the divisor is not zero";
    "undefined-values", 22..=23, assumptions::define_values,
        "A read past an array or a vector, and a float that no integer holds, poison all that follows";
    "waterfalls", 22..=23, in_each(waterfalls::mark_indices),
        "Nothing keeps the access of a waterfall loop in the round where its index is uniform";
    "groupshared-rows", 22..=23, variables::flatten_group_shared,
        "The optimizer folds an array's two indices into one offset, which only a division takes apart";
    "groupshared-indices", 22..=23, each(GetElementPtr, shapes::hide_indices),
        "The optimizer spreads the size of an element over the terms of its index";
    "back-edges", 22..=23, in_each(shapes::join_back_edges),
        "A loop with a continue has several back edges, and the optimizer makes a nest of it";
    "wide-indices", 22..=23, assumptions::narrow_data_layout,
        "The data layout has integers and indices of 64 bits, which the optimizer then prefers";
};

const SIMPLIFIED: &[Quirk] = quirks::table! {
    "common-stores", 22..=23, in_each(stores::sink),
        "The optimizer sinks a store below a join only if every branch ends with it";
    "empty-latches", 22..=23, in_each(shapes::pin_latches),
        "The optimizer removes an empty latch, and makes a nest of the loop that is left";
};

const STRUCTURED: &[Quirk] = quirks::table! {
    // LLVM makes `getpointer` convergent again when it reads a module.
    "pointers-without-tokens", 23..=23, in_each(crate::back_ends::spirv::remove_tokens),
        "A pointer into a resource needs a convergence token if any other call has one";
};

pub const TABLES: [&[Quirk]; 5] = [EMITTED, EMITTED_OR_OPTIMIZED, INLINED, SIMPLIFIED, STRUCTURED];

pub fn run(session: &Session, stage: Stage) -> Result {
    #[cfg(with_vulkan)]
    super::source::leave_notes(session);
    match stage {
        Stage::Emitted | Stage::Optimized => {
            assumptions::reveal(session);
            shapes::reveal(session);
            if stage == Stage::Emitted {
                quirks::answer(session, EMITTED)?;
            }
            quirks::answer(session, EMITTED_OR_OPTIMIZED)
        }
        Stage::Inlined => quirks::answer(session, INLINED),
        Stage::Simplified if Target::of(session.module()) != Target::Vulkan => Ok(()),
        Stage::Simplified => quirks::answer(session, SIMPLIFIED),
        Stage::Structured => quirks::answer(session, STRUCTURED),
    }
}
