//! `print<gpu-structure>`, and the outline that the drawing shares with it.

use gpu_structurize::check::{Id, Scope};
use index_vec::{IndexVec, index_vec};

use super::StoredStructure;
use crate::dialects::hints::Hint;
use crate::dialects::structure::{Annotations, hint_word};
use crate::ir::{Function, Namer, Result, Session, Tree};

/// One step of a walk over the construct tree in emission order.
pub enum Item {
    /// A construct starts; the text describes it.
    Open(String),
    Block(Id),
    Close,
}

pub fn outline(of: &StoredStructure, namer: &Namer) -> Vec<Item> {
    // A block hangs under the block that opens its construct: a header, or the entry of a case or a
    // continue construct. Such an entry hangs under the header.
    let opener = |block: Id| match of.place(block).scope {
        Scope::Function => None,
        Scope::Selection(header) | Scope::Loop(header) => Some((header, false)),
        Scope::Case { switch, entry } => {
            Some((entry, true)).filter(|_| entry != block).or(Some((switch, false)))
        }
        Scope::Continue(header) => {
            let entry = of.continue_of(header).filter(|&entry| entry != block && entry != header);
            Some(entry.map_or((header, false), |entry| (entry, true)))
        }
    };
    // Each block has two nodes in the tree: the part that it starts, if any, and then itself.
    let node = |block: Id, is_part: bool| Id::new(2 * block.index() + usize::from(!is_part));
    let mut parents: IndexVec<Id, Option<Id>> = index_vec![None; 2 * of.blocks.len()];
    let mut nodes = Vec::new();
    for block in of.reachable() {
        let mut parent = opener(block).map(|(opener, is_part)| node(opener, is_part));
        if part_title(of, block).is_some() {
            parents[node(block, true)] = parent.replace(node(block, true));
            nodes.push(node(block, true));
        }
        parents[node(block, false)] = parent;
        nodes.push(node(block, false));
    }

    let tree = Tree::ordered(parents, &nodes);
    let mut items = Vec::new();
    let mut open = Vec::new();
    for &at in tree.preorder() {
        while open.pop_if(|&mut outer| !tree.contains(outer, at)).is_some() {
            items.push(Item::Close);
        }
        let block = Id::new(at.index() / 2);
        let is_part = at == node(block, true);
        let title =
            if is_part { part_title(of, block).map(str::to_owned) } else { header_title(of, namer, block) };
        if let Some(title) = title {
            items.push(Item::Open(title));
            open.push(at);
        }
        if !is_part {
            items.push(Item::Block(block));
        }
    }
    items.extend(open.iter().map(|_| Item::Close));
    items
}

fn part_title(of: &StoredStructure, block: Id) -> Option<&'static str> {
    match of.place(block).scope {
        Scope::Case { switch, entry } if entry == block => {
            Some(if of.successors[switch][0] == block { "default" } else { "case" })
        }
        Scope::Continue(header) if of.continue_of(header) == Some(block) => Some("continue"),
        _ => None,
    }
}

fn header_title(of: &StoredStructure, namer: &Namer, header: Id) -> Option<String> {
    let merge = of.merges[header]?.map(|block| namer.of(of.blocks[block]));
    let mut title = match &merge.continue_target {
        Some(target) => format!("loop, merge {}, continue {target}", merge.block),
        None if of.is_switch(header) => format!("switch, merge {}", merge.block),
        None => format!("selection, merge {}", merge.block),
    };
    if merge.hint != Hint::None {
        title = format!("{title}, {}", hint_word(&merge));
    } else if let Some(count) = merge.unroll_count {
        title = format!("{title}, unroll {count}");
    }
    Some(title)
}

/// The first of SPIR-V's rules for declarations and edges that the function breaks.
fn why_unstructured(of: &StoredStructure, namer: &Namer) -> Option<String> {
    of.check_rules().err().map(|violation| violation.describe(|block| namer.of(of.blocks[block])))
}

pub fn print(session: &Session, function: Function) -> Result {
    let of = StoredStructure::read(session, function)?;
    let namer = Namer::new(session.module());
    let annotations = Annotations::new(session.module());
    let mut text = format!("structure of {}:\n", namer.of(function));
    if let Some(reason) = why_unstructured(&of, &namer) {
        text += &format!("  not structured: {reason}; run gpu-structurize first\n");
    }
    let mut depth = 1;
    for item in outline(&of, &namer) {
        let indent = "  ".repeat(depth);
        match item {
            Item::Open(title) => {
                text += &format!("{indent}{title}\n");
                depth += 1;
            }
            Item::Block(block) => {
                let mark = if annotations.is_added(of.blocks[block]) { " (added)" } else { "" };
                text += &format!("{indent}{}{mark}\n", namer.of(of.blocks[block]));
            }
            Item::Close => depth -= 1,
        }
    }
    eprint!("{text}");
    Ok(())
}
