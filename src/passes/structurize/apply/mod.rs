//! Makes the function what the plan says.

mod bytes;
mod declare;
mod instructions;
mod terminators;

use gpu_structurize::Structure;
use gpu_structurize::plan::{NodeId, Plan, Role};
use gpu_structurize::values::Operation;
use index_vec::IndexVec;

use super::{Extent, Input, Values};
use crate::dialects::convergence::start_of;
use crate::dialects::structure::Annotations;
use crate::dialects::triple::Target;
use crate::ir::{Block, Editor, Function, Inst};
use crate::utils::structure::{erase, mark};

/// The blocks of a node. A loop header that must also head a selection has two.
#[derive(Clone, Copy)]
struct Halves {
    /// Takes the incoming edges.
    top: Block,
    /// Ends in the node's terminator.
    bottom: Block,
}

/// The function while it is being edited.
struct Rewriter<'a> {
    structure: &'a Structure<'a>,
    input: &'a Input<'a>,
    plan: &'a Plan,
    values: &'a Values<'a>,
    editor: Editor<'a>,
    blocks: IndexVec<NodeId, Halves>,
}

/// `annotated` says that the function carries an older structure.
pub fn apply<'a>(input: &'a Input, structure: &'a Structure, values: &'a Values<'a>, annotated: bool) {
    let cfg = input.cfg;
    let annotations = Annotations::new(input.session.module());
    let plan = structure.plan();
    let avoids_bool_phis = !matches!(Target::of(input.session.module()), Target::Vulkan | Target::Dxil)
        && input.options.extent != Extent::IrreducibleCycles
        && values.added.iter().any(|it| it.is_used && it.operation == Operation::Phi && it.ty.is_bool())
        && bool_phis(cfg.function()).next().is_none();
    let editor = input.session.edit(cfg.function());
    if annotated {
        cfg.ids().for_each(|block| erase(&editor, &annotations, cfg.block(block)));
    }
    let near = plan.nodes.iter().map(|node| cfg.block(node.near));
    let blocks = near.map(|block| Halves { top: block, bottom: block }).collect();
    let mut rewriter = Rewriter { structure, input, plan, values, editor, blocks };
    let added = rewriter.arrange_blocks();
    let made = rewriter.add_instructions();
    rewriter.patch_uses(&made);
    rewriter.write_terminators(&made);
    rewriter.rewrite_phis(&made);
    rewriter.settle_slots();
    rewriter.editor.remove_blocks(cfg.dead());
    if avoids_bool_phis {
        bytes::widen(&rewriter.editor, &bool_phis(cfg.function()).collect::<Vec<_>>());
    }
    rewriter.declare(&annotations);
    added.into_iter().for_each(|block| mark(&rewriter.editor, block.terminator(), annotations.added));
    if input.options.omits_metadata {
        for end in cfg.function().blocks().map(Block::terminator) {
            annotations.kinds().into_iter().for_each(|kind| rewriter.editor.set_metadata(end, kind, None));
        }
    }
}

fn bool_phis(function: Function) -> impl Iterator<Item = Inst> {
    function.blocks().flat_map(Block::phis).filter(|phi| phi.ty().is_bool())
}

impl Rewriter<'_> {
    /// Makes the new blocks and puts all in order. Returns the new ones.
    fn arrange_blocks(&mut self) -> Vec<Block> {
        let mut added = Vec::new();
        let mut previous = None::<Block>;
        for &id in &self.plan.order {
            let node = &self.plan.nodes[id];
            let editor = &self.editor;
            let near = self.input.cfg.block(node.near);
            let top = match node.role {
                Role::Block => near,
                Role::Exit => editor.append_block("return"),
                Role::Guard if node.loop_header.is_some() => {
                    editor.append_block(&derived_name(near, "dispatch"))
                }
                Role::Guard => editor.append_block(&derived_name(near, "guard")),
                Role::Merge => editor.append_block(&derived_name(near, "merge")),
                Role::Case => editor.append_block(&derived_name(near, "case")),
                Role::Latch => editor.append_block(&derived_name(near, "latch")),
            };
            let splits = node.is_split;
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
                if block != near {
                    added.push(block);
                }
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
