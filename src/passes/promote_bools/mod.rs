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
//! | [`inventory`] | finds the types, globals and functions that hold a bool, and refuses what cannot be done |
//! | [`types`] | gives each type its promoted forms |
//! | [`plan`] | reads from the old types what each instruction makes and wants |
//! | [`layout`] | for `vectors=widen`, checks that no byte offset or size goes wrong |
//! | [`apply`] | changes the types, with [`constants`] and [`convert`] for the operands |

mod apply;
mod constants;
mod convert;
mod inventory;
mod layout;
mod plan;
mod types;

use crate::dialects::signatures::KeptSignatures;
use crate::ir::{Remark, Result, Session};
use inventory::Inventory;

pub struct Options<'a> {
    /// Whether each lane of a vector gets a byte in memory, and not a bit.
    pub widens_vectors: bool,
    pub signatures: KeptSignatures<'a>,
}

pub fn run(session: &Session, options: &Options) -> Result {
    let mut inventory = Inventory::new(session, options)?;
    if inventory.globals.is_empty() && inventory.functions.is_empty() {
        return Ok(());
    }
    inventory.types.build();
    let plans = inventory
        .functions
        .iter()
        .map(|&function| plan::function(&inventory, function))
        .collect::<Result<Vec<_>>>()?;
    let fixes = if options.widens_vectors { layout::check(session, &inventory)? } else { Vec::new() };
    log::debug!("{} globals and {} function bodies change", inventory.globals.len(), plans.len());
    for plan in &plans {
        session.remark(Remark::Passed, "Promoted", plan.function, || {
            format!("promoted {} values in {}", plan.made.len(), session.name_of(plan.function))
        });
    }
    apply::apply(session, &inventory, &plans, &fixes);
    Ok(())
}
