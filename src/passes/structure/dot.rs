//! `dot-gpu-structure`: draws a function for Graphviz, with constructs as nested clusters.

use std::hash::{BuildHasher, BuildHasherDefault};

use rustc_hash::FxHasher;

use super::Annotations;
use super::constructs::Constructs;
use super::print::{Item, outline};
use crate::ir::{Error, Function, Namer, Result, Session};

const PRELUDE: &str = "  graph [fontname=Helvetica, fontsize=10, labeljust=l, newrank=true];
  node [fontname=Helvetica, fontsize=11, shape=box, style=filled, fillcolor=white, height=0.3];
  edge [arrowsize=0.7];
";
const ADDED: &str = ", fillcolor=\"#ffe9a8\", style=\"filled,dashed\"";
const MERGE_EDGE: &str = "style=dashed, color=\"#1f6fd0\", arrowhead=empty, weight=0";
const CONTINUE_EDGE: &str = "style=dotted, color=\"#1a8a3a\", arrowhead=empty, weight=0";
/// File systems allow 255 bytes; mangled names can be far longer.
const MAX_NAME_IN_PATH: usize = 160;

pub fn draw(session: &Session, function: Function, prefix: &str) -> Result {
    let namer = Namer::new(session.module());
    let path = format!("{prefix}.{}.dot", file_name(function, &namer));
    let text = graph(&Constructs::read(session, function)?, &namer);
    eprintln!("Writing '{path}'...");
    std::fs::write(&path, text)
        .map_err(|error| Error::at(function, format!("cannot write '{path}': {error}")))
}

fn graph(of: &Constructs, namer: &Namer) -> String {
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
                format!("  b{} [label={}{mark}];\n", id.index(), quoted(&namer.of(of.blocks[id])))
            }
            Item::Close => "  }\n".to_owned(),
        };
    }
    for from in of.reachable() {
        let real = of.successors[from]
            .iter()
            .map(|&to| (to, if of.is_back_edge(from, to) { "constraint=false" } else { "" }));
        let merge = of.merge_of(from).map(|to| (to, MERGE_EDGE));
        for (to, style) in real.chain(merge).chain(of.continue_of(from).map(|to| (to, CONTINUE_EDGE))) {
            text += &format!("  b{} -> b{} [{style}];\n", from.index(), to.index());
        }
    }
    text + "}\n"
}

/// A DOT string that shows `text` as it is: Graphviz reads escapes and entities in labels.
fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"))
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
