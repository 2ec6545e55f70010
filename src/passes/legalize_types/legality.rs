//! Which types are illegal, and which of those can be split.

use crate::dialects::types::{TypeRules, computed_types, is_narrow_access};
use crate::ir::{Inst, Type};
use crate::utils::aggregates;

/// Beyond these, the output would grow out of all proportion.
const MAX_BITS: u32 = 1024;
const MAX_LANES: u64 = 4096;

pub fn has_illegal_type(rules: TypeRules, inst: Inst) -> bool {
    computed_types(inst).any(|ty| rules.lacks(ty)) && !is_narrow_access(rules, inst)
}

pub fn holds_illegal(rules: TypeRules, ty: Type) -> bool {
    ty.is_aggregate() && ty.holds(|member| rules.lacks(member))
}

/// Whether a value of this type can be taken apart into a bounded number of legal values.
pub fn can_split(rules: TypeRules, ty: Type) -> bool {
    !ty.holds(|ty| {
        let is_number =
            ty.scalar().bits().is_some_and(|bits| bits <= MAX_BITS) && (1..=MAX_LANES).contains(&ty.lanes());
        (rules.lacks(ty) && !is_number) || (holds_illegal(rules, ty) && !aggregates::can_dissolve(ty))
    })
}
