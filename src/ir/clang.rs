//! The syntax tree of an HLSL source, read from the dump that clang makes of it.
//!
//! ```text
//! FieldDecl 0x5581a8 <a.hlsl:3:3, col:19> col:10 uv 'float2':'vector<float, 2>'
//! `-HLSLParsedSemanticAttr 0x558240 <col:15> "TEXCOORD" 1
//! ```
//!
//! Each line is a node: its kind, its address, its range in the source, and what else clang says of it. A position leaves
//! out the file and the line if they are those of the one before.

use std::marker::PhantomData;
use std::rc::Rc;

use super::bridge::{self, Sink};

/// The declarations at the top level of a source, while clang lends them.
#[derive(Clone, Copy)]
pub struct Unit<'u>(&'u bridge::ParsedSource);

/// One dump.
pub struct Tree<'u> {
    lines: Vec<Line>,
    /// A declaration, by which clang finds its context.
    declaration: usize,
    unit: PhantomData<Unit<'u>>,
}

struct Line {
    kind: String,
    address: usize,
    position: Position,
    text: String,
    /// The index of the first line that is not inside this one.
    end: usize,
}

#[derive(Clone, Default)]
struct Position {
    file: Rc<str>,
    line: u32,
    column: u32,
}

#[derive(Clone, Copy)]
pub struct Node<'t, 'u> {
    tree: &'t Tree<'u>,
    index: usize,
}

impl<'u> Unit<'u> {
    /// # Safety
    /// It is what the bridge has filled in, and clang's declarations outlive `'u`.
    pub unsafe fn new(source: &'u bridge::ParsedSource) -> Self {
        Self(source)
    }

    fn list(self, (start, count): (*const usize, usize)) -> &'u [usize] {
        // SAFETY: each of the source's lists has that many addresses. An empty one may have no start.
        if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
    }

    pub fn declarations(self) -> impl Iterator<Item = Tree<'u>> {
        let addresses = self.list((self.0.declarations, self.0.count));
        addresses.iter().map(|&address| Tree::dump(address, bridge::gpuDumpDeclaration))
    }

    /// The identities of the declarations that have an attribute of dxc which clang does not know.
    pub fn with_ignored_attributes(self) -> &'u [usize] {
        self.list((self.0.ignored, self.0.ignored_count))
    }

    /// Whether a `#pragma pack_matrix`, which clang ignores, asks for this order.
    pub fn has_matrix_pragma(self, is_row_major: bool) -> bool {
        self.0.has_matrix_pragma[usize::from(is_row_major)]
    }
}

impl<'u> Tree<'u> {
    fn dump(declaration: usize, dump: unsafe extern "C" fn(usize, Sink)) -> Self {
        let mut text = String::new();
        // SAFETY: the address is from the unit, or from clang's line for a declaration of the kind that `dump` takes.
        unsafe { dump(declaration, Sink::new(&mut text)) };
        let mut lines = Vec::<Line>::new();
        let mut open = Vec::new();
        let mut last = Position::default();
        for line in text.lines() {
            let node = line.trim_start_matches([' ', '|', '`']).trim_start_matches('-');
            let depth = (line.len() - node.len()) / 2;
            for closed in open.split_off(depth.min(open.len())) {
                let end = lines.len();
                let closed: &mut Line = &mut lines[closed];
                closed.end = end;
            }
            open.push(lines.len());
            lines.push(Line::read(node, &mut last));
        }
        let end = lines.len();
        open.into_iter().for_each(|closed| lines[closed].end = end);
        Self { lines, declaration, unit: PhantomData }
    }

    pub fn root(&self) -> Node<'_, 'u> {
        Node { tree: self, index: 0 }
    }
}

impl Line {
    fn read(node: &str, last: &mut Position) -> Self {
        let (kind, mut rest) = node.split_once(' ').unwrap_or((node, ""));
        let mut take_address = |prefix: &str| {
            let digits = rest.strip_prefix(prefix)?;
            let (digits, after) = digits.split_once(' ').unwrap_or((digits, ""));
            rest = after;
            usize::from_str_radix(digits, 16).ok()
        };
        let address = take_address("0x").unwrap_or(0);
        take_address("parent 0x");
        take_address("prev 0x");
        let mut position = last.clone();
        if let Some((range, after)) = split_range(rest).filter(|_| address != 0) {
            let (start, end) = range.split_once(", ").unwrap_or((range, ""));
            position = last.advance(start).clone();
            last.advance(end);
            rest = after;
            // A declaration also has the position of its name.
            if let Some(after) = rest.strip_prefix("<invalid sloc>") {
                rest = after.trim_start();
            } else if let Some((name, after)) = split_position(rest).filter(|_| kind.ends_with("Decl")) {
                position = last.advance(name).clone();
                rest = after;
            }
        }
        Self { kind: kind.to_owned(), address, position, text: rest.to_owned(), end: 0 }
    }
}

/// Splits `<range> rest`. A range may hold further brackets, as in `<<built-in>:1:1, col:4>`.
fn split_range(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('<')?;
    let mut depth = 1;
    let end = inside.find(|letter| {
        depth += i32::from(letter == '<') - i32::from(letter == '>');
        depth == 0
    })?;
    Some((&inside[..end], inside[end + 1..].trim_start()))
}

/// Splits after the first word that ends in a colon and a number. The name of a file may hold spaces.
fn split_position(text: &str) -> Option<(&str, &str)> {
    let ends = text.match_indices(' ').map(|(end, _)| end).chain([text.len()]);
    let is_position =
        |&end: &usize| text[..end].rsplit_once(':').is_some_and(|(_, last)| last.parse::<u32>().is_ok());
    ends.into_iter().find(is_position).map(|end| (&text[..end], text[end..].trim_start()))
}

impl Position {
    /// Reads `file:line:column`, `line:line:column` or `col:column`.
    fn advance(&mut self, text: &str) -> &Self {
        let mut parts = text.rsplitn(3, ':');
        if let Some(Ok(column)) = parts.next().map(str::parse) {
            self.column = column;
            self.line = parts.next().and_then(|line| line.parse().ok()).unwrap_or(self.line);
            if let Some(file) = parts.next().filter(|&file| file != "line") {
                self.file = file.into();
            }
        }
        self
    }
}

impl<'t, 'u> Node<'t, 'u> {
    fn line(self) -> &'t Line {
        &self.tree.lines[self.index]
    }

    /// clang's class for the node, such as `VarDecl` or `ExtVectorType`.
    pub fn kind(self) -> &'t str {
        &self.line().kind
    }

    /// A number that a declaration shares with each line that refers to it.
    pub fn identity(self) -> usize {
        self.line().address
    }

    /// All that follows the node's kind, address and positions.
    pub fn text(self) -> &'t str {
        &self.line().text
    }

    /// `file:line:column`.
    pub fn position(self) -> String {
        let Position { file, line, column } = &self.line().position;
        format!("{file}:{line}:{column}")
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let inside = move |index: usize| (index < self.line().end).then_some(Self { index, ..self });
        std::iter::successors(inside(self.index + 1), move |child| inside(child.line().end))
    }

    /// The first child of this kind.
    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    /// The node and all inside it, in the order of the source.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.line().end).map(move |index| Self { index, ..self })
    }

    /// The type of a variable, a parameter, a field or a function.
    pub fn dump_type(self) -> Option<Tree<'u>> {
        let has_type = matches!(self.kind(), "VarDecl" | "ParmVarDecl" | "FieldDecl" | "FunctionDecl");
        has_type.then(|| Tree::dump(self.identity(), bridge::gpuDumpTypeOf))
    }

    /// The declaration that a line inside a type refers to.
    pub fn dump_declaration(self) -> Option<Tree<'u>> {
        let refers =
            matches!(self.kind(), "CXXRecord" | "ClassTemplateSpecialization" | "Typedef" | "TypeAlias");
        refers.then(|| Tree::dump(self.identity(), bridge::gpuDumpDeclaration))
    }

    /// The bits of a number or of a matrix.
    pub fn width(self) -> Option<u32> {
        // SAFETY: both addresses are from clang's lines, for a declaration and for a type.
        matches!(self.kind(), "BuiltinType" | "ConstantMatrixType")
            .then(|| unsafe { bridge::gpuWidthOfType(self.tree.declaration, self.identity()) } as u32)
    }
}
