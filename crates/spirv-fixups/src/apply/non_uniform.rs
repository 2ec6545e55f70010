//! Decorates what a `NonUniformResourceIndex` selects.
//!
//! LLVM decorates all that is computed from one, and never ends if that is in a loop. Vulkan asks for the decoration on
//! each pointer, image and sampler. Some drivers look for it on the index too.

use rspirv::dr::Instruction;
use rspirv::spirv::{Decoration, Op, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::capabilities::indexing;
use super::editor::{Editor, id_at, is_access_chain, used_ids};

/// `work` starts with the marked indices.
pub fn decorate(spirv: &mut Editor, mut work: Vec<Word>) {
    if work.is_empty() {
        return;
    }
    let mut users: FxHashMap<Word, Vec<&Instruction>> = FxHashMap::default();
    for user in spirv.code() {
        used_ids(user).for_each(|used| users.entry(used).or_default().push(user));
    }
    let (mut seen, mut resources) = (FxHashSet::from_iter(work.clone()), FxHashSet::default());
    let (mut marked, mut capabilities) = (Vec::new(), Vec::new());
    while let Some(value) = work.pop() {
        for &user in users.get(&value).into_iter().flatten() {
            let Some((result, ty)) = user.result_id.zip(user.result_type) else { continue };
            let is_resource = matches!(
                spirv.opcode(ty),
                Op::TypePointer | Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage
            );
            let array = indexing(spirv, id_at(user, 0))
                .filter(|_| is_access_chain(user.class.opcode) && id_at(user, 1) == value);
            if let Some(array) = array {
                capabilities.push(array.non_uniform);
                marked.push(value);
            }
            // What a resource holds is no index into an array of resources, and other pointers select none.
            let is_selected = array.is_some() || resources.contains(&value);
            if is_selected == is_resource && seen.insert(result) {
                work.push(result);
                if is_resource {
                    resources.insert(result);
                    marked.push(result);
                }
            }
        }
    }
    marked.sort_unstable();
    marked.dedup();
    marked.into_iter().for_each(|target| spirv.decorate(target, Decoration::NonUniform, &[]));
    capabilities.into_iter().for_each(|capability| spirv.require(capability));
}
