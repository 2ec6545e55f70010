//! Any LLVM type. Inkwell's type enums panic on tokens and target types, so this one is untyped.

use inkwell::llvm_sys::LLVMTypeKind as Kind;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;

use super::{Value, bridge};

#[repr(transparent)]
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(pub(super) LLVMTypeRef);

impl Type {
    fn kind(self) -> Kind {
        // SAFETY: types live as long as their context.
        unsafe { LLVMGetTypeKind(self.0) }
    }

    pub fn is_void(self) -> bool {
        self.kind() == Kind::LLVMVoidTypeKind
    }

    pub fn is_token(self) -> bool {
        self.kind() == Kind::LLVMTokenTypeKind
    }

    pub fn is_pointer(self) -> bool {
        self.kind() == Kind::LLVMPointerTypeKind
    }

    pub fn is_struct(self) -> bool {
        self.kind() == Kind::LLVMStructTypeKind
    }

    pub fn is_array(self) -> bool {
        self.kind() == Kind::LLVMArrayTypeKind
    }

    pub fn is_vector(self) -> bool {
        matches!(self.kind(), Kind::LLVMVectorTypeKind | Kind::LLVMScalableVectorTypeKind)
    }

    pub fn integer_width(self) -> Option<u32> {
        // SAFETY: it is a live integer type.
        (self.kind() == Kind::LLVMIntegerTypeKind).then(|| unsafe { LLVMGetIntTypeWidth(self.0) })
    }

    /// The name of a struct or a target type; empty for all others.
    pub fn name(self) -> String {
        // SAFETY: the type is live.
        String::from_utf8_lossy(unsafe { bridge::gpuTypeName(self.0) }.bytes()).into_owned()
    }

    /// A struct's fields, or the one element type of an array or vector.
    pub fn members(self) -> Vec<Self> {
        // SAFETY: each call is made on a live type of the kind that it takes, with an index in range.
        unsafe {
            if self.is_struct() {
                let fields = 0..LLVMCountStructElementTypes(self.0);
                fields.map(|index| Self(LLVMStructGetTypeAtIndex(self.0, index))).collect()
            } else if self.is_array() || self.is_vector() {
                vec![Self(LLVMGetElementType(self.0))]
            } else {
                Vec::new()
            }
        }
    }

    pub fn constant(self, value: u64) -> Value {
        assert!(self.integer_width().is_some());
        // SAFETY: it is a live integer type.
        Value(unsafe { LLVMConstInt(self.0, value, 0) })
    }

    pub fn undef(self) -> Value {
        // SAFETY: the type is live.
        Value(unsafe { LLVMGetUndef(self.0) })
    }
}
