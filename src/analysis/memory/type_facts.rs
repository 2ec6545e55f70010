//! What a type holds at any depth, found once for each type and without recursion.

use rustc_hash::FxHashMap;

use crate::dialects::vulkan;
use crate::ir::Type;

/// SPIR-V's limit on the nesting of structs, and on the indices of an access chain. It also bounds
/// the recursion of all that walks a type.
pub const MAX_DEPTH: usize = 255;
/// The most scalars and vectors that one access is expanded into, outside loops.
pub const MAX_LEAVES: u64 = 65_536;

#[derive(Clone, Copy, Default)]
pub struct Summary {
    /// How many structs and arrays nest in it.
    pub depth: usize,
    /// How many scalars and vectors it holds.
    pub leaves: u64,
    /// The count of leaves if each array counts as one element, as it does in a loop.
    pub leaves_in_loops: u64,
    /// Whether it holds what has no bits to read: a pointer, a handle or an array of unknown length.
    pub is_opaque: bool,
}

#[derive(Default)]
pub struct TypeFacts(FxHashMap<Type, Summary>);

impl TypeFacts {
    pub fn of(&mut self, wanted: Type) -> Summary {
        let mut work = vec![wanted];
        while let Some(&ty) = work.last() {
            if self.0.contains_key(&ty) {
                work.pop();
                continue;
            }
            let members = if ty.is_aggregate() { ty.members() } else { Vec::new() };
            let waiting = work.len();
            work.extend(members.iter().filter(|member| !self.0.contains_key(member)));
            if work.len() == waiting {
                let facts = self.combine(ty, &members);
                self.0.insert(ty, facts);
            }
        }
        self.0[&wanted]
    }

    fn combine(&self, ty: Type, members: &[Type]) -> Summary {
        if !ty.is_aggregate() {
            let is_number = ty.scalar().bits().is_some() && ty.lanes() > 0;
            let leaves = u64::from(!vulkan::is_padding(ty));
            return Summary {
                depth: 0,
                leaves,
                leaves_in_loops: leaves,
                is_opaque: !is_number && leaves > 0,
            };
        }
        let repeats = if ty.is_array() { ty.member_count() } else { 1 };
        let mut sum = Summary { depth: 1, is_opaque: repeats == 0, ..Summary::default() };
        for member in members.iter().map(|member| self.0[member]) {
            sum.depth = sum.depth.max(member.depth + 1);
            sum.leaves = sum.leaves.saturating_add(member.leaves.saturating_mul(repeats));
            sum.leaves_in_loops = sum.leaves_in_loops.saturating_add(member.leaves_in_loops);
            sum.is_opaque |= member.is_opaque;
        }
        sum
    }
}
