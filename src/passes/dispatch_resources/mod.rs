//! `gpu-dispatch-resources`: each use of a handle, an image or a sampler names one resource.
//!
//! ```text
//! ./gpu-opt -passes=gpu-dispatch-resources -S examples/choice.ll
//! ```
//!
//! A choice among resources becomes an `i32`, its *code*, which flows through the phis, selects and variables
//! that the handle did. Each access then switches on the code, and names its resource in each case.
//!
//! | Phase | Does |
//! |---|---|
//! | [`helpers`] | inlines what takes or returns resources, and promotes the slots that can be promoted |
//! | [`pointers`] | turns a choice of DXIL's pointers into a choice of their handles |
//! | [`accesses`] | finds the instructions that use a resource |
//! | [`variables`] | finds the memory that still holds handles, and can hold codes instead |
//! | [`web`] | finds the resources that each phi, select and load can give |
//! | [`codes`] | builds the codes |
//! | [`switches`] | builds the switches |

mod accesses;
mod codes;
mod helpers;
mod pointers;
mod switches;
mod variables;
mod web;

use rustc_hash::FxHashSet;

use crate::ir::{Cfg, Error, Function, Inst, Remark, Result, Session};
use crate::target::handles;
use crate::utils::tidy;
use accesses::{Accesses, Operands};
use codes::Codes;
use variables::Variables;
use web::Web;

/// How many copies of one access are made, unless `limit=` says otherwise.
pub const DEFAULT_LIMIT: usize = 256;

pub fn run(session: &Session, limit: usize) -> Result {
    let operands = Operands::new(session.module());
    let functions = helpers::expose(session, &operands)?;
    if functions.is_empty() {
        return Ok(());
    }
    let cfgs: Vec<Cfg> = functions.iter().map(|&function| Cfg::new(function)).collect();
    let variables = Variables::find(session.module(), &cfgs);
    let accesses = Accesses::find(&cfgs, &operands, |inst| variables.class_of.contains_key(&inst));
    let web = Web::new(session, &cfgs, &accesses, &variables, limit)?;
    let groups = switches::plan(&accesses, &web, limit)?;
    for (place, problem) in web.problems() {
        session.warn(place.located(), &format!("this choice between resources stays: {problem}"));
    }

    let codes = Codes::build(session, &web, &variables);
    for group in groups.iter().rev() {
        session.remark(Remark::Passed, "Dispatched", group.first(), || group.describe());
        group.emit(session, &accesses, &web, &codes);
    }
    let changed: FxHashSet<Function> =
        web.encoded().filter_map(|node| web.nodes[node].value.owner()).collect();
    codes.finish(session, &variables);
    for function in functions.into_iter().filter(|function| changed.contains(function)) {
        let editor = session.edit(function);
        tidy::fold(&editor);
        tidy::sweep_also(&editor, |inst: Inst| {
            handles::is_repeatable(inst) || accesses.naming.contains(&inst)
        });
    }
    Ok(())
}

fn too_many(place: Inst, limit: usize) -> Error {
    let message = format!(
        "this would need more than {limit} copies, one for each resource that may be chosen; \
         index an array of resources, or raise the limit"
    );
    Error::at(place.located(), message)
}
