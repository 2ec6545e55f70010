//! `gpu-legalize-types`: only the integers, vectors and operations that LLVM's SPIR-V back end gets right.
//!
//! ```text
//! ./gpu-opt -passes=gpu-legalize-types -S examples/types.ll
//! ```
//!
//! | Phase | Does |
//! |---|---|
//! | [`support`] | finds what cannot be done, before any edit |
//! | [`variables`] | declares slots and globals with legal types of the same layout |
//! | [`aggregates`] | splits phis and selects of structs |
//! | [`operations`] | expands intrinsics and instructions that the back end lacks or gets wrong |
//! | [`vectors`] | splits vectors of other lengths into their lanes |
//! | [`integers`] | widens or splits integers of other widths |

mod aggregates;
mod formula;
mod integers;
mod limbs;
mod operations;
mod parts;
mod support;
mod variables;
mod vectors;

use crate::ir::{Cfg, Error, Inst, Opcode, Remark, Result, Session, Type};
use crate::target::vulkan;
use crate::utils::tidy::tidy;

/// Without `strict`, a function that cannot be legalized stays as it is, with a remark.
pub fn run(session: &Session, strict: bool) -> Result {
    let mut functions = Vec::new();
    for function in session.module().functions().filter(|function| function.is_defined()) {
        let cfg = Cfg::new(function);
        let problem = cfg.insts().find_map(|(_, inst)| Some((inst, support::problem(inst)?)));
        match problem {
            Some((inst, problem)) if strict => return Err(Error::at(inst, problem)),
            Some((inst, problem)) => session.remark(Remark::Missed, "Illegal", inst, || problem),
            None => functions.push((function, cfg.insts().filter(|&(_, inst)| needs_work(inst)).count())),
        }
    }

    let variables = variables::Plan::new(session.module());
    if let Some(error) = variables.refusal().filter(|_| strict) {
        return Err(error);
    }
    variables.apply(session);
    for (function, count) in functions.into_iter().filter(|&(_, count)| count > 0) {
        session.remark(Remark::Passed, "Legalized", function, || format!("rewrote {count} instructions"));
        let editor = session.edit(function);
        aggregates::split(&editor);
        operations::expand(&editor);
        vectors::split(&editor);
        integers::split(&editor);
        tidy(&editor);
        // Splitting makes operations of its own, such as a `zext` of a `trunc`.
        operations::expand(&editor);
    }
    Ok(())
}

fn needs_work(inst: Inst) -> bool {
    types_of(inst).any(is_illegal)
        || vectors::packs_bools(inst)
        || aggregates::is_merge(inst)
        || aggregates::is_deep_insert(inst)
        || operations::is_expanded(inst)
}

/// The types of its result and of its operands.
fn types_of(inst: Inst) -> impl Iterator<Item = Type> {
    std::iter::once(inst.ty()).chain(inst.operands().map(|operand| operand.ty()))
}

fn has_odd_width(ty: Type) -> bool {
    ty.scalar().integer_width().is_some_and(|bits| !vulkan::has_width(bits))
}

/// Of a scalar or a vector.
fn is_illegal(ty: Type) -> bool {
    has_odd_width(ty) || (ty.is_vector() && !vulkan::has_vector_length(ty.lanes()))
}

fn is_memory_access(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::Load | Opcode::Store)
}
