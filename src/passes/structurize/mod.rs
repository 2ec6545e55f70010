//! `gpu-structurize`: any control flow to SPIR-V's structured control flow, without copying code.
//!
//! ```text
//! ./gpu-opt -passes=gpu-structurize -S examples/march.ll
//! ```
//!
//! The algorithm is in the crate [`gpu_structurize`], and docs/internals/structurizer.md explains it. This
//! module gives it LLVM's graph, dominators and loops, and then edits the IR as it says.
//!
//! | Module | Job |
//! |---|---|
//! | [`traps`], [`tokens`] | edit what the planner cannot express: traps, and blocks in which a loop ends |
//! | [`cycles`] | finds the part of a function that `only=cycles` works on |
//! | [`describe`] | tells the planner about each block |
//! | [`values`], [`restrictions`] | tell it about values, and which of them no phi may carry |
//! | [`apply`] | edits the IR, and cannot fail |

mod apply;
mod cycles;
mod describe;
mod report;
mod restrictions;
mod tokens;
mod traps;
mod values;

use gpu_structurize::plan::{Node, Plan};
use gpu_structurize::{Limits, Structure};

use crate::analysis::structure::StoredStructure;
use crate::dialects::convergence::token_kind;
use crate::dialects::hints::Hint;
use crate::dialects::structure::{Annotations, Form};
use crate::ir::{BlockId, Cfg, Error, Function, Remark, Result, Session, Tree, bail};
use crate::utils::tidy::remove_lifetime_markers;
use describe::BlockFacts;
use values::{IrValues, Values};

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub form: Form,
    /// Forced on every selection.
    pub branch: Option<Hint>,
    /// Forced on every loop.
    pub loops: Option<Hint>,
    pub extent: Extent,
    /// Whether it adds no phi of pointers, even where the target has them.
    pub forbids_pointer_phis: bool,
    /// Whether only the shape of the graph changes.
    pub omits_metadata: bool,
    /// Whether much code on a loop's way out goes after the loop, even if that takes a selector.
    pub defers_long_exits: bool,
}

impl Options {
    pub fn new(form: Form) -> Self {
        Self { form, ..Self::default() }
    }
}

/// How much to structurize.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Extent {
    #[default]
    Everything,
    IrreducibleFunctions,
    /// The region around a function's irreducible cycles.
    IrreducibleCycles,
}

/// What is known about the function before anything is placed.
struct Input<'a> {
    session: &'a Session,
    options: Options,
    cfg: &'a Cfg,
    dominators: Tree<BlockId>,
    facts: BlockFacts,
}

pub fn run(session: &Session, function: Function, options: Options) -> Result {
    let annotations = Annotations::new(session.module());
    if options.form.calls_intrinsics() && !annotations.supports_intrinsics() {
        let version = crate::ir::LLVM_VERSION;
        let message = format!(
            "form=spv needs the llvm.spv merge intrinsics of LLVM 20 or later; this is LLVM {version}"
        );
        bail!(function, "{message}");
    }
    if options.extent != Extent::Everything && !is_irreducible(session, function) {
        return Ok(());
    } else if options.extent == Extent::IrreducibleCycles {
        // The back end can do without us, so what we cannot do is no error.
        if let Err(error) = structurize_cycles(session, function, options) {
            session.remark(Remark::Missed, "LeftIrreducible", function, || {
                format!("irreducible control flow is left to the back end: {}", error.message())
            });
        }
        return Ok(());
    }
    let is_annotated = || function.blocks().any(|block| annotations.are_on(block));
    if is_annotated() && is_done(session, function, options) {
        return Ok(());
    }
    let mut cfg = Cfg::new(function);
    describe::refuse_unsupported(session, &cfg, options.form)?;
    if options.form.is_for_llc() && traps::end_lanes(session, function, options.form)? {
        cfg = Cfg::new(function);
    }
    split_and_structurize(session, &cfg, options, is_annotated())?;
    // The route of `form=spv` skips the pass of llc that lowers them.
    if options.form.calls_intrinsics() {
        remove_lifetime_markers(session, function, function.insts());
    }
    Ok(())
}

fn is_irreducible(session: &Session, function: Function) -> bool {
    let cfg = Cfg::new(function);
    cfg.ids().any(|block| !cfg.retreating(block).is_empty()) && !cfg.is_reducible(&session.dominators(&cfg))
}

fn structurize_cycles(session: &Session, function: Function, options: Options) -> Result {
    describe::refuse_unsupported(session, &Cfg::new(function), options.form)?;
    // The back end lowers switches anyway. Done after us, that would break up our constructs again.
    session.lower_switches(function);
    if !is_irreducible(session, function) {
        return Ok(());
    }
    let cfg = Cfg::new(function);
    let annotations = Annotations::new(session.module());
    let annotated = function.blocks().any(|block| annotations.are_on(block));
    // A token can tie code after the region to a loop in it, and labels must be unique in the function.
    if annotated || function.insts().any(|inst| token_kind(inst).is_some()) {
        return split_and_structurize(session, &cfg, options, annotated);
    }
    structurize(session, &cycles::isolate(session, &cfg), options, false)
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
fn is_done(session: &Session, function: Function, options: Options) -> bool {
    StoredStructure::read(session, function).is_ok_and(|stored| {
        let has_hints = stored.merges.iter().flatten().all(|merge| {
            (if merge.is_loop() { options.loops } else { options.branch })
                .is_none_or(|hint| hint == merge.hint)
        });
        has_hints && stored.validate(options.form).is_ok()
    })
}

fn structurize(session: &Session, cfg: &Cfg, options: Options, annotated: bool) -> Result {
    let dominators = session.dominators(cfg);
    let loops = session.natural_loops(cfg, &dominators)?;
    let mut facts = BlockFacts::new(session, cfg, &dominators);
    if options.defers_long_exits {
        facts.defer_long_exits(cfg, &dominators, &loops);
    }
    let input = Input { session, options, cfg, facts, dominators };
    let function = gpu_structurize::Function {
        graph: cfg,
        dominators: &input.dominators,
        loops: &loops,
        blocks: &input.facts.blocks,
        token_uses: &input.facts.token_uses,
    };
    let planner_options = gpu_structurize::Options {
        rules: options.form.rules(),
        limits: Limits::SPIRV,
        forced_branch_hint: options.branch,
        forced_loop_hint: options.loops,
    };
    let structure = Structure::of_verified(function, planner_options)
        .map_err(|error| Error::at(cfg.function(), error.to_string()))?;
    if !annotated && changes_nothing(cfg, structure.plan()) {
        return Ok(());
    }
    if cfg.exit().is_some_and(|exit| !structure.plan().nodes[Plan::node_of(exit)].links.is_empty()) {
        // The exit was placed inside a construct, and the return that would follow it has no place in a region.
        return structurize(session, &Cfg::new(cfg.function()), options, annotated);
    }
    tokens::check_nesting(&input, structure.plan())?;
    let mut ssa = IrValues::new(&input);
    let values = Values::plan_or_spill(&structure, &mut ssa).map_err(|error| ssa.locate(error))?;
    report::remarks(&input, &structure, &values);
    apply::apply(&input, &structure, &values, annotated);
    Ok(())
}

/// Whether the function is a plain chain of blocks that is already in order.
fn changes_nothing(cfg: &Cfg, plan: &Plan) -> bool {
    let planned = plan.order.iter().map(|&node| {
        let Node { links, merge, loop_header, .. } = &plan.nodes[node];
        plan.block_of(node).filter(|_| links.len() < 2 && merge.is_none() && loop_header.is_none())
    });
    planned.map(|block| block.map(|block| cfg.block(block))).eq(cfg.function().blocks().map(Some))
}
