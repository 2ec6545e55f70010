//! `gpu-structurize`: any control flow to SPIR-V's structured control flow, without copying code.
//!
//! ```text
//! ./gpu-opt -passes=gpu-structurize -S examples/march.ll
//! ```
//!
//! Each block is placed under its immediate dominator, as in Ramsey's "Beyond Relooper". An edge that
//! SPIR-V allows stays as it is. Any other edge leaves through the merges around it, and a selector
//! remembers its *goal*, the block that it first led to, until a *guard* sends it there.
//!
//! | Phase | Decides |
//! |---|---|
//! | [`survey`] | which blocks are convergent, and by which tokens |
//! | [`nest`] | which blocks each loop holds |
//! | [`placement`] | under which block or loop each block goes |
//! | [`layout`] | the new graph, a [`plan::Plan`] |
//! | [`values`] | how values follow the new edges |
//! | [`apply`] | nothing: it edits the IR, and cannot fail |
//!
//! docs/structurizer-design.md says why the result is valid and keeps the same lanes together.

mod apply;
mod flow;
mod layout;
mod nest;
mod placement;
mod plan;
mod report;
mod survey;
mod tokens;
mod traps;
mod values;

use super::structure::{self, Annotations, Form};
use crate::ir::{BlockId, Cfg, Error, Function, MAX_NESTING, Result, Session, Tree};
use crate::target::hints::Hint;
use crate::utils::tidy::remove_lifetime_markers;
use nest::LoopNest;
use placement::{Aim, Placement};
use plan::Plan;
use survey::Survey;

#[derive(Clone, Copy)]
pub struct Options {
    pub form: Form,
    /// Forced on every selection.
    pub branch: Option<Hint>,
    /// Forced on every loop.
    pub loops: Option<Hint>,
}

/// What is known about the function before anything is placed.
struct Input<'a> {
    session: &'a Session,
    options: Options,
    cfg: &'a Cfg,
    dominators: Tree<BlockId>,
    survey: Survey,
    nest: LoopNest,
}

pub fn run(session: &Session, function: Function, options: Options) -> Result {
    let annotations = Annotations::new(session.module());
    if options.form == Form::Spv && !annotations.supports_intrinsics() {
        let version = session.module().llvm_version();
        let message = format!(
            "form=spv needs the llvm.spv merge intrinsics of LLVM 20 or later; this is LLVM {version}"
        );
        return Err(Error::at(function, message));
    }
    let is_annotated = || function.blocks().any(|block| annotations.are_on(block));
    if is_annotated() && is_done(session, function, options, &annotations) {
        return Ok(());
    }
    let mut cfg = Cfg::new(function);
    survey::refuse_unsupported(session, &cfg, options.form)?;
    if options.form != Form::Metadata && traps::end_lanes(session, function, options.form) {
        cfg = Cfg::new(function);
    }
    split_and_structurize(session, &cfg, options, is_annotated())?;
    // The route of `form=spv` skips the pass of llc that lowers them.
    if options.form == Form::Spv {
        remove_lifetime_markers(session, function, function.insts());
    }
    Ok(())
}

fn split_and_structurize(session: &Session, cfg: &Cfg, options: Options, annotated: bool) -> Result {
    let function = cfg.function();
    let splits = tokens::split_points(session, cfg)?;
    if splits.is_empty() {
        return structurize(session, cfg, options, annotated);
    }

    // These blocks straddle the end of a loop. Planning needs them apart, so on an error they are rejoined.
    let editor = session.edit(function);
    let halves: Vec<_> = (splits.iter().rev())
        .map(|&first| editor.split_block(first, &apply::derived_name(first.block(), "after")))
        .collect();
    drop(editor);
    structurize(session, &Cfg::new(function), options, annotated).inspect_err(|_| {
        let editor = session.edit(function);
        halves.iter().rev().for_each(|&half| editor.rejoin_block(half));
    })
}

/// Whether the function already declares a valid structure of the wanted form, with the wanted hints.
fn is_done(session: &Session, function: Function, options: Options, annotations: &Annotations) -> bool {
    let has_hints = annotations.read(function).is_ok_and(|headers| {
        headers.iter().all(|(_, merge)| {
            (if merge.is_loop() { options.loops } else { options.branch })
                .is_none_or(|hint| hint == merge.hint)
        })
    });
    has_hints && structure::verify(session, function, options.form).is_ok()
}

fn structurize(session: &Session, cfg: &Cfg, options: Options, annotated: bool) -> Result {
    let dominators = session.dominators(cfg);
    let survey = Survey::new(session, cfg);
    let nest = LoopNest::new(cfg, &dominators, &session.natural_loops(cfg, &dominators)?, &survey)?;
    let input = Input { session, options, cfg, dominators, survey, nest };
    let plan = plan_within_limit(&input)?;
    if !annotated && plan.changes_nothing(cfg) {
        return Ok(());
    }
    tokens::check_nesting(&input, &plan)?;
    let values = values::plan(&input, &plan)?;
    report::remarks(&input, &plan, &values);
    apply::apply(&input, &plan, &values, annotated);
    Ok(())
}

fn plan_within_limit(input: &Input) -> Result<Plan> {
    let mut depth = 0;
    for aim in [Aim::FewBlocks, Aim::ShallowNest] {
        let plan = layout::lay_out(input, &Placement::new(input, aim));
        depth = plan.depth();
        if depth <= MAX_NESTING {
            return Ok(plan);
        }
    }
    let message = format!("constructs nest {depth} deep, and SPIR-V allows {MAX_NESTING}");
    Err(Error::at(input.cfg.function(), message))
}
