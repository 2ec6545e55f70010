//! `gpu-promote-bools`: no `i1` in memory, signatures, phis or aggregates.
//!
//! ```text
//! ./gpu-opt -passes=gpu-promote-bools -S examples/flags.ll
//! ```
//!
//! Types change in place, so nothing is cloned and no property can be lost. Each value is *made* in
//! one form and each use *wants* one; where they differ, a conversion goes between.
//!
//! | Phase | Does |
//! |---|---|
//! | [`survey`] | finds the types, globals and functions that hold a bool, and refuses what cannot be done |
//! | [`types`] | gives each type its promoted forms |
//! | [`plan`] | reads from the old types what each instruction makes and wants |
//! | [`layout`] | for `vectors=widen`, checks that no byte offset or size goes wrong |
//! | [`apply`] | changes the types, with [`constants`] and [`convert`] for the operands |

mod apply;
mod constants;
mod convert;
mod layout;
mod plan;
mod survey;
mod types;
mod verify;

pub use verify::verify;

use crate::ir::{Function, Remark, Result, Session};
use crate::target::signatures;
use survey::Survey;

pub struct Options<'a> {
    /// Whether each lane of a vector gets a byte in memory, and not a bit.
    pub widens_vectors: bool,
    /// Functions whose names start so keep their signatures.
    pub keep: Vec<&'a str>,
}

impl Options<'_> {
    fn keeps(&self, function: Function) -> bool {
        self.keep.iter().any(|prefix| function.name_starts_with(prefix)) || signatures::is_fixed(function)
    }
}

pub fn run(session: &Session, options: &Options) -> Result {
    let mut survey = Survey::new(session, options)?;
    if survey.globals.is_empty() && survey.functions.is_empty() {
        return Ok(());
    }
    survey.types.build();
    let plans = survey
        .functions
        .iter()
        .map(|&function| plan::function(&survey, function))
        .collect::<Result<Vec<_>>>()?;
    let fixes = if options.widens_vectors { layout::check(session, &survey)? } else { Vec::new() };
    log::debug!("{} globals and {} function bodies change", survey.globals.len(), plans.len());
    for plan in &plans {
        session.remark(Remark::Passed, "Promoted", plan.function, || {
            format!("promoted {} values in {}", plan.made.len(), session.name_of(plan.function))
        });
    }
    apply::apply(session, &survey, &plans, &fixes);
    Ok(())
}
