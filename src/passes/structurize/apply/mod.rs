//! Makes the function what the plan says.

mod bytes;
mod declare;
mod steps;
mod terminators;

use index_vec::IndexVec;

use super::Input;
use super::plan::{NodeId, Plan, Role};
use super::values::{StepKind, Values};
use crate::ir::{Block, Editor, Function, Inst};
use crate::passes::structure::Annotations;
use crate::target::convergence::start_of;
use crate::target::triple::Target;

/// The blocks of a node. A loop header that must also head a selection has two.
#[derive(Clone, Copy)]
struct Halves {
    /// Takes the incoming edges.
    top: Block,
    /// Ends in the node's terminator.
    bottom: Block,
}

struct Site<'a> {
    input: &'a Input<'a>,
    plan: &'a Plan,
    values: &'a Values,
    editor: Editor<'a>,
    blocks: IndexVec<NodeId, Halves>,
}

/// `annotated` says that the function carries an older structure.
pub fn apply(input: &Input, plan: &Plan, values: &Values, annotated: bool) {
    let (cfg, annotations) = (input.cfg, Annotations::new(input.session.module()));
    let loop_hints = declare::loop_hints(input, &annotations);
    let avoids_bool_phis = matches!(Target::of(input.session.module()), Target::OpenCl | Target::Other)
        && values.steps.iter().any(|step| step.is_used && step.kind == StepKind::Phi && step.ty.is_bool())
        && bool_phis(cfg.function()).next().is_none();
    let editor = input.session.edit(cfg.function());
    if annotated {
        cfg.ids().for_each(|block| annotations.erase(&editor, cfg.block(block)));
    }
    let blocks = plan
        .nodes
        .iter()
        .map(|node| cfg.block(node.near))
        .map(|block| Halves { top: block, bottom: block })
        .collect();
    let mut site = Site { input, plan, values, editor, blocks };
    let added = site.arrange_blocks();
    let made = site.make_steps();
    site.patch_uses(&made);
    site.write_terminators(&made);
    site.rewrite_phis(&made);
    site.settle_slots();
    site.editor.remove_blocks(cfg.dead());
    if avoids_bool_phis {
        bytes::widen(&site.editor, &bool_phis(cfg.function()).collect::<Vec<_>>());
    }
    site.declare(&annotations, &loop_hints);
    annotations.mark_added(&site.editor, added.into_iter());
}

fn bool_phis(function: Function) -> impl Iterator<Item = Inst> {
    function.blocks().flat_map(Block::phis).filter(|phi| phi.ty().is_bool())
}

impl Site<'_> {
    /// Makes the new blocks and puts all in order. Returns the new ones.
    fn arrange_blocks(&mut self) -> Vec<Block> {
        let (mut added, mut previous) = (Vec::new(), None::<Block>);
        for &id in &self.plan.order {
            let (node, editor) = (&self.plan.nodes[id], &self.editor);
            let near = self.input.cfg.block(node.near);
            let top = match node.role {
                Role::Block => near,
                Role::Exit => editor.append_block("return"),
                Role::Guard if node.heads.is_some() => editor.append_block(&derived_name(near, "dispatch")),
                Role::Guard => editor.append_block(&derived_name(near, "guard")),
                Role::Merge => editor.append_block(&derived_name(near, "merge")),
                Role::Case => editor.append_block(&derived_name(near, "case")),
                Role::Latch => editor.append_block(&derived_name(near, "latch")),
            };
            let splits = node.is_split(self.input.options.form);
            let bottom = match node.role {
                _ if !splits => top,
                Role::Block => editor.split_block(top.terminator(), &derived_name(near, "body")),
                _ => {
                    let bottom = editor.append_block(&derived_name(near, "guard"));
                    editor.at_end(top).like(near.terminator()).branch(bottom);
                    bottom
                }
            };
            for block in std::iter::once(top).chain(splits.then_some(bottom)) {
                if let Some(previous) =
                    previous.replace(block).filter(|previous| previous.next() != Some(block))
                {
                    editor.move_block_after(block, previous);
                }
                added.extend((block != near).then_some(block));
            }
            self.blocks[id] = Halves { top, bottom };
        }
        added
    }
}

/// A name for a block that is added beside `near`.
pub fn derived_name(near: Block, role: &str) -> String {
    let name = near.name();
    if name.is_empty() { role.to_owned() } else { name + "." + role }
}
