//! Where an access goes, and how its indices are computed.

use crate::analysis::memory::linear::Linear;
use crate::analysis::memory::place::{Interior, Place, Step, field_span};
use crate::dialects::language::Language;
use crate::dialects::vulkan;
use crate::ir::{Builder, Function, Inst, Interval, Module, Opcode, Type, Value};

/// Where an access chain starts.
#[derive(Clone, Copy)]
pub enum Root {
    Variable(Value),
    /// The first step of the chain is the index of a `getpointer` call. The `original` call serves if it has that index.
    Resource {
        getter: Function,
        handle: Value,
        original: Option<Inst>,
    },
}

/// A place in one object.
#[derive(Clone)]
pub struct Location {
    pub root: Root,
    /// The type of the whole variable or resource.
    pub declared: Type,
    pub place: Place,
    /// Whether this is where a member has moved to, and so moves no further.
    pub has_moved: bool,
}

impl Location {
    pub fn in_variable(module: Module, variable: Value, declared: Type, offset: Linear) -> Self {
        let place = Place::new(module, declared, offset);
        Self { root: Root::Variable(variable), declared, place, has_moved: false }
    }

    /// `offset` counts from the member that `getpointer` gives for `index`.
    pub fn in_resource(
        module: Module,
        language: Language,
        root: Root,
        declared: Type,
        index: Value,
        offset: Linear,
    ) -> Self {
        let whole = Place::new(module, declared, Linear::default());
        let place = match Interior::of(module, declared) {
            Interior::Elements { element, stride, .. } => {
                let index = Linear::of(index, Interval::ALL);
                let (elements, rest) = offset.divide(stride);
                // In HLSL, terms with smaller steps index something inside the element, and so stay there.
                if elements.terms.is_empty() && !rest.terms.is_empty() && language == Language::Hlsl {
                    whole.enter(Step::Element(index), element, stride, offset)
                } else {
                    whole.at(index.times(stride).plus(&offset))
                }
            }
            _ => {
                let field = index.as_integer().filter(|_| declared.is_struct()).unwrap_or(0);
                let (start, end) = field_span(module, declared, field);
                let member = declared.member(field).expect("the member exists");
                whole.enter(Step::Field(field), member, end - start, offset)
            }
        };
        Self { root, declared, place, has_moved: false }
    }

    pub fn with(&self, place: Place) -> Self {
        Self { place, ..*self }
    }

    pub fn shifted(&self, by: i64) -> Self {
        self.with(self.place.shifted(by))
    }

    pub fn is_texel(&self) -> bool {
        matches!(self.root, Root::Resource { handle, .. } if vulkan::channel_type(handle.ty()).is_some())
    }
}

/// Computes an offset or an index in 32 bits, which every device has and no shader's object outgrows.
pub fn evaluate(build: Builder, linear: &Linear) -> Value {
    let ty = build.module().int_type(32);
    let terms = linear.terms.iter().map(|term| {
        // clang widens each index to 64 bits, and for that alone the shader would need `shaderInt64`.
        let (narrow, signed) = match term.value.opcode() {
            Some(Opcode::ZExt) => (term.value.first_operand(), false),
            Some(Opcode::SExt) => (term.value.first_operand(), true),
            _ => (term.value, true),
        };
        let mut value = build.resize(narrow, ty, signed);
        if term.shift > 0 {
            let shift = if signed { Opcode::AShr } else { Opcode::LShr };
            value = build.binary(shift, value, ty.constant(term.shift.into()));
        }
        if term.scale == 1 { value } else { build.binary(Opcode::Mul, value, ty.constant(term.scale as u64)) }
    });
    let constant = (linear.constant != 0).then(|| ty.constant(linear.constant as u64));
    terms.chain(constant).reduce(|a, b| build.binary(Opcode::Add, a, b)).unwrap_or_else(|| ty.zero())
}

/// The quotient and the remainder of an `i32` that is not negative.
pub fn divide(build: Builder, value: Value, divisor: i64) -> (Value, Value) {
    let constant = |number: i64| value.ty().constant(number as u64);
    if divisor.count_ones() == 1 {
        let quotient = build.binary(Opcode::LShr, value, constant(divisor.trailing_zeros().into()));
        return (quotient, build.binary(Opcode::And, value, constant(divisor - 1)));
    }
    [Opcode::UDiv, Opcode::URem].map(|opcode| build.binary(opcode, value, constant(divisor))).into()
}

/// An index that is known to be one of `count`, as one term with that range.
pub fn within(build: Builder, index: &Linear, count: u64) -> Linear {
    Linear::of(evaluate(build, index), Interval::below(count))
}
