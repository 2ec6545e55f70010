//! Any LLVM type. Inkwell's type enums panic on tokens and target types, so this one is untyped.

use std::ffi::CStr;
use std::fmt;

use inkwell::llvm_sys::LLVMTypeKind as Kind;
use inkwell::llvm_sys::core::*;

use super::{Type, Value, bridge, reachable};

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
        self.with_name(|name| String::from_utf8_lossy(name).into_owned())
    }

    /// Lends the name, which any renaming would free.
    pub fn with_name<T>(self, read: impl FnOnce(&[u8]) -> T) -> T {
        read(bridge::gpuTypeName(self).bytes())
    }

    /// A struct's fields, or the one element type of an array or vector.
    pub fn members(self) -> Vec<Self> {
        let count = if self.is_struct() { self.member_count() } else { 1 };
        (0..count).filter_map(|index| self.member(index)).collect()
    }

    pub fn constant(self, value: u64) -> Value {
        assert!(self.integer_width().is_some());
        let value = value & u64::MAX >> 64u32.saturating_sub(self.integer_width().unwrap_or(64));
        // SAFETY: it is a live integer type, and the value fits.
        Value(unsafe { LLVMConstInt(self.0, value, 0) })
    }

    pub fn undef(self) -> Value {
        // SAFETY: the type is live.
        Value(unsafe { LLVMGetUndef(self.0) })
    }

    /// A constant for a place that nothing reads. LLVM's SPIR-V back end takes an `undef` of a target type for an integer.
    pub fn filler(self) -> Value {
        if self.is_struct() || self.with_name(<[u8]>::is_empty) {
            return self.undef();
        }
        // SAFETY: the type is live.
        Value(unsafe { LLVMGetPoison(self.0) })
    }

    pub fn is_function(self) -> bool {
        self.kind() == Kind::LLVMFunctionTypeKind
    }

    /// A struct that is told from others by its identity, and not by its fields.
    pub fn is_identified_struct(self) -> bool {
        // SAFETY: it is a live struct.
        self.is_struct() && unsafe { LLVMIsLiteralStruct(self.0) == 0 }
    }

    /// A vector's element, or the type itself.
    pub fn scalar(self) -> Self {
        if self.is_vector() { self.member(0).expect("it has lanes") } else { self }
    }

    /// `i1`, or a vector of it.
    pub fn is_bool(self) -> bool {
        self.scalar().integer_width() == Some(1)
    }

    pub fn address_space(self) -> Option<u32> {
        // SAFETY: it is a live pointer type.
        self.is_pointer().then(|| unsafe { LLVMGetPointerAddressSpace(self.0) })
    }

    /// An integer parameter of a target type.
    pub fn parameter(self, index: u32) -> Option<u32> {
        bridge::gpuTargetTypeParameter(self, index).try_into().ok()
    }

    /// The count of a struct's fields, or of the elements of an array or a fixed vector. Else 0.
    pub fn member_count(self) -> u64 {
        bridge::gpuMemberCount(self)
    }

    /// A struct's field, or for any index the element of an array or a vector.
    pub fn member(self, index: u64) -> Option<Self> {
        // SAFETY: each call is made on a live type of the kind that it takes, with an index in range.
        unsafe {
            if self.is_struct() {
                (index < self.member_count()).then(|| Self(LLVMStructGetTypeAtIndex(self.0, index as u32)))
            } else {
                (self.is_array() || self.is_vector()).then(|| Self(LLVMGetElementType(self.0)))
            }
        }
    }

    /// An aggregate's members, a typed pointer's pointee, or a function's result and parameters.
    pub fn subtypes(self) -> Vec<Self> {
        if self.is_pointer() || self.is_function() { self.contained() } else { self.members() }
    }

    /// The types among a target type's parameters.
    pub fn type_parameters(self) -> Vec<Self> {
        if self.is_struct() || self.name().is_empty() { Vec::new() } else { self.contained() }
    }

    fn contained(self) -> Vec<Self> {
        // SAFETY: the type is live, and the array has room for all; `Type` is transparent.
        unsafe {
            let mut subtypes = vec![self; LLVMGetNumContainedTypes(self.0) as usize];
            LLVMGetSubtypes(self.0, subtypes.as_mut_ptr().cast());
            subtypes
        }
    }

    /// What a typed pointer points to.
    pub fn pointee(self) -> Option<Self> {
        if self.is_pointer() { self.subtypes().pop() } else { None }
    }

    /// The same kind of type, made of other [`Self::subtypes`]. A struct comes out literal.
    pub fn with_subtypes(self, subtypes: &[Self]) -> Self {
        assert!(!subtypes.is_empty() && subtypes.len() == self.subtypes().len());
        // SAFETY: all are live, and there are as many as this kind of type needs.
        unsafe { bridge::gpuWithSubtypes(self, bridge::List::new(subtypes)) }
    }

    /// A struct or an array with other members, or the type itself if none changes.
    pub fn map_members(self, map: impl FnMut(Self) -> Self) -> Self {
        let members: Vec<Self> = self.members().into_iter().map(map).collect();
        if members == self.members() { self } else { self.with_subtypes(&members) }
    }

    pub fn vector_of(self, lanes: u32) -> Self {
        assert!(lanes > 0);
        // SAFETY: the type is live.
        Self(unsafe { LLVMVectorType(self.0, lanes) })
    }

    /// A function that returns this type.
    pub fn function_of(self, parameters: &[Self]) -> Self {
        // SAFETY: `Type` is transparent over live pointers, which LLVM only reads.
        Self(unsafe {
            LLVMFunctionType(self.0, parameters.as_ptr().cast_mut().cast(), parameters.len() as u32, 0)
        })
    }

    /// A function that returns this type, and can be called with these values.
    pub fn function_taking(self, arguments: &[Value]) -> Self {
        self.function_of(&Vec::from_iter(arguments.iter().map(|argument| argument.ty())))
    }

    /// Gives a struct from [`super::Module::new_struct`] its fields, packed if `like` is.
    pub fn set_fields(self, fields: &[Self], like: Self) {
        assert!(self.is_identified_struct() && self.member_count() == 0 && like.is_struct());
        let raw = fields.as_ptr().cast_mut().cast();
        // SAFETY: both are live structs, and `Type` is transparent over pointers that LLVM only reads.
        unsafe { LLVMStructSetBody(self.0, raw, fields.len() as u32, LLVMIsPackedStruct(like.0)) }
    }

    /// An integer or a pointer.
    pub fn is_number(self) -> bool {
        matches!(self.kind(), Kind::LLVMIntegerTypeKind | Kind::LLVMPointerTypeKind)
    }

    /// The same pointer type in another address space.
    pub fn in_address_space(self, space: u32) -> Self {
        self.pointee().unwrap_or(self).pointer_in(space)
    }

    /// A pointer to this type.
    pub fn pointer_in(self, space: u32) -> Self {
        // SAFETY: the type is live. With opaque pointers, LLVM ignores the pointee.
        Self(unsafe { LLVMPointerType(self.0, space) })
    }

    pub fn is_variadic(self) -> bool {
        // SAFETY: it is a live function type.
        self.is_function() && unsafe { LLVMIsFunctionVarArg(self.0) != 0 }
    }

    /// The bits of an integer or a floating-point number of at most 64 bits, or of any wider integer.
    pub fn bits(self) -> Option<u32> {
        match self.kind() {
            Kind::LLVMHalfTypeKind | Kind::LLVMBFloatTypeKind => Some(16),
            Kind::LLVMFloatTypeKind => Some(32),
            Kind::LLVMDoubleTypeKind => Some(64),
            _ => self.integer_width(),
        }
    }

    /// Whether it passes the test, or any member at any depth does.
    pub fn holds(self, test: impl Fn(Self) -> bool) -> bool {
        reachable([self], Self::members).any(test)
    }

    pub fn is_float(self) -> bool {
        self.bits().is_some() && self.integer_width().is_none()
    }

    /// A float of 16 bits that is no `half`: it has the exponent of a `float`.
    pub fn is_bfloat(self) -> bool {
        self.kind() == Kind::LLVMBFloatTypeKind
    }

    /// The bits of a floating-point number, or of each lane of a vector of them.
    pub fn float_width(self) -> Option<u32> {
        self.scalar().bits().filter(|_| self.scalar().is_float())
    }

    pub fn is_aggregate(self) -> bool {
        self.is_struct() || self.is_array()
    }

    /// A vector's length, or 1.
    pub fn lanes(self) -> u64 {
        if self.is_vector() { self.member_count() } else { 1 }
    }

    /// A vector of as many lanes as this one but of another element, or for a scalar that element.
    pub fn with_scalar(self, scalar: Self) -> Self {
        if self.is_vector() { self.with_subtypes(&[scalar]) } else { scalar }
    }

    pub fn array_of(self, count: u64) -> Self {
        bridge::gpuArrayOf(self, count)
    }

    /// A target type like this one, whose first parameter is another type.
    pub fn with_type_parameter(self, parameter: Self) -> Self {
        assert!(!self.type_parameters().is_empty());
        // SAFETY: both are live, and this is a target type with a type parameter.
        Self(unsafe { bridge::gpuWithTypeParameter(self.0, parameter.0) })
    }

    /// The integer type of this many bits, in the same context.
    pub fn integer(self, bits: u32) -> Self {
        // SAFETY: the type and its context are live.
        Self(unsafe { LLVMIntTypeInContext(LLVMGetTypeContext(self.0), bits) })
    }
}

impl fmt::Display for Type {
    /// As IR spells it, but a struct with a name by that name alone.
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.is_struct() && !self.name().is_empty() {
            return write!(out, "%{}", self.name());
        }
        // SAFETY: the type is live, and LLVM's text is a C string that we free once.
        unsafe {
            let text = LLVMPrintTypeToString(self.0);
            let outcome = out.write_str(&CStr::from_ptr(text).to_string_lossy());
            LLVMDisposeMessage(text);
            outcome
        }
    }
}
