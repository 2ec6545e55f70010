//! `verify<gpu-structure>`: the declared constructs obey SPIR-V's rules and those of the form, and keep the
//! lanes of each convergent call together.

use crate::analysis::structure::StoredStructure;
use crate::dialects::structure::Form;
use crate::ir::{Function, Result, Session};

pub fn verify(session: &Session, function: Function, form: Form) -> Result {
    StoredStructure::read(session, function)?.validate(form)
}
