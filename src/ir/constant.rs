//! Reading and making constants and globals.

use inkwell::llvm_sys::LLVMLinkage::{LLVMInternalLinkage, LLVMPrivateLinkage};
use inkwell::llvm_sys::LLVMVisibility;
use inkwell::llvm_sys::core::*;

use super::{Kind, Module, Type, Value, bridge, reachable};

impl Value {
    /// Whether it is a constant of only zeros.
    pub fn is_zero(self) -> bool {
        // SAFETY: the value is live.
        unsafe { LLVMIsNull(self.0) != 0 }
    }

    /// The value of an integer constant of at most 64 bits, sign-extended.
    pub fn as_signed(self) -> Option<i64> {
        // SAFETY: it is a live integer constant that fits.
        self.as_integer().map(|_| unsafe { LLVMConstIntGetSExtValue(self.0) })
    }

    /// A member of a constant struct, array or vector, however it is written.
    pub fn member(self, index: u64) -> Option<Self> {
        let exists = self.is_constant() && index < self.ty().member_count().min(u32::MAX.into());
        // SAFETY: it is a live constant with that member.
        if exists { Self::new(unsafe { bridge::gpuConstantMember(self.0, index as u32) }) } else { None }
    }

    /// What a global variable is sure to hold at run time.
    pub fn final_contents(self) -> Option<Self> {
        // SAFETY: it is a live global.
        (self.is(LLVMIsAGlobalVariable) && unsafe { bridge::gpuIsFinal(self.0) })
            .then(|| self.first_operand())
    }

    pub fn is_constant_variable(self) -> bool {
        // SAFETY: it is a live global variable.
        self.is_variable() && unsafe { LLVMIsGlobalConstant(self.0) != 0 }
    }

    pub fn is_variable(self) -> bool {
        self.is(LLVMIsAGlobalVariable)
    }

    /// The operands that a constant is built from. A global is built from none.
    pub fn constant_parts(self) -> impl DoubleEndedIterator<Item = Self> {
        let is_built = self.is_constant() && self.kind() != Kind::Global && self.addressed_block().is_none();
        self.operands().filter(move |_| is_built)
    }

    /// Visits each part of a constant before the whole, and skips what `state` has seen.
    pub fn visit_bottom_up<S>(
        self,
        state: &mut S,
        seen: impl Fn(&S, Self) -> bool,
        mut visit: impl FnMut(&mut S, Self),
    ) {
        let mut stack = smallvec::SmallVec::<[_; 4]>::from_elem((self, false), 1);
        while let Some((value, parts_done)) = stack.pop() {
            if parts_done {
                visit(state, value);
            } else if !seen(state, value) {
                stack.push((value, true));
                stack.extend(value.constant_parts().rev().map(|part| (part, false)));
            }
        }
    }

    /// What a global variable starts with.
    pub fn initializer(self) -> Option<Self> {
        // SAFETY: it is a live global variable.
        if self.is_variable() { Self::new(unsafe { LLVMGetInitializer(self.0) }) } else { None }
    }

    /// Whether a global must be defined in the program that it is linked into.
    pub fn is_hidden(self) -> bool {
        assert!(self.kind() == Kind::Global);
        // SAFETY: it is a live global.
        unsafe { LLVMGetVisibility(self.0) == LLVMVisibility::LLVMHiddenVisibility }
    }

    /// False once a global has been removed.
    pub fn is_in_module(self) -> bool {
        assert!(self.kind() == Kind::Global);
        // SAFETY: it is a live global.
        !unsafe { LLVMGetGlobalParent(self.0) }.is_null()
    }

    /// The instructions and globals that use a constant, through other constants. Any other value gives itself.
    pub fn final_users(self) -> impl Iterator<Item = Self> {
        let is_built = |value: Self| matches!(value.kind(), Kind::Expression | Kind::Aggregate);
        reachable([self], move |it| if is_built(it) { it.users() } else { Vec::new() })
            .filter(move |&it| !is_built(it))
    }

    /// Whether it is a constant that no instruction and no global uses, at any depth.
    pub fn is_dead_constant(self) -> bool {
        self.final_users().next().is_none()
    }

    /// Whether a global has not even a symbol.
    pub fn is_private(self) -> bool {
        assert!(self.kind() == Kind::Global);
        // SAFETY: it is a live global.
        unsafe { LLVMGetLinkage(self.0) == LLVMPrivateLinkage }
    }

    /// Whether a global is out of other modules' sight.
    pub fn is_internal(self) -> bool {
        assert!(self.kind() == Kind::Global);
        // SAFETY: it is a live global.
        matches!(unsafe { LLVMGetLinkage(self.0) }, LLVMInternalLinkage | LLVMPrivateLinkage)
    }
}

impl Type {
    /// The pointer whose address is this number.
    pub fn pointer_constant(self, address: Value) -> Value {
        assert!(self.is_pointer() && address.as_integer().is_some());
        // SAFETY: both are live, and the cast is valid.
        Value(unsafe { LLVMConstIntToPtr(address.0, self.0) })
    }

    pub fn zero(self) -> Value {
        assert!(self.scalar().bits().is_some() || self.is_aggregate() || self.is_pointer());
        // SAFETY: the type is live and has a zero.
        Value(unsafe { LLVMConstNull(self.0) })
    }

    pub fn all_ones(self) -> Value {
        assert!(self.scalar().integer_width().is_some());
        // SAFETY: it is a live type of integers.
        Value(unsafe { LLVMConstAllOnes(self.0) })
    }

    /// A constant pointer as this type, which differs only where pointers are typed.
    pub fn pointer_cast(self, pointer: Value) -> Value {
        assert!(pointer.is_constant() && self.scalar().is_pointer());
        // SAFETY: both are live.
        Value(unsafe { LLVMConstPointerCast(pointer.0, self.0) })
    }

    /// A constant struct, array or vector.
    pub fn aggregate(self, members: &[Value]) -> Value {
        assert!(members.len() as u64 == self.member_count());
        assert!(
            members
                .iter()
                .zip(0..)
                .all(|(it, index)| it.is_constant() && Some(it.ty()) == self.member(index))
        );
        let raw = members.as_ptr().cast_mut().cast();
        let count = members.len() as u32;
        // SAFETY: the members are live constants of the right types, which LLVM only reads.
        Value(unsafe {
            if self.is_struct() {
                LLVMConstNamedStruct(self.0, raw, count)
            } else if self.is_vector() {
                LLVMConstVector(raw, count)
            } else {
                #[allow(deprecated, reason = "LLVM 16 and earlier lack its successor")]
                LLVMConstArray(LLVMGetElementType(self.0), raw, count)
            }
        })
    }

    /// The number in every lane of a vector of integers, or as one integer.
    pub fn splat(self, number: u64) -> Value {
        self.filled_with(self.scalar().constant(number))
    }

    /// The number in every lane of a vector of floats, or as one float.
    pub fn splat_float(self, number: f64) -> Value {
        assert!(self.scalar().is_float());
        // SAFETY: it is a live floating-point type.
        self.filled_with(Value(unsafe { LLVMConstReal(self.scalar().0, number) }))
    }

    fn filled_with(self, scalar: Value) -> Value {
        if self.is_vector() { self.aggregate(&vec![scalar; self.lanes() as usize]) } else { scalar }
    }
}

impl Module {
    /// Variables, aliases, ifuncs and functions.
    pub fn globals(self) -> impl Iterator<Item = Value> {
        type Next = unsafe extern "C" fn(LLVMValueRef) -> LLVMValueRef;
        use inkwell::llvm_sys::prelude::LLVMValueRef;
        // SAFETY: the module is live, and each `next` gets a live global of its own kind.
        unsafe {
            let lists: [(LLVMValueRef, Next); 4] = [
                (LLVMGetFirstGlobal(self.0), LLVMGetNextGlobal),
                (LLVMGetFirstGlobalAlias(self.0), LLVMGetNextGlobalAlias),
                (LLVMGetFirstGlobalIFunc(self.0), LLVMGetNextGlobalIFunc),
                (LLVMGetFirstFunction(self.0), LLVMGetNextFunction),
            ];
            lists.into_iter().flat_map(|(first, next)| {
                std::iter::successors(Value::new(first), move |global| Value::new(next(global.0)))
            })
        }
    }

    /// A constant integer, or constant bools, as `ty`: extended lane by lane, or packed into its bits. `None` if they do not fold.
    pub fn widen_constant(self, bools: Value, ty: Type, signed: bool) -> Option<Value> {
        assert!(
            bools.is_constant() && [bools.ty(), ty].iter().all(|ty| ty.scalar().integer_width().is_some())
        );
        // SAFETY: all are live, and of the types that the bridge expects.
        Value::new(unsafe { bridge::gpuWidenConstant(self, bools, ty, signed) })
    }

    /// What a load of `ty` would read at this offset in a constant. `None` if that does not fold.
    pub fn read_constant(self, constant: Value, ty: Type, offset: u64) -> Option<Value> {
        assert!(constant.is_constant());
        // SAFETY: all are live, and it is a constant.
        Value::new(unsafe { bridge::gpuReadConstant(self, constant, ty, offset) })
    }
}
