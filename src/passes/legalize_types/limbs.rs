//! Arithmetic on an integer that is kept in limbs.

use crate::dialects::types::TypeRules;
use crate::ir::{Builder, IntPredicate, Opcode, Type, Value};
use crate::utils::bits::{self, Part};
use crate::utils::formula::Number;

/// The types of an integer's limbs. A legal integer is its own limb.
pub fn types(rules: TypeRules, ty: Type) -> Vec<Type> {
    match bits::width_of(ty) {
        _ if !rules.lacks_width(ty) => vec![ty],
        33..=64 if rules.has_width(64) => vec![ty.integer(64)],
        width => vec![ty.integer(32); width.div_ceil(32) as usize],
    }
}

#[derive(Clone)]
pub struct Limbs<'e> {
    rules: TypeRules,
    ty: Type,
    limbs: Vec<Number<'e>>,
}

impl<'e> Limbs<'e> {
    pub fn new(rules: TypeRules, build: Builder<'e>, ty: Type, values: &[Value]) -> Self {
        Self { rules, ty, limbs: values.iter().map(|&value| Number { build, value }).collect() }
    }

    /// The integer that these bits hold from `start` on.
    pub fn from_bits(rules: TypeRules, build: Builder<'e>, parts: &[Part], start: i64, ty: Type) -> Self {
        let limbs = types(rules, ty).into_iter().zip(0..).map(|(limb, index)| {
            let size = bits::width_of(limb);
            let width = bits::width_of(ty);
            bits::slice(build, parts, start + i64::from(index * size), size.min(width - index * size), limb)
        });
        Self::new(rules, build, ty, &limbs.collect::<Vec<_>>())
    }

    pub fn values(&self) -> Vec<Value> {
        self.limbs.iter().map(|limb| limb.value).collect()
    }

    pub fn bits(&self) -> Vec<Part> {
        let mut parts: Vec<Part> =
            self.limbs.iter().map(|limb| Part { value: limb.value, width: limb.width() }).collect();
        parts.last_mut().expect("there is a limb").width -= self.spare();
        parts
    }

    /// The integer's bits, and copies of its sign up to at least this width.
    pub fn extended_to(&self, width: u32) -> Vec<Part> {
        let top = self.top(true);
        let sign = top.resize(top.width().max(32), true).sign_mask();
        let more = (width - bits::width_of(self.ty)).div_ceil(sign.width());
        [self.bits(), vec![Part { value: sign.value, width: sign.width() }; more as usize]].concat()
    }

    /// The lowest limb, which for a narrow integer is all of it.
    pub fn only(&self, signed: bool) -> Number<'e> {
        if self.limbs.len() == 1 { self.top(signed) } else { self.limbs[0] }
    }

    /// How many bits of the top limb are unused.
    fn spare(&self) -> u32 {
        self.limbs[0].width() * self.limbs.len() as u32 - bits::width_of(self.ty)
    }

    fn top(&self, signed: bool) -> Number<'e> {
        let top = self.limbs[self.limbs.len() - 1];
        if signed && self.spare() > 0 { (top << self.spare()).apply(Opcode::AShr, self.spare()) } else { top }
    }

    /// Clears the unused bits.
    pub fn masked(mut self) -> Self {
        let top = self.top(false);
        let spare = self.spare();
        *self.limbs.last_mut().expect("there is a limb") =
            top.with(bits::keep_low(top.build, top.value, top.width() - spare));
        self
    }

    pub fn zip(&self, other: &Self, mut combine: impl FnMut(Number<'e>, Number<'e>) -> Number<'e>) -> Self {
        let limbs = self.limbs.iter().zip(&other.limbs).map(|(&a, &b)| combine(a, b)).collect();
        Self { limbs, ..*self }
    }

    /// Flips every bit, the unused ones too.
    pub fn not(&self) -> Self {
        self.zip(self, |limb, _| !limb)
    }

    pub fn add(&self, other: &Self, carry_in: bool) -> Self {
        let mut carry = self.limbs[0].constant(carry_in.into());
        let sum = self.zip(other, |a, b| {
            let partial = a + b;
            let sum = partial + carry;
            carry = (partial.is(IntPredicate::ULT, a) | sum.is(IntPredicate::ULT, partial))
                .resize(a.width(), false);
            sum
        });
        sum.masked()
    }

    pub fn subtract(&self, other: &Self) -> Self {
        if self.limbs.len() == 1 {
            self.zip(other, |a, b| a - b).masked()
        } else {
            self.add(&other.not(), true)
        }
    }

    pub fn multiply(&self, other: &Self) -> Self {
        if self.limbs.len() == 1 {
            return self.zip(other, |a, b| a * b).masked();
        }
        // Long multiplication. A product of two limbs, plus two more limbs, fits two limbs.
        let mut product = self.zip(self, |limb, _| limb.constant(0));
        for (row, &a) in self.limbs.iter().enumerate() {
            let mut carry = a.constant(0);
            for (limb, &b) in product.limbs[row..].iter_mut().zip(&other.limbs) {
                (*limb, carry) = multiply_add(self.rules, [a, b], [*limb, carry]);
            }
        }
        product.masked()
    }

    pub fn shift(&self, opcode: Opcode, by: &Self) -> Self {
        let amount = by.only(false);
        let width = bits::width_of(self.ty);
        if self.limbs.len() == 1 {
            let limbs = vec![self.only(opcode == Opcode::AShr).apply(opcode, amount)];
            return Self { limbs, ..*self }.masked();
        }
        if let Some(constant) = amount.value.as_integer() {
            return self.shift_by(opcode, constant.min(width.into()) as u32);
        }
        // One fixed shift for each bit of the amount.
        (0..).map(|bit| 1u32 << bit).take_while(|&step| step < width).fold(self.clone(), |before, step| {
            let is_set = (amount & step).is(IntPredicate::NE, 0);
            before.shift_by(opcode, step).zip(&before, |shifted, kept| is_set.select(shifted, kept))
        })
    }

    fn shift_by(&self, opcode: Opcode, by: u32) -> Self {
        let (parts, start) = match opcode {
            Opcode::Shl => (self.bits(), -i64::from(by)),
            Opcode::LShr => (self.bits(), by.into()),
            _ => (self.extended_to(bits::width_of(self.ty) + by), by.into()),
        };
        Self::from_bits(self.rules, self.limbs[0].build, &parts, start, self.ty)
    }

    /// The highest limbs that differ decide. Only the top one has a sign.
    pub fn compare(&self, predicate: IntPredicate, other: &Self) -> Number<'e> {
        let unsigned = bits::unsigned(predicate);
        let lower =
            self.limbs.iter().zip(&other.limbs).take(self.limbs.len() - 1).map(|(&a, &b)| (a, b, unsigned));
        let top = (self.top(unsigned != predicate), other.top(unsigned != predicate), predicate);
        let decide = |below: Option<Number<'e>>, (a, b, predicate): (Number<'e>, Number<'e>, _)| {
            let Some(below) = below else { return Some(a.is(predicate, b)) };
            Some(a.is(IntPredicate::EQ, b).select(below, a.is(predicate, b)))
        };
        lower.chain([top]).fold(None, decide).expect("there is a limb")
    }
}

/// The low and the high limb of `a * b + c + d`.
fn multiply_add<'e>(
    rules: TypeRules,
    [a, b]: [Number<'e>; 2],
    [c, d]: [Number<'e>; 2],
) -> (Number<'e>, Number<'e>) {
    if rules.has_width(64) {
        let wide = |limb: Number<'e>| limb.resize(64, false);
        let sum = wide(a) * wide(b) + wide(c) + wide(d);
        return (sum.resize(32, false), (sum >> 32).resize(32, false));
    }
    // The same sum again, on halves of limbs.
    let [(a0, a1), (b0, b1), (c0, c1), (d0, d1)] = [a, b, c, d].map(|limb| (limb & 0xffff, limb >> 16));
    let lowest = a0 * b0 + c0 + d0;
    let across = a1 * b0 + c1 + (lowest >> 16);
    let middle = a0 * b1 + d1 + (across & 0xffff);
    (a * b + c + d, a1 * b1 + (across >> 16) + (middle >> 16))
}
