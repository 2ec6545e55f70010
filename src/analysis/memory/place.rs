//! Walks down a declared type, one level at a time, to the member that holds an offset.
//!
//! ```text
//! [8 x { i32, [4 x float] }]  at 20·i + 4·j + 4      element i, since 20 is the stride
//!      { i32, [4 x float] }   at        4·j + 4      field 1, if j is known to be from 0 to 3
//!             [4 x float]     at        4·j          element j
//! ```
//!
//! A level is entered only where that is proved. The optimizer folds `tile[y][x - 1]` into `64·y + 4·x - 4`,
//! so the terms alone do not say which row is meant. Otherwise [`Next`] says what must be settled at run time.

use super::linear::Linear;
use crate::dialects::vulkan;
use crate::ir::{Interval, Module, Type};

/// Stands for the size of an array of unknown length.
const UNBOUNDED: i64 = 1 << 60;

#[derive(Clone)]
pub enum Step {
    Field(u64),
    Element(Linear),
}

/// How far a walk has come. The access starts inside [`Self::ty`], or in the padding after it.
#[derive(Clone)]
pub struct Place {
    pub steps: Vec<Step>,
    pub ty: Type,
    /// From the start of `ty`.
    pub offset: Linear,
    /// The size of `ty` together with the padding after it.
    extent: i64,
    /// Whether a run-time offset may lead into padding. Only the pieces of a copy do that.
    pub may_hit_padding: bool,
}

pub enum Interior {
    Scalar,
    Padding,
    Fields,
    /// A count of 0 is unknown.
    Elements {
        element: Type,
        stride: i64,
        count: u64,
    },
}

pub enum Next {
    /// The access lies within this scalar, or is this whole vector.
    Arrived,
    /// The access touches only padding, or nothing of the object.
    Nowhere,
    /// The access may reach past the member that it starts in, so it must be split.
    Straddles,
    Enter(Place),
    /// Finding the element takes a division by this stride.
    Divide(i64),
    /// The access may be in any of these fields.
    Choose(Vec<u64>),
    /// The access may be in the padding that starts here.
    Guard(i64),
}

impl Interior {
    pub fn of(module: Module, ty: Type) -> Self {
        let elements = |element, cell, count| {
            let stride = module.size_of(cell).map_or(0, |size| size.allocated as i64);
            if stride == 0 { Self::Padding } else { Self::Elements { element, stride, count } }
        };
        let has_addressable_lanes =
            || ty.is_vector() && ty.scalar().bits().is_some_and(|bits| bits >= 8 && bits.is_power_of_two());
        match (vulkan::padded_array(ty), ty.member(0)) {
            (Some(array), _) => elements(array.element, array.row, array.count),
            _ if ty.is_struct() => Self::Fields,
            (_, Some(element)) if ty.is_array() || has_addressable_lanes() => {
                elements(element, element, ty.member_count())
            }
            _ if vulkan::is_padding(ty) => Self::Padding,
            _ => Self::Scalar,
        }
    }
}

/// The bytes that a value of the type covers.
pub fn stored_size(module: Module, ty: Type) -> i64 {
    if ty.is_array() && ty.member_count() == 0 {
        return UNBOUNDED;
    }
    module.size_of(ty).map_or(0, |size| size.stored.min(UNBOUNDED as u64) as i64)
}

/// Where a field starts, and where the next one does.
pub fn field_span(module: Module, ty: Type, field: u64) -> (i64, i64) {
    let start = |field| module.member_offset(ty, field).map(|start| start as i64);
    (start(field).expect("the field exists"), start(field + 1).unwrap_or_else(|| stored_size(module, ty)))
}

impl Place {
    pub fn new(module: Module, ty: Type, offset: Linear) -> Self {
        Self { steps: Vec::new(), ty, offset, extent: stored_size(module, ty), may_hit_padding: false }
    }

    pub fn at(&self, offset: Linear) -> Self {
        Self { offset, ..self.clone() }
    }

    pub fn shifted(&self, by: i64) -> Self {
        self.at(self.offset.shifted(by))
    }

    /// The same place, once a [`Next::Guard`] has ruled out the padding.
    pub fn before_padding(&self, start: i64) -> Self {
        Self { extent: start, ..self.clone() }
    }

    /// Goes into a member that spans `extent` bytes, and is known to hold `offset`.
    pub fn enter(&self, step: Step, ty: Type, extent: i64, offset: Linear) -> Self {
        let only = offset.within(0..extent).filter(|range| range.least == range.most);
        let steps = self.steps.iter().cloned().chain([step]).collect();
        Self { steps, ty, offset: only.map_or(offset, |only| only.least.into()), extent, ..*self }
    }

    pub fn enter_field(&self, module: Module, field: u64) -> Self {
        let (start, end) = field_span(module, self.ty, field);
        let ty = self.ty.member(field).expect("the field exists");
        self.enter(Step::Field(field), ty, end - start, self.offset.shifted(-start))
    }

    /// This place, and each member in turn that is sure to hold its first byte.
    pub fn descent(self, module: Module) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), move |place| match place.next(module, 1) {
            Next::Enter(inner) => Some(inner),
            _ => None,
        })
    }

    /// The next move for an access of `size` bytes.
    pub fn next(&self, module: Module, size: i64) -> Next {
        let stored = stored_size(module, self.ty);
        let shape = Interior::of(module, self.ty);
        let starts = match self.offset.within(0..stored) {
            _ if matches!(shape, Interior::Padding) => return Next::Nowhere,
            // The index of a resource's element is unsigned, and past its end the driver answers.
            _ if stored == UNBOUNDED => Interval::below(1),
            Some(starts) => starts,
            None => return Next::Nowhere,
        };
        if self.may_hit_padding && self.offset.within(stored..self.extent).is_some() {
            return Next::Guard(stored);
        }
        match shape {
            _ if starts.most + size > stored => Next::Straddles,
            Interior::Fields => self.next_field(module, starts, size),
            Interior::Elements { .. } if self.ty.is_vector() && size == stored => Next::Arrived,
            Interior::Elements { element, stride, .. } => self.next_element(element, stride, size),
            _ => Next::Arrived,
        }
    }

    fn next_field(&self, module: Module, starts: Interval, size: i64) -> Next {
        let field_at = |offset| module.member_at(self.ty, offset as u64).expect("the offset is inside");
        let counts_padding = self.may_hit_padding || starts.least == starts.most;
        let mut candidates = Vec::new();
        for field in field_at(starts.least)..=field_at(starts.most) {
            let (start, end) = field_span(module, self.ty, field);
            let ty = self.ty.member(field).expect("the field exists");
            let data = if vulkan::is_padding(ty) { 0 } else { stored_size(module, ty) };
            match self.offset.within(start..if counts_padding { end } else { end.min(start + data) }) {
                Some(starts) if starts.most + size > end => return Next::Straddles,
                Some(_) => candidates.push(field),
                None => {}
            }
        }
        match candidates[..] {
            [] => Next::Nowhere,
            [field] => Next::Enter(self.enter_field(module, field)),
            _ => Next::Choose(candidates),
        }
    }

    fn next_element(&self, element: Type, stride: i64, size: i64) -> Next {
        let (index, rest) = self.offset.divide(stride);
        let range = rest.range();
        let carry = range.least.div_euclid(stride);
        if range.most.div_euclid(stride) != carry || range.least == i64::MIN || range.most == i64::MAX {
            return Next::Divide(stride);
        }
        if range.most.rem_euclid(stride) + size > stride {
            return Next::Straddles;
        }
        Next::Enter(self.enter(
            Step::Element(index.shifted(carry)),
            element,
            stride,
            rest.shifted(-carry * stride),
        ))
    }
}
