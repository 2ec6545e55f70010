//! Sizes and offsets in bytes, by the module's data layout.

use inkwell::llvm_sys::target::*;
use smallvec::SmallVec;

use super::bridge::{self, Size};
use super::{Module, Type, Value};

/// What a GEP adds to its base.
#[derive(Clone, Default)]
pub struct Offset {
    pub constant: i64,
    /// Each run-time index, with the size of its steps.
    pub terms: SmallVec<[(Value, u64); 1]>,
}

impl Module {
    /// `None` for a type without a fixed size.
    pub fn size_of(self, ty: Type) -> Option<Size> {
        Some(bridge::gpuSizeOf(self, ty)).filter(|size| size.alignment != 0)
    }

    pub fn is_little_endian(self) -> bool {
        // SAFETY: the module and its layout are live.
        unsafe { LLVMByteOrder(LLVMGetModuleDataLayout(self.0)) == LLVMByteOrdering::LLVMLittleEndian }
    }

    /// Where a struct's field or an array's element starts.
    pub fn member_offset(self, ty: Type, index: u64) -> Option<u64> {
        if !ty.is_struct() {
            return Some(self.size_of(ty.member(index)?)?.allocated.wrapping_mul(index));
        }
        self.size_of(ty).and(ty.member(index))?;
        // SAFETY: it is a live, sized struct with that field.
        Some(unsafe { LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.0), ty.0, index as u32) })
    }

    /// The member of a sized struct or array that starts last, but not after `offset`.
    pub fn member_at(self, ty: Type, offset: u64) -> Option<u64> {
        self.size_of(ty).filter(|size| offset < size.allocated)?;
        if !ty.is_struct() {
            return offset.checked_div(self.member_offset(ty, 1).filter(|_| ty.is_array())?);
        }
        // SAFETY: it is a live, sized struct that holds the offset.
        Some(unsafe { LLVMElementAtOffset(LLVMGetModuleDataLayout(self.0), ty.0, offset) }.into())
    }

    /// The offset of a GEP that gives one pointer.
    pub fn offset_of(self, gep: Value) -> Option<Offset> {
        self.offset_through(gep.inner_type().filter(|_| gep.ty().is_pointer())?, gep.operands().skip(1))
    }

    pub fn offset_through(self, mut ty: Type, indices: impl Iterator<Item = Value>) -> Option<Offset> {
        let mut offset = Offset::default();
        for (position, index) in indices.enumerate() {
            let step = if position > 0 && ty.is_struct() {
                let field = index.as_integer()?;
                let start = self.member_offset(ty, field)?;
                ty = ty.member(field)?;
                start as i64
            } else {
                ty = if position > 0 { ty.member(0)? } else { ty };
                let scale = self.size_of(ty)?.allocated;
                let Some(count) = index.as_signed() else {
                    offset.terms.push((index, scale));
                    continue;
                };
                count.wrapping_mul(scale as i64)
            };
            offset.constant = offset.constant.wrapping_add(step);
        }
        Some(offset)
    }
}
