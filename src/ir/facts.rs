//! What LLVM can prove about values and instructions.

use super::{Inst, Interval, Module, Session, Value, bridge};

impl Interval {
    pub const ALL: Self = Self { least: i64::MIN, most: i64::MAX };

    /// The indices of `count` elements.
    pub fn below(count: u64) -> Self {
        Self { least: 0, most: count as i64 - 1 }
    }
}

impl Session {
    /// The signed values that an integer can have where `at` runs. Ask before editing.
    pub fn range_at(&self, value: Value, at: Inst) -> Interval {
        if value.ty().integer_width().is_none_or(|bits| bits > 64) {
            return Interval::ALL;
        }
        // SAFETY: the manager, the instruction and the integer are live, and the integer fits.
        unsafe { bridge::gpuRangeAt(self.analyses, value.0, at.raw()) }
    }
}

impl Module {
    /// How many of an integer's lowest bits are sure to be zero.
    pub fn trailing_zeros(self, value: Value) -> u32 {
        assert!(value.ty().integer_width().is_some());
        // SAFETY: both are live, and it is an integer.
        unsafe { bridge::gpuTrailingZeros(self.0, value.0) }
    }
}

impl Inst {
    /// Whether it is `nsw` arithmetic, or an `or disjoint`.
    pub fn never_wraps(self) -> bool {
        bridge::gpuNeverWraps(self)
    }

    /// Whether it could go if nothing used it.
    pub fn is_removable(self) -> bool {
        bridge::gpuIsRemovable(self)
    }

    pub fn may_write(self) -> bool {
        bridge::gpuMayWrite(self)
    }

    /// A value that exists already and is equal to this one.
    pub fn simplified(self) -> Option<Value> {
        assert!(self.is_placed());
        // SAFETY: the instruction is live and in a function.
        Value::new(unsafe { bridge::gpuSimplify(self.raw()) }).filter(|&simpler| simpler != self.value())
    }
}
