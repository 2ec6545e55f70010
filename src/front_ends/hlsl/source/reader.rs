//! Walks the declarations of a source, and sorts them into resources, constants and entry points.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::attributes::{Attribute, Attributes};
use super::syntax::references;
use super::types::{Types, add_field, name_of, spelling};
use super::{Declaration, Entry, Resource, TranslationUnit, checks, expressions, literals};
use crate::dialects::shapes::{Shape, Struct};
use crate::ir::clang::{Node, Tree, Unit};

/// The buffer of those global variables that are neither static nor in a `cbuffer`.
pub const GLOBALS: &str = "$Globals";

#[derive(Default)]
struct Reader {
    source: TranslationUnit,
    types: Types,
    /// The members of [`GLOBALS`], and the place of that among the resources.
    globals: Vec<Declaration>,
    globals_index: usize,
}

/// `None` if the source declares nothing, or is no HLSL.
pub fn read(unit: Unit) -> Option<TranslationUnit> {
    let trees: Vec<Tree> = unit.declarations().collect();
    let mut reader = Reader::default();
    reader.types.is_ir_row_major = checks::has_row_major_flag();
    let mut work: Vec<Node> = trees.iter().rev().map(Tree::root).collect();
    let mut functions = Vec::new();
    while let Some(node) = work.pop() {
        reader.types.follow_pragma(node);
        match node.kind() {
            "NamespaceDecl" | "LinkageSpecDecl" | "ExportDecl" => {
                work.extend(node.children().collect::<Vec<_>>().into_iter().rev())
            }
            "CXXRecordDecl" => reader.types.define(node),
            "HLSLBufferDecl" => reader.constant_buffer(node),
            "VarDecl" => reader.variable(node),
            "FunctionDecl" => functions.push(node),
            _ => {}
        }
    }
    reader.entries(&functions);
    let Reader { mut source, globals, globals_index, .. } = reader;
    if let Some(position) = globals.first().map(|first| first.position.clone()) {
        source.resources.insert(globals_index, buffer(GLOBALS, globals, Attributes::default(), position));
    }
    source.is_eager = checks::has_old_language_flag();
    source.literals = trees.iter().flat_map(|tree| literals::find(tree.root())).collect();
    checks::run(&mut source, &trees, unit);
    expressions::run(&mut source, &trees);
    (!trees.is_empty()).then_some(source)
}

fn buffer(name: &str, members: Vec<Declaration>, attributes: Attributes, position: String) -> Resource {
    let mut fields = Vec::new();
    members.iter().for_each(|member| add_field(&mut fields, member, None));
    let shape = Shape::Struct(Rc::new(Struct { name: name.to_owned(), fields }));
    let declaration =
        Declaration { name: name.to_owned(), shape, fields: members.into(), attributes, position };
    Resource { declaration, class: "cbuffer".to_owned(), spelling: "cbuffer".to_owned(), is_narrow: false }
}

/// Whether clang has put the variable into a constant buffer.
fn is_uniform(variable: Node) -> bool {
    spelling(variable).contains("hlsl_constant")
}

impl Reader {
    fn variable(&mut self, node: Node) {
        let attributes = Attributes::of(node);
        if attributes.has("vk::push_constant") {
            self.source.push_constants = Some(self.types.declaration(node));
        } else if attributes.has("vk::constant_id") {
            self.source.constants.push(self.types.declaration(node));
        } else if let Some(member) = self.resource_or_member(node) {
            if self.globals.is_empty() {
                self.globals_index = self.source.resources.len();
            }
            self.globals.push(member);
        }
    }

    /// Adds a resource, and gives a member of a constant buffer.
    fn resource_or_member(&mut self, node: Node) -> Option<Declaration> {
        let is_static = node.text().rsplit('\'').next().is_some_and(|rest| rest.contains(" static"));
        let is_bound = Attributes::of(node).has("register") || Attributes::of(node).has("vk::binding");
        if is_static && !is_bound {
            return None;
        }
        match self.types.resource(node) {
            Ok(resource) => {
                self.source.resources.push(resource);
                None
            }
            Err(declaration) => {
                Some(declaration).filter(|it| is_uniform(node) && checks::takes_room(&it.shape))
            }
        }
    }

    /// The resources inside a `cbuffer` come before it.
    fn constant_buffer(&mut self, node: Node) {
        let mut members = Vec::new();
        for child in node.children() {
            self.types.follow_pragma(child);
            match child.kind() {
                "VarDecl" => members.extend(self.resource_or_member(child)),
                "CXXRecordDecl" if !child.text().contains("implicit") => self.types.define(child),
                _ => {}
            }
        }
        let name = node.text().split_whitespace().skip_while(|word| !word.ends_with("buffer")).nth(1);
        if let Some(name) = name.filter(|_| !members.is_empty()) {
            self.source.resources.push(buffer(name, members, Attributes::of(node), node.position()));
        }
    }

    /// `gpu-clang` gives clang an entry point of its own, which only names the user's.
    fn entries(&mut self, functions: &[Node]) {
        let by_identity: FxHashMap<usize, Node> = functions.iter().map(|&it| (it.identity(), it)).collect();
        let has_body = |function: &Node| function.child("CompoundStmt").is_some();
        for &function in functions.iter().filter(|function| has_body(function)) {
            let attributes: Vec<Attribute> = function.children().filter_map(Attribute::read).collect();
            let has = |name: &str| attributes.iter().any(|attribute| attribute.name == name);
            self.source.has_header |= has("gpu::header");
            let named = || {
                let mut named =
                    function.descendants().flat_map(|node| references(node.text(), " Function 0x"));
                named.find_map(|identity| by_identity.get(&identity).copied())
            };
            let entry = if has("gpu::entry") { named() } else { Some(function).filter(|_| has("shader")) };
            if let Some(entry) = entry {
                let parameters = entry.children().filter(|child| child.kind() == "ParmVarDecl");
                let parameters = parameters.map(|parameter| self.types.declaration(parameter)).collect();
                let placeholder = has("gpu::entry").then(|| name_of(function).to_owned());
                self.source.entries.push(Entry {
                    placeholder,
                    result: self.types.declaration(entry),
                    parameters,
                });
            }
        }
    }
}
