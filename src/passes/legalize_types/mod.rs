//! `gpu-legalize-types`: only the integers, vectors and operations that the target has, and its back end gets right.
//!
//! ```text
//! ./gpu-opt -passes=gpu-legalize-types -S examples/types.ll
//! ```
//!
//! | Phase | Does |
//! |---|---|
//! | [`support`] | finds what cannot be done, before any edit |
//! | [`signatures`] | passes each illegal type as its parts |
//! | [`variables`] | declares slots and globals with legal types of the same layout |
//! | [`aggregates`] | takes structs and arrays apart |
//! | [`operations`] | expands intrinsics and instructions that the back end lacks or gets wrong |
//! | [`vectors`] | splits vectors of other lengths into their lanes |
//! | [`wide`] | expands what cannot be done limb by limb, such as a division |
//! | [`integers`] | widens or splits integers of other widths |

mod integers;
mod legality;
mod limbs;
mod operations;
mod parts;
mod signatures;
mod support;
mod variables;
mod vectors;
mod wide;

use super::Failures;
use crate::dialects::triple::Target;
use crate::dialects::types::{TypeRules, computed_types};
use crate::ir::{Cfg, Function, Inst, Remark, Result, Session, bail};
use crate::utils::aggregates;
use crate::utils::tidy::tidy;
use legality::{has_illegal_type, holds_illegal};
use signatures::Signatures;

pub fn run(session: &Session, mut rules: TypeRules, failures: Failures) -> Result {
    let module = session.module();
    let variables = variables::Redeclarations::new(module, rules);
    let has_work = |function: &Function| function.insts().any(|inst| needs_work(rules, inst));
    let open: Vec<Function> = module.functions().filter(has_work).collect();
    let signatures = Signatures::new(module, rules);
    if open.is_empty() && signatures.is_empty() && variables.is_empty() {
        return Ok(());
    }
    // 64 bits need a capability that not every device has, so a shader that does without them keeps doing so.
    let uses_64_bits =
        |inst: Inst| computed_types(inst).any(|ty| ty.holds(|ty| ty.integer_width() == Some(64)));
    if rules.target != Target::OpenCl
        && !signatures.share_wide_integers()
        && !module.functions().flat_map(Function::insts).any(uses_64_bits)
    {
        rules = rules.without_width(64);
    }

    let mut refused = rustc_hash::FxHashSet::default();
    for function in open {
        let cfg = Cfg::new(function);
        match cfg.reachable().find_map(|inst| Some((inst, support::problem(rules, &signatures, inst)?))) {
            Some((inst, problem)) if failures == Failures::Refuse => bail!(inst, "{problem}"),
            Some((inst, problem)) => {
                session.remark(Remark::Missed, "Illegal", inst, || problem);
                refused.insert(function);
            }
            None => {}
        }
    }
    let variables = variables::Redeclarations::new(module, rules);
    match variables.refusal() {
        Some(error) if failures == Failures::Refuse => return Err(error),
        Some(_) => session.note_incomplete(),
        None => {}
    }
    variables.apply(session);
    signatures.apply(session, rules);
    for function in module.functions().filter(|function| function.is_defined() && !refused.contains(function))
    {
        let count = Cfg::new(function).reachable().filter(|&inst| needs_work(rules, inst)).count();
        if count > 0 {
            session.remark(Remark::Passed, "Legalized", function, || format!("rewrote {count} instructions"));
            legalize(session, rules, function);
        }
        variables::retype_addresses(session, rules, function);
    }
    Ok(())
}

fn legalize(session: &Session, rules: TypeRules, function: Function) {
    let editor = session.edit(function);
    if function.insts().any(|inst| computed_types(inst).any(|ty| holds_illegal(rules, ty))) {
        aggregates::dissolve(&editor, |ty| holds_illegal(rules, ty));
    }
    aggregates::split(&editor, |_| rules.target == Target::Vulkan);
    operations::expand(&editor, rules);
    parts::split(&editor, vectors::Vectors(rules));
    if wide::expand(&editor, rules) {
        operations::expand(&editor, rules);
    }
    parts::split(&editor, integers::Integers(rules));
    tidy(&editor);
    // Splitting makes operations of its own, such as a `zext` of a `trunc`.
    operations::expand(&editor, rules);
}

fn needs_work(rules: TypeRules, inst: Inst) -> bool {
    has_illegal_type(rules, inst)
        || computed_types(inst).any(|ty| holds_illegal(rules, ty))
        || vectors::packs_bools(rules, inst)
        || (rules.target == Target::Vulkan
            && (aggregates::is_merge(inst) || aggregates::is_deep_insert(inst)))
        || operations::is_expanded(rules, inst)
}
