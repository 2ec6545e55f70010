//! The layout of structured buffers and push constants. It is C's, with a vector as an array of its lanes.

use rustc_hash::{FxHashMap, FxHashSet};

use super::access_chains::location::within;
use crate::analysis::memory::accesses::MAX_DEPTH;
use crate::analysis::memory::linear::{Linear, gcd};
use crate::analysis::memory::place::{Step, field_span, stored_size};
use crate::analysis::memory::type_facts::TypeFacts;
use crate::ir::{Builder, Module, Type};
use crate::target::vulkan;

/// No vector is aligned to more.
const ANY_ALIGNMENT: u64 = 32;

#[derive(Clone, Copy)]
pub struct Packed {
    /// Has the same members as the original, at HLSL's offsets.
    members: Type,
    /// The same for the back end, which may need fields for the gaps.
    pub declared: Type,
}

impl Packed {
    /// Where these steps through the original type lead now, counted from the start of the first `skipped` of them.
    pub fn offset(self, build: Builder, steps: &[Step], skipped: usize) -> Linear {
        let (module, mut ty, mut offset) = (build.module(), self.members, Linear::default());
        for (depth, step) in steps.iter().enumerate() {
            let member = match step {
                Step::Field(field) => *field,
                Step::Element(_) => 1,
            };
            // The one lane of a `float1` is that `float` itself.
            let Some(start) = module.member_offset(ty, member) else { break };
            offset = match step {
                _ if depth < skipped => offset,
                Step::Field(_) => offset.shifted(start as i64),
                Step::Element(index) => {
                    offset.plus(&within(build, index, ty.member_count()).times(start as i64))
                }
            };
            ty = ty.member(member).expect("it has an offset");
        }
        offset
    }
}

pub struct Packer {
    module: Module,
    packed: FxHashMap<(Type, u64), Type>,
}

impl Packer {
    pub fn new(module: Module) -> Self {
        Self { module, packed: FxHashMap::default() }
    }

    /// `None` if the members are at HLSL's offsets already.
    pub fn repack(&mut self, ty: Type) -> Result<Option<Packed>, String> {
        if TypeFacts::default().of(ty).depth > MAX_DEPTH || self.module.size_of(ty).is_none() {
            return Err(format!("{ty} has no size, or nests over {MAX_DEPTH} deep"));
        }
        let packed = self.pack(ty, ANY_ALIGNMENT);
        // Padding is written out only by a front end that has laid the type out itself.
        let is_right = ty.holds(vulkan::is_padding) || self.have_same_members(ty, packed);
        Ok((!is_right)
            .then(|| Packed { members: packed, declared: self.spell_out(packed, &mut FxHashMap::default()) }))
    }

    /// What HLSL's `sizeof` gives.
    pub fn size(&mut self, ty: Type) -> u64 {
        let plain = self.pack(ty, 1);
        self.module.size_of(plain).expect("it has a size").allocated
    }

    fn offset(&mut self, ty: Type, member: u64) -> u64 {
        let plain = self.pack(ty, 1);
        self.module.member_offset(plain, member).expect("the member exists")
    }

    /// Whether two types have the same scalars and vectors at the same offsets.
    fn have_same_members(&self, a: Type, b: Type) -> bool {
        let (mut work, mut seen) = (vec![(a, b)], FxHashSet::default());
        while let Some((a, b)) = work.pop() {
            // The offset of an array's second element is its stride.
            let members = if a.is_struct() { 0..a.member_count() } else { 1..2 };
            let is_same =
                |member| self.module.member_offset(a, member) == self.module.member_offset(b, member);
            if a != b && !(a.is_aggregate() && members.into_iter().all(is_same)) {
                return false;
            }
            work.extend(a.members().into_iter().zip(b.members()).filter(|&pair| seen.insert(pair)));
        }
        true
    }

    /// The back end lays types out by LLVM's default rules, not the module's, and those align an `i64` to
    /// 4 bytes. So in a struct that holds one, each gap becomes a field.
    fn spell_out(&self, ty: Type, known: &mut FxHashMap<Type, Type>) -> Type {
        if !ty.is_aggregate() || !ty.holds(|member| member.integer_width() == Some(64)) {
            return ty;
        } else if let Some(&spelled) = known.get(&ty) {
            return spelled;
        }
        let members: Vec<Type> =
            ty.members().into_iter().map(|member| self.spell_out(member, known)).collect();
        let with_gap = |(field, &member): (u64, &Type)| {
            let (start, end) = field_span(self.module, ty, field);
            let gap = end - start - stored_size(self.module, member);
            let halves = (gap % 4 != 0).then(|| self.module.int_type(16));
            [member]
                .into_iter()
                .chain(halves)
                .chain(std::iter::repeat_n(self.module.int_type(32), gap as usize / 4))
        };
        let spelled = match ty.is_struct() {
            true => self.module.struct_type(&Vec::from_iter((0..).zip(&members).flat_map(with_gap)), true),
            false => ty.with_subtypes(&members),
        };
        known.insert(ty, spelled);
        spelled
    }

    /// Structs lose their packing, so that LLVM aligns their fields as C does. A vector stays one only where
    /// its start is sure to be aligned to its size, which also satisfies Vulkan without `scalarBlockLayout`.
    fn pack(&mut self, ty: Type, alignment: u64) -> Type {
        if let Some(&known) = self.packed.get(&(ty, alignment)) {
            return known;
        }
        let also = |packer: &mut Self, bytes: &dyn Fn(&mut Self) -> u64, alignment: u64| match alignment {
            1 => 1,
            _ => gcd([alignment as i64, bytes(packer) as i64]) as u64,
        };
        let packed = match ty.member(0) {
            Some(lane) if ty.is_vector() => {
                let size = self.module.size_of(ty).map_or(1, |size| size.stored);
                match ty.lanes() {
                    1 => lane,
                    2 | 4 if alignment.is_multiple_of(size) => ty,
                    lanes => lane.array_of(lanes),
                }
            }
            Some(element) if ty.is_array() => {
                let alignment = also(self, &|packer| packer.size(element), alignment);
                self.pack(element, alignment).array_of(ty.member_count())
            }
            Some(_) => {
                let alignment = also(self, &|packer| packer.size(ty), alignment);
                let fields = (0..).zip(ty.members()).map(|(field, member)| {
                    let alignment = also(self, &|packer| packer.offset(ty, field), alignment);
                    self.pack(member, alignment)
                });
                let fields: Vec<Type> = fields.collect();
                self.module.struct_type(&fields, false)
            }
            None => ty,
        };
        self.packed.insert((ty, alignment), packed);
        packed
    }
}

/// HLSL has no bytes. They are what clang leaves of bit-fields and of empty structs, whose sizes are lost.
pub fn doubt(contents: Type) -> Option<String> {
    let element = contents.member(0).filter(|element| element.is_struct())?;
    element.holds(|ty| ty.integer_width() == Some(8)).then(|| {
        format!("{element} has bit-fields or an empty struct, which clang may lay out unlike HLSL; use whole members")
    })
}
