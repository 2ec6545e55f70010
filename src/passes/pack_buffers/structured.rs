//! The layout of structured buffers and push constants. It is C's, with a vector as an array of its lanes.

use rustc_hash::FxHashMap;

use crate::analysis::memory::accesses::MAX_DEPTH;
use crate::analysis::memory::linear::gcd;
use crate::analysis::memory::type_facts::TypeFacts;
use crate::ir::{Module, Type};
use crate::target::vulkan;

/// No vector is aligned to more.
const ANY_ALIGNMENT: u64 = 32;

pub struct Packer {
    module: Module,
    packed: FxHashMap<(Type, u64), Type>,
    is_right: FxHashMap<Type, bool>,
}

impl Packer {
    pub fn new(module: Module) -> Self {
        Self { module, packed: FxHashMap::default(), is_right: FxHashMap::default() }
    }

    /// A type with the same members at HLSL's offsets, or `None` if they are there already.
    pub fn repack(&mut self, ty: Type) -> Result<Option<Type>, String> {
        if TypeFacts::default().of(ty).depth > MAX_DEPTH || self.module.size_of(ty).is_none() {
            return Err(format!("{ty} has no size, or nests over {MAX_DEPTH} deep"));
        }
        // Padding is written out only by a front end that has laid the type out itself.
        let is_right = ty.holds(vulkan::is_padding) || self.is_right(ty);
        Ok((!is_right).then(|| self.pack(ty, ANY_ALIGNMENT)))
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

    fn is_right(&mut self, ty: Type) -> bool {
        if let Some(&known) = self.is_right.get(&ty) {
            return known;
        }
        // The offset of an array's second element is its stride.
        let mut members = if ty.is_struct() { 0..ty.member_count() } else { 1..1 + u64::from(ty.is_array()) };
        let is_right = (!ty.is_vector() || vulkan::has_vector_length(ty.lanes()))
            && members.all(|member| {
                self.module.member_offset(ty, member) == Some(self.offset(ty, member))
                    && self.is_right(ty.member(member).expect("the member exists"))
            });
        self.is_right.insert(ty, is_right);
        is_right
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
