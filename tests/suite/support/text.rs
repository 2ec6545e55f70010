//! Reads the functions that `opt -S` prints for generated programs, whose values all have names.

use std::collections::HashMap;

pub struct Function {
    pub name: String,
    pub blocks: Vec<Block>,
}

#[derive(Default)]
pub struct Block {
    pub name: String,
    /// Each without its metadata, and split into words.
    pub lines: Vec<Vec<String>>,
    pub successors: Vec<usize>,
    pub merge: Option<usize>,
    pub continue_target: Option<usize>,
}

impl Block {
    pub fn terminator(&self) -> &[String] {
        self.lines.last().unwrap()
    }
}

impl Function {
    pub fn lines(&self) -> impl Iterator<Item = &Vec<String>> {
        self.blocks.iter().flat_map(|block| &block.lines)
    }

    /// Blocks, phis and instructions.
    pub fn size(&self) -> [usize; 3] {
        [
            self.blocks.len(),
            self.lines().filter(|line| line.get(2).is_some_and(|word| word == "phi")).count(),
            self.lines().count(),
        ]
    }
}

fn words(line: &str) -> Vec<String> {
    line.split([' ', ',', '(', ')', '[', ']', '{', '}'])
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

pub fn functions(module: &str) -> Vec<Function> {
    let nodes: HashMap<&str, Vec<String>> = module
        .lines()
        .filter(|line| line.starts_with('!'))
        .filter_map(|line| line.split_once(" = "))
        .map(|(id, node)| (id, words(node)))
        .collect();
    module.split("\ndefine ").skip(1).map(|text| function(text, &nodes)).collect()
}

fn function(text: &str, nodes: &HashMap<&str, Vec<String>>) -> Function {
    let (head, body) = text.split_once("\n}").unwrap().0.split_once('\n').unwrap();
    let mut blocks: Vec<Block> = Vec::new();
    let mut attachments = Vec::new();
    for line in body.replace("\n    ", " ").replace("\n  ]", " ]").lines().filter(|line| !line.is_empty()) {
        if !line.starts_with(' ') {
            blocks.push(Block { name: format!("%{}", line.split(':').next().unwrap()), ..Block::default() });
            continue;
        }
        let mut line = words(line);
        let metadata =
            line.split_off(line.iter().position(|word| word.starts_with('!')).unwrap_or(line.len()));
        attachments.extend(
            metadata.chunks(2).map(|pair| (blocks.len() - 1, pair[0].clone(), &nodes[pair[1].as_str()])),
        );
        blocks.last_mut().unwrap().lines.push(line);
    }

    let indices: HashMap<String, usize> =
        blocks.iter().enumerate().map(|(index, block)| (block.name.clone(), index)).collect();
    // A node's words are `!`, `i32`, a label, and for a loop `i32` and another.
    let labels: HashMap<&String, usize> = attachments
        .iter()
        .filter(|(_, kind, _)| kind == "!gpu.label")
        .map(|&(block, _, node)| (&node[2], block))
        .collect();
    for (block, kind, node) in attachments.iter().filter(|(_, kind, _)| kind.ends_with(".merge")) {
        blocks[*block].merge = Some(labels[&node[2]]);
        blocks[*block].continue_target = (kind == "!gpu.loop.merge").then(|| labels[&node[4]]);
    }
    for block in &mut blocks {
        block.successors = block
            .terminator()
            .windows(2)
            .filter(|pair| pair[0] == "label")
            .map(|pair| indices[&pair[1]])
            .collect();
    }
    Function { name: head.split(['@', '(']).nth(1).unwrap().to_owned(), blocks }
}
