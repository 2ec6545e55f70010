//! OpenCL 1.2's `atomic_*` and `atom_*`, which order no other access.

use AtomicRMWBinOp::*;

use crate::dialects::opencl::Builtin;
use crate::ir::{AtomicRMWBinOp, Builder, Value};

/// The scope is narrowed when the object is known.
const SCOPE: &str = "device";

pub fn lower(build: Builder, builtin: &Builtin) -> Option<Value> {
    let name = builtin.name.strip_prefix("atomic_").or(builtin.name.strip_prefix("atom_"))?;
    let ty = builtin.call.ty();
    let arguments: Vec<Value> = builtin.call.arguments().collect();
    let (&pointer, values) = arguments.split_first().filter(|(first, _)| first.ty().is_pointer())?;
    let is_number = ty.integer_width().is_some() || (ty.is_float() && name == "xchg");
    if !is_number || values.iter().any(|value| value.ty() != ty) {
        return None;
    }
    let by_sign = |signed, unsigned| if builtin.is_unsigned(0) { unsigned } else { signed };
    let (operation, value) = match (name, values) {
        ("cmpxchg", &[expected, value]) => {
            return Some(build.compare_exchange(pointer, expected, value, SCOPE));
        }
        ("inc", []) => (Add, ty.constant(1)),
        ("dec", []) => (Sub, ty.constant(1)),
        ("add", &[value]) => (Add, value),
        ("sub", &[value]) => (Sub, value),
        ("xchg", &[value]) => (Xchg, value),
        ("and", &[value]) => (And, value),
        ("or", &[value]) => (Or, value),
        ("xor", &[value]) => (Xor, value),
        ("min", &[value]) => (by_sign(Min, UMin), value),
        ("max", &[value]) => (by_sign(Max, UMax), value),
        _ => return None,
    };
    Some(build.atomic_update(operation, pointer, value, SCOPE))
}
