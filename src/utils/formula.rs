//! Lets an expansion be written as a formula: each operator builds one instruction.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

use crate::ir::{Builder, FloatPredicate, IntPredicate, Opcode, Type, Value};

/// An integer, a floating-point number or a vector of either. `>>` shifts zeros in.
#[derive(Clone, Copy)]
pub struct Number<'e> {
    pub build: Builder<'e>,
    pub value: Value,
}

/// The other side of an operator: a number, or a constant that takes its type from this side.
pub trait Operand {
    fn of_type(self, ty: Type) -> Value;
}

impl Operand for Number<'_> {
    fn of_type(self, _: Type) -> Value {
        self.value
    }
}

impl Operand for Value {
    fn of_type(self, _: Type) -> Value {
        self
    }
}

impl Operand for u32 {
    fn of_type(self, ty: Type) -> Value {
        ty.splat(self.into())
    }
}

impl Operand for f64 {
    fn of_type(self, ty: Type) -> Value {
        ty.splat_float(self)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident $integer:ident $float:ident),*) => {$(
        impl<Other: Operand> $name<Other> for Number<'_> {
            type Output = Self;

            fn $method(self, other: Other) -> Self {
                self.apply(if self.ty().scalar().is_float() { Opcode::$float } else { Opcode::$integer }, other)
            }
        }
    )*};
}

operators!(Add add Add FAdd, Sub sub Sub FSub, Mul mul Mul FMul, Shl shl Shl Shl, Shr shr LShr LShr);
operators!(BitAnd bitand And And, BitOr bitor Or Or, BitXor bitxor Xor Xor);

impl Not for Number<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ self.ones()
    }
}

impl Number<'_> {
    pub fn ty(self) -> Type {
        self.value.ty()
    }

    /// The bits of each lane.
    pub fn width(self) -> u32 {
        self.ty().scalar().bits().expect("it is a number")
    }

    pub fn with(self, value: Value) -> Self {
        Self { value, ..self }
    }

    pub fn constant(self, number: u32) -> Self {
        self.with(self.ty().splat(number.into()))
    }

    pub fn float(self, number: f64) -> Self {
        self.with(self.ty().splat_float(number))
    }

    pub fn ones(self) -> Self {
        self.with(self.ty().all_ones())
    }

    pub fn apply(self, opcode: Opcode, other: impl Operand) -> Self {
        self.with(self.build.binary(opcode, self.value, other.of_type(self.ty())))
    }

    /// All ones where it is negative, and zero elsewhere.
    pub fn sign_mask(self) -> Self {
        self.apply(Opcode::AShr, self.width() - 1)
    }

    pub fn is(self, predicate: IntPredicate, other: impl Operand) -> Self {
        self.with(self.build.compare(predicate, self.value, other.of_type(self.ty()), c""))
    }

    pub fn compare(self, predicate: FloatPredicate, other: impl Operand) -> Self {
        self.with(self.build.compare_floats(predicate, self.value, other.of_type(self.ty())))
    }

    /// This integer where the predicate holds, and else the other. With `ULT`, that is the lesser.
    pub fn pick(self, predicate: IntPredicate, other: impl Operand) -> Self {
        let other = self.with(other.of_type(self.ty()));
        self.is(predicate, other).select(self, other)
    }

    /// The same bits as integers.
    pub fn to_bits(self) -> Self {
        self.cast(Opcode::BitCast, self.ty().with_scalar(self.ty().integer(self.width())))
    }

    pub fn magnitude(self) -> Self {
        self.call("llvm.fabs")
    }

    pub fn with_sign_of(self, other: Self) -> Self {
        let top = self.to_bits().constant(1) << (self.width() - 1);
        ((self.to_bits() & !top) | (other.to_bits() & top)).cast(Opcode::BitCast, self.ty())
    }

    /// How many bits a floating-point number's fraction has, and the bias of its exponent.
    pub fn float_format(self) -> (u32, u32) {
        match self.width() {
            16 if self.ty().scalar().is_bfloat() => (7, 127),
            16 => (10, 15),
            32 => (23, 127),
            _ => (52, 1023),
        }
    }

    /// Picks `yes` where this bool is true.
    pub fn select(self, yes: Self, no: Self) -> Self {
        self.with(self.build.select(self.value, yes.value, no.value, c""))
    }

    /// Truncates or extends each lane.
    pub fn resize(self, width: u32, signed: bool) -> Self {
        self.with(self.build.resize(self.value, self.ty().with_scalar(self.ty().integer(width)), signed))
    }

    pub fn cast(self, opcode: Opcode, ty: Type) -> Self {
        self.with(self.build.cast(opcode, self.value, ty))
    }

    pub fn call(self, intrinsic: &str) -> Self {
        self.with(self.build.intrinsic(intrinsic, &[self.value]))
    }

    pub fn lanes(self) -> impl Iterator<Item = Self> {
        self.build.lanes(self.value).into_iter().map(move |lane| self.with(lane))
    }
}
