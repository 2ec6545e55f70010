//! Reads a call of one of OpenCL C's builtins.

use crate::ir::{Inst, Type};

/// A call of a function that has no body here and is no intrinsic.
pub struct Builtin {
    pub call: Inst,
    /// Without mangling, as in `vload4`.
    pub name: String,
}

/// How a conversion rounds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Rounding {
    ToNearestEven,
    TowardZero,
    Up,
    Down,
}

impl Builtin {
    pub fn of(call: Inst) -> Option<Self> {
        let callee =
            call.callee().filter(|callee| !callee.is_defined() && !callee.name_starts_with("llvm."))?;
        Some(Self { call, name: callee.demangled_name().unwrap_or_else(|| callee.name()) })
    }

    /// Whether the mangled name says that a parameter is unsigned, or points to what is.
    pub fn is_unsigned(&self, parameter: usize) -> bool {
        let parameters = self.call.callee().expect("it names a function").demangled_parameters();
        parameters.split(", ").nth(parameter).is_some_and(|ty| ty.contains("unsigned"))
    }

    /// Whether the call has an argument for each test, and no more, and each has a type that passes.
    pub fn takes(&self, tests: &[fn(Type) -> bool]) -> bool {
        self.call.argument_count() == tests.len()
            && self.call.arguments().zip(tests).all(|(it, test)| test(it.ty()))
    }
}

pub fn has_no_body(call: Inst) -> bool {
    call.callee().is_some_and(|callee| !callee.is_defined())
}

pub fn is_integer(ty: Type) -> bool {
    ty.integer_width().is_some()
}

/// A half, or a vector of them.
pub fn is_half(ty: Type) -> bool {
    ty.float_width() == Some(16) && !ty.scalar().is_bfloat()
}

/// A scalar or a vector, of integers or of floats.
pub fn is_numeric(ty: Type) -> bool {
    ty.scalar().bits().is_some()
}

/// Takes a suffix such as `_rtz` off a name.
pub fn split_rounding(name: &str) -> (&str, Option<Rounding>) {
    use Rounding::*;
    let suffixes = [("_rte", ToNearestEven), ("_rtz", TowardZero), ("_rtp", Up), ("_rtn", Down)];
    let split = suffixes
        .into_iter()
        .find_map(|(suffix, rounding)| Some((name.strip_suffix(suffix)?, Some(rounding))));
    split.unwrap_or((name, None))
}

/// One of `vloadN`, `vstoreN` and their forms for halves.
#[derive(PartialEq, Debug)]
pub struct VectorAccess {
    pub is_store: bool,
    /// Whether memory holds halves, which the call converts.
    pub converts: bool,
    pub lanes: u32,
    /// How many numbers one step of the offset skips.
    pub stride: u32,
    pub rounding: Rounding,
}

impl VectorAccess {
    pub fn named(name: &str) -> Option<Self> {
        let (name, rounding) = split_rounding(name);
        let form = name.strip_prefix("vload").or(name.strip_prefix("vstore"))?;
        let count = form.strip_prefix("a_half").or(form.strip_prefix("_half"));
        let lanes = match count {
            Some("") => 1,
            _ => count.unwrap_or(form).parse().ok().filter(|lanes| matches!(lanes, 2 | 3 | 4 | 8 | 16))?,
        };
        Some(Self {
            is_store: name.starts_with("vstore"),
            converts: count.is_some(),
            lanes,
            stride: if form == "a_half3" { 4 } else { lanes },
            rounding: rounding.unwrap_or(Rounding::ToNearestEven),
        })
    }

    /// The access that a call makes, if its signature is OpenCL's.
    pub fn of(builtin: &Builtin) -> Option<Self> {
        let access = Self::named(&builtin.name)?;
        let parameters: &[fn(Type) -> bool] = &[is_numeric, is_integer, Type::is_pointer];
        if !builtin.takes(&parameters[usize::from(!access.is_store)..]) {
            return None;
        }
        let value = access.value_type(builtin.call);
        let has_numbers = if access.converts { value.scalar().is_float() } else { is_numeric(value) };
        (has_numbers && value.lanes() == u64::from(access.lanes)).then_some(access)
    }

    /// The type that is loaded or stored, as it is in registers.
    pub fn value_type(&self, call: Inst) -> Type {
        if self.is_store { call.operand(0).ty() } else { call.ty() }
    }

    /// Which argument is the offset. The pointer follows it.
    pub fn offset_argument(&self) -> usize {
        self.is_store.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_aligned_access_of_three_halves_skips_a_fourth() {
        let shape =
            |name| VectorAccess::named(name).map(|it| (it.is_store, it.converts, it.lanes, it.stride));
        assert_eq!(shape("vloada_half3"), Some((false, true, 3, 4)));
        assert_eq!(shape("vstore_half3_rtz"), Some((true, true, 3, 3)));
        assert_eq!(shape("vload3"), Some((false, false, 3, 3)));
        assert_eq!(shape("vstorea_half"), Some((true, true, 1, 1)));
        assert_eq!(["vload", "vload5", "vstore_halfway"].map(shape), [None; 3]);
    }
}
