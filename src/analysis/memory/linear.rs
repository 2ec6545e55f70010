//! Offsets and indices of the form `constant + scale₁ × value₁ + scale₂ × value₂ + …`.

use std::ops::Range;

use num_integer::Integer;
use smallvec::{SmallVec, smallvec};

use crate::ir::{Interval, Module, Opcode, Value};

/// How many additions and multiplications are undone to find the steps of a byte offset.
const MAX_UNDONE: usize = 16;

/// `scale × (value >> shift)`, where the value is signed and the shift drops only zeros.
#[derive(Clone, Copy)]
pub struct Term {
    pub value: Value,
    pub shift: u32,
    pub scale: i64,
    /// Holds `value >> shift`.
    pub range: Interval,
}

#[derive(Clone, Default)]
pub struct Linear {
    pub constant: i64,
    pub terms: SmallVec<[Term; 2]>,
}

impl From<i64> for Linear {
    fn from(constant: i64) -> Self {
        Self { constant, terms: SmallVec::new() }
    }
}

impl Linear {
    pub fn of(value: Value, range: Interval) -> Self {
        match value.as_signed() {
            Some(constant) => constant.into(),
            None => Self { constant: 0, terms: smallvec![Term { value, shift: 0, scale: 1, range }] },
        }
    }

    /// A count of bytes, with the arithmetic that made it undone: `12 * i + 4` steps by 12, not by 1.
    pub fn of_bytes(module: Module, bytes: Value) -> Self {
        let mut sum = Self::default();
        let mut work = vec![(bytes, 1i64)];
        let mut budget = MAX_UNDONE;
        while let Some((value, scale)) = work.pop() {
            let exact = value.as_inst().filter(|inst| inst.never_wraps() || inst.opcode() == Opcode::SExt);
            let factor = || exact?.operand(1).as_signed().filter(|factor| factor.unsigned_abs() < 1 << 31);
            let scaled = |by: i64| Some((exact?.operand(0), scale.checked_mul(by)?));
            let parts = exact.filter(|_| budget > 0).and_then(|inst| match inst.opcode() {
                Opcode::SExt => Some(vec![scaled(1)?]),
                Opcode::Add | Opcode::Or => Some(vec![(inst.operand(1), scale), scaled(1)?]),
                Opcode::Mul => Some(vec![scaled(factor()?)?]),
                Opcode::Shl => Some(vec![scaled(1 << factor().filter(|bits| (0..31).contains(bits))?)?]),
                _ => None,
            });
            match parts {
                Some(parts) => {
                    budget -= 1;
                    work.extend(parts);
                }
                None => sum = sum.plus(&Self::without_low_zeros(module, value).times(scale)),
            }
        }
        sum
    }

    fn without_low_zeros(module: Module, value: Value) -> Self {
        let mut linear = Self::of(value, Interval::ALL);
        if let Some(term) = linear.terms.first_mut() {
            let width = value.ty().integer_width().expect("offsets are integers");
            term.shift = module.trailing_zeros(value).min(width - 1).min(16);
            term.scale = 1 << term.shift;
        }
        linear
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn plus(&self, other: &Self) -> Self {
        let mut sum = self.shifted(other.constant);
        for &term in &other.terms {
            match sum.terms.iter_mut().find(|own| (own.value, own.shift) == (term.value, term.shift)) {
                Some(own) => own.scale = own.scale.wrapping_add(term.scale),
                None => sum.terms.push(term),
            }
        }
        sum.terms.retain(|term| term.scale != 0);
        sum
    }

    pub fn shifted(&self, by: i64) -> Self {
        Self { constant: self.constant.wrapping_add(by), terms: self.terms.clone() }
    }

    pub fn times(&self, factor: i64) -> Self {
        let scaled = self.terms.iter().map(|&term| Term { scale: term.scale.wrapping_mul(factor), ..term });
        Self {
            constant: self.constant.wrapping_mul(factor),
            terms: scaled.filter(|term| term.scale != 0).collect(),
        }
    }

    /// Splits it into `divisor × quotient + rest`. The quotient takes the terms that step by whole
    /// divisors, and leaves a constant from 0 to below the divisor.
    pub fn divide(&self, divisor: i64) -> (Self, Self) {
        let (whole, terms): (SmallVec<[Term; 2]>, _) =
            self.terms.iter().copied().partition(|term| term.scale % divisor == 0);
        let whole = whole.into_iter().map(|term| Term { scale: term.scale / divisor, ..term }).collect();
        (
            Self { constant: self.constant.div_euclid(divisor), terms: whole },
            Self { constant: self.constant.rem_euclid(divisor), terms },
        )
    }

    /// The greatest common divisor of the differences between the values of the sum; 0 for a constant.
    pub fn step(&self) -> i64 {
        gcd(self.terms.iter().map(|term| term.scale))
    }

    pub fn range(&self) -> Interval {
        let mut least = i128::from(self.constant);
        let mut most = i128::from(self.constant);
        for term in &self.terms {
            let [a, b] =
                [term.range.least, term.range.most].map(|end| i128::from(end) * i128::from(term.scale));
            (least, most) = (least.saturating_add(a.min(b)), most.saturating_add(a.max(b)));
        }
        let narrow = |end: i128| end.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Interval { least: narrow(least), most: narrow(most) }
    }

    /// The least and the greatest value that it may have among these.
    pub fn within(&self, window: Range<i64>) -> Option<Interval> {
        let range = self.range();
        let step = self.step().max(1);
        let low = range.least.max(window.start);
        let high = range.most.min(window.end - 1);
        if low > high {
            return None;
        }
        let phase = self.constant.rem_euclid(step);
        let least = low.checked_add((phase - low).rem_euclid(step))?;
        let most = high - (high - phase).rem_euclid(step);
        (least <= most).then_some(Interval { least, most })
    }
}

/// The greatest common divisor, which is 0 if all are.
pub fn gcd(numbers: impl IntoIterator<Item = i64>) -> i64 {
    numbers.into_iter().fold(0u64, |divisor, number| divisor.gcd(&number.unsigned_abs())).min(1 << 62) as i64
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `constant + scale × i`, for an `i` from 0 to below `count`.
    fn sum(constant: i64, scale: i64, count: u64) -> Linear {
        let term = Term { value: Value::PLACEHOLDER, shift: 0, scale, range: Interval::below(count) };
        Linear { constant, terms: smallvec![term] }
    }

    #[test]
    fn a_negative_constant_borrows_from_the_quotient() {
        let (quotient, rest) = sum(-4, 64, 8).divide(32);
        assert_eq!((quotient.constant, quotient.step(), rest.as_constant()), (-1, 2, Some(28)));
    }

    #[test]
    fn a_window_holds_only_the_values_that_the_steps_reach() {
        assert_eq!(sum(4, 12, 10).within(5..41), Some(Interval { least: 16, most: 40 }));
        assert_eq!(sum(4, 12, 10).within(5..16), None);
        assert_eq!(sum(4, -12, 10).range(), Interval { least: -104, most: 4 });
    }
}
