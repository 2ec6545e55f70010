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
//! | [`families`] | finds the resources that each choice can give, by [the web](crate::utils::handles), and numbers them |
//! | [`encoding`] | says what a code holds |
//! | [`switches`] | builds the switches |

mod accesses;
mod encoding;
mod families;
mod helpers;
mod pointers;
mod switches;
mod variables;

use rustc_hash::FxHashSet;

use crate::dialects::handles;
use crate::ir::{Cfg, Function, Inst, Remark, Result, Session};
use crate::utils::handles::codes::Codes;
use crate::utils::tidy;
use accesses::{Operands, ResourceUses};
use families::Families;
use variables::Variables;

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
    let uses = ResourceUses::find(&cfgs, &operands, |inst| variables.class_of.contains_key(&inst));
    let families = Families::find(session, &cfgs, &uses, &variables, limit)?;
    let groups = switches::plan(&uses, &families, limit)?;
    for (place, problem) in families.list.iter().filter_map(|family| family.problem) {
        session.warn(place.located(), &format!("this choice between resources stays: {problem}"));
    }

    let encoded = || families.web.nodes.indices().filter(|&id| families.is_encoded(id));
    let nodes = encoded().map(|id| &families.web.nodes[id]);
    let insts = nodes.flat_map(|node| node.inst().into_iter().chain(node.carriers.iter().copied()));
    let changed: FxHashSet<Function> = insts.map(|inst| inst.function()).collect();
    let codes = Codes::build(session, &families.web, &families, encoded());
    for group in groups.iter().rev() {
        session.remark(Remark::Passed, "Dispatched", group.first(), || group.describe());
        group.emit(session, &uses, &codes);
    }
    for (class, &memory) in variables.classes.iter().zip(&families.memory) {
        if families.is_encoded(memory) {
            class.drop_handles(session);
        }
    }
    for function in functions.into_iter().filter(|function| changed.contains(function)) {
        let editor = session.edit(function);
        tidy::fold(&editor);
        tidy::sweep_also(&editor, |inst: Inst| handles::is_repeatable(inst) || uses.naming.contains(&inst));
    }
    Ok(())
}
