//! `dot-gpu-structure`: draws a function for Graphviz, with constructs as nested clusters.

use std::hash::{BuildHasher, BuildHasherDefault};

use gpu_structurize::check::Id;
use rustc_hash::FxHasher;

use super::StoredStructure;
use super::print::{Item, outline};
use crate::dialects::structure::Annotations;
use crate::ir::{Block, Error, Function, Namer, Opcode, Result, Session};

const PRELUDE: &str = "  graph [fontname=Helvetica, fontsize=10, labeljust=l, newrank=true];
  node [fontname=Helvetica, fontsize=11, shape=box, style=filled, fillcolor=white, height=0.3];
  edge [fontname=Helvetica, fontsize=9, arrowsize=0.7];
";
const ADDED: &str = ", fillcolor=\"#ffe9a8\", style=\"filled,dashed\"";
const MERGE_EDGE: &str = "style=dashed, color=\"#1f6fd0\", arrowhead=empty, weight=0";
const CONTINUE_EDGE: &str = "style=dotted, color=\"#1a8a3a\", arrowhead=empty, weight=0";
/// File systems allow 255 bytes; mangled names can be far longer.
const MAX_NAME_IN_PATH: usize = 160;

pub fn draw(session: &Session, function: Function, prefix: &str) -> Result {
    let namer = Namer::new(session.module());
    let path = format!("{prefix}.{}.dot", file_name(function, &namer));
    let text = graph(&StoredStructure::read(session, function)?, &namer);
    eprintln!("Writing '{path}'...");
    std::fs::write(&path, text)
        .map_err(|error| Error::at(function, format!("cannot write '{path}': {error}")))
}

fn graph(of: &StoredStructure, namer: &Namer) -> String {
    let annotations = Annotations::new(of.session.module());
    let mut text = format!("digraph {} {{\n{PRELUDE}", quoted(&namer.of(of.function)));
    for (index, item) in outline(of, namer).into_iter().enumerate() {
        text += &match item {
            Item::Open(title) => {
                let fill = if title.starts_with("loop") { "#1a8a3a14" } else { "#1f6fd010" };
                let style = format!("style=\"filled,rounded\"; color=gray60; fillcolor=\"{fill}\"");
                format!("  subgraph cluster{index} {{ label={}; {style};\n", quoted(&title))
            }
            Item::Block(id) => {
                let mark = if annotations.is_added(of.blocks[id]) { ADDED } else { "" };
                format!("  b{} [label={}{mark}];\n", id.index(), block_label(of.blocks[id], namer))
            }
            Item::Close => "  }\n".to_owned(),
        };
    }
    for from in of.reachable() {
        let mut edge = |to: Id, attributes: &str| {
            text += &format!("  b{} -> b{} [{attributes}];\n", from.index(), to.index());
        };
        for (index, &to) in of.successors[from].iter().enumerate() {
            let label = edge_label(of, from, index, namer).map(|label| format!("label={}", quoted(&label)));
            let back = of.is_back_edge(from, to).then(|| "constraint=false".to_owned());
            edge(to, &label.into_iter().chain(back).collect::<Vec<_>>().join(", "));
        }
        if let Some(to) = of.merge_of(from) {
            edge(to, MERGE_EDGE);
        }
        if let Some(to) = of.continue_of(from) {
            edge(to, CONTINUE_EDGE);
        }
    }
    text + "}\n"
}

/// The block's name, above the range of its source lines if it has any.
fn block_label(block: Block, namer: &Namer) -> String {
    let name = namer.of(block);
    let lines = || block.insts().filter_map(|inst| inst.source_line());
    quoted(&match lines().min().zip(lines().max()) {
        None => name,
        Some((first, last)) if first == last => format!("{name}\nline {first}"),
        Some((first, last)) => format!("{name}\nlines {first}-{last}"),
    })
}

/// When the terminator of `from` takes its edge number `index`. `None` if it has no choice.
fn edge_label(of: &StoredStructure, from: Id, index: usize, namer: &Namer) -> Option<String> {
    let terminator = of.blocks[from].terminator();
    match terminator.opcode() {
        Opcode::Switch if index == 0 => Some("default".to_owned()),
        Opcode::Switch => {
            let label = terminator.case_label(index - 1);
            Some(label.as_signed().map_or_else(|| namer.of(label), |number| number.to_string()))
        }
        _ if terminator.is_branch() && of.successors[from].len() == 2 => Some((index == 0).to_string()),
        _ => None,
    }
}

/// A DOT string that shows `text` as it is: Graphviz reads escapes and entities in labels.
fn quoted(text: &str) -> String {
    format!(
        "\"{}\"",
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace('\n', "\\n")
    )
}

/// The function's name, escaped so that it cannot leave the folder or meet another function's.
fn file_name(function: Function, namer: &Namer) -> String {
    let escape = |&byte: &u8| match byte {
        b'_' | b'-' | b'.' => char::from(byte).to_string(),
        _ if byte.is_ascii_alphanumeric() => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let name: String = function.value().with_name(|name| name.iter().map(escape).collect());
    match name.len() {
        0 => namer.of(function),
        1..=MAX_NAME_IN_PATH => name,
        _ => format!(
            "{}~{:x}",
            &name[..MAX_NAME_IN_PATH],
            BuildHasherDefault::<FxHasher>::new().hash_one(&name)
        ),
    }
}
