//! Reads the type of a declaration from clang's dump of it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::attributes::{Attributes, undisguised};
use super::{Declaration, Resource};
use crate::analysis::memory::type_facts::{MAX_DEPTH, MAX_LEAVES};
use crate::dialects::shapes::{Field, Matrix, Scalar, Shape, Struct};
use crate::ir::clang::Node;

/// Ends the name of the opaque shape that stands for a struct which is too large to read.
pub const PAST_LIMITS: &str = ", which has over 65,536 members or nests over 255 deep";

#[derive(Clone)]
struct Type {
    shape: Shape,
    fields: Rc<[Declaration]>,
    /// For a resource or an array of them: its class, and the type of its contents.
    resource: Option<Rc<(String, Type)>>,
    /// How many fields it has at all depths, with an array as one element.
    size: u64,
    depth: usize,
}

#[derive(Default)]
pub struct Types {
    records: FxHashMap<usize, Type>,
    definitions: FxHashMap<String, Type>,
    /// How a buffer holds a matrix that does not say, at the place in the source that is being read.
    pub is_row_major: bool,
    /// Whether clang itself has been told to keep matrices row by row.
    pub is_ir_row_major: bool,
    open_records: usize,
}

impl From<Shape> for Type {
    fn from(shape: Shape) -> Self {
        Self { shape, fields: Rc::new([]), resource: None, size: 1, depth: 1 }
    }
}

/// The name in `used name 'type'`.
pub fn name_of<'t>(declaration: Node<'t, '_>) -> &'t str {
    let words = declaration.text().split('\'').next().unwrap_or_default().split_whitespace();
    words.last().map_or("", undisguised)
}

/// The first type that a line quotes, as the source spells it.
pub fn spelling<'t>(node: Node<'t, '_>) -> &'t str {
    node.text().split('\'').nth(1).unwrap_or_default()
}

fn order_in(attributes: &Attributes) -> Option<bool> {
    attributes.has("row_major").then_some(true).or(attributes.has("column_major").then_some(false))
}

fn inner_types<'t, 'u>(node: Node<'t, 'u>) -> impl Iterator<Item = Node<'t, 'u>> {
    node.children().filter(|child| child.kind().ends_with("Type"))
}

impl Types {
    /// `gpu-clang` makes an annotated struct of each `#pragma pack_matrix`.
    pub fn follow_pragma(&mut self, node: Node) {
        if node.kind() == "CXXRecordDecl" {
            self.is_row_major = order_in(&Attributes::of(node)).unwrap_or(self.is_row_major);
        }
    }

    pub fn declaration(&mut self, node: Node) -> Declaration {
        self.read_declaration(node).0
    }

    /// `Err` gives the declaration of what is no resource.
    pub fn resource(&mut self, node: Node) -> Result<Resource, Declaration> {
        let (declaration, ty) = self.read_declaration(node);
        let Some((class, contents)) = ty.resource.as_deref().cloned() else { return Err(declaration) };
        let is_narrow =
            ["half", "min10", "min12", "min16"].iter().any(|word| node.text().contains(&format!("<{word}")));
        let declaration = Declaration { shape: contents.shape, fields: contents.fields, ..declaration };
        let argument = spelling(node)
            .split_once('<')
            .and_then(|(_, rest)| rest.rsplit_once('>'))
            .filter(|it| !it.0.is_empty());
        let spelling = class.to_lowercase()
            + &argument.map(|(argument, _)| format!(":<{argument}>")).unwrap_or_default();
        Ok(Resource { declaration, class, spelling, is_narrow })
    }

    fn read_declaration(&mut self, node: Node) -> (Declaration, Type) {
        let attributes = Attributes::of(node);
        let order = order_in(&attributes);
        let tree = node.dump_type().expect("it is a variable, a field or a function");
        let ty = match node.kind() {
            "FunctionDecl" => {
                let signature = tree.root().descendants().find(|part| part.kind() == "FunctionProtoType");
                self.read(signature.and_then(|it| inner_types(it).next()).unwrap_or(tree.root()), order)
            }
            _ => self.read(tree.root(), order),
        };
        let name = name_of(node).to_owned();
        let position = node.position();
        (Declaration { name, shape: ty.shape.clone(), fields: ty.fields.clone(), attributes, position }, ty)
    }

    /// `order` says whether a matrix is declared as row-major. It recurses once for each level of the type.
    fn read(&mut self, mut node: Node, mut order: Option<bool>) -> Type {
        let mut typedefs = Vec::new();
        let mut order_in_ir = None;
        loop {
            let count =
                || node.text().rsplit('\'').next()?.split_whitespace().find_map(|word| word.parse().ok());
            let inner = inner_types(node).last();
            match (node.kind(), inner) {
                ("BuiltinType", _) => {
                    if let Some(scalar) = scalar(spelling(node), || node.width()) {
                        return Shape::Scalar(scalar).into();
                    }
                }
                ("EnumType", _) => return Shape::Scalar(Scalar::Signed(32)).into(),
                ("ExtVectorType", Some(lane)) => {
                    if let (Shape::Scalar(scalar), Some(lanes)) = (self.read(lane, order).shape, count()) {
                        return Shape::Vector(scalar, lanes).into();
                    }
                }
                ("ConstantArrayType" | "ArrayParameterType" | "IncompleteArrayType", Some(element)) => {
                    order = order.or_else(|| order_of_typedefs(&typedefs));
                    let element = self.read(element, order);
                    let shape = Shape::Array(Rc::new(element.shape.clone()), count().unwrap_or(0));
                    return Type { shape, depth: element.depth + 1, ..element };
                }
                ("ConstantMatrixType", _) => {
                    let is_row_major_in_ir = order_in_ir.unwrap_or(self.is_ir_row_major);
                    let declared = order.or_else(|| order_of_typedefs(&typedefs)).or(order_in_ir);
                    let is_row_major = declared.unwrap_or(self.is_row_major || self.is_ir_row_major);
                    if let Some((scalar, rows, columns)) = matrix_parts(node) {
                        return Shape::Matrix(Matrix {
                            scalar,
                            rows,
                            columns,
                            is_row_major,
                            is_row_major_in_ir,
                        })
                        .into();
                    }
                }
                ("RecordType", _) => return self.record(node),
                ("AttributedType", _) if spelling(node).contains("_major)") => {
                    order_in_ir = order_in_ir.or(Some(spelling(node).contains("(row_major)")));
                }
                ("TypedefType", _) => typedefs.extend(node.children().next()),
                _ => {}
            }
            match inner {
                Some(inner) => node = inner,
                None => return Shape::Opaque(spelling(node).to_owned()).into(),
            }
        }
    }

    fn record(&mut self, ty: Node) -> Type {
        let Some(reference) =
            ty.children().find(|child| matches!(child.kind(), "CXXRecord" | "ClassTemplateSpecialization"))
        else {
            return Shape::Opaque(spelling(ty).to_owned()).into();
        };
        if let Some(known) = self.records.get(&reference.identity()) {
            return known.clone();
        }
        let name = spelling(reference);
        let read = self
            .within_limits(name, |types| Some(types.read_record(name, reference.dump_declaration()?.root())));
        self.records.insert(reference.identity(), read.clone());
        read
    }

    /// The dump gives a base only by its name, so this knows only those that are no templates.
    fn base(&mut self, base: Node) -> Type {
        let name =
            base.text().rsplit('\'').nth(1).unwrap_or_default().rsplit("::").next().unwrap_or_default();
        self.definitions.get(name).cloned().unwrap_or_else(|| Shape::Opaque(name.to_owned()).into())
    }

    /// Reads a struct where it is defined, so that a later one can name it as its base.
    pub fn define(&mut self, record: Node) {
        let words: Vec<&str> = record.text().split_whitespace().collect();
        if let Some(&[name, _]) = words.windows(2).find(|pair| pair[1] == "definition") {
            let read = self.within_limits(name, |types| Some(types.read_record(name, record)));
            self.records.insert(record.identity(), read.clone());
            self.definitions.insert(name.to_owned(), read);
        }
    }

    fn within_limits(&mut self, name: &str, read: impl FnOnce(&mut Self) -> Option<Type>) -> Type {
        self.open_records += 1;
        let read = if self.open_records < MAX_DEPTH { read(self) } else { None };
        self.open_records -= 1;
        let read = read.filter(|read| read.size <= MAX_LEAVES && read.depth < MAX_DEPTH);
        read.unwrap_or_else(|| Type {
            size: MAX_LEAVES,
            ..Shape::Opaque(format!("{name}{PAST_LIMITS}")).into()
        })
    }

    fn read_record(&mut self, name: &str, record: Node) -> Type {
        if record.child("FieldDecl").is_some_and(|field| name_of(field) == "__handle") {
            let argument = record.child("TemplateArgument");
            let contents = match argument.and_then(|argument| inner_types(argument).next()) {
                Some(argument) => self.read(argument, None),
                None => Shape::Scalar(Scalar::Unsigned(32)).into(),
            };
            return Type {
                resource: Some(Rc::new((name.to_owned(), contents))),
                ..Shape::Opaque(name.to_owned()).into()
            };
        }

        let mut declarations = Vec::new();
        let mut members = Vec::new();
        let mut size = 1;
        let mut depth = 1;
        for base in record.children().filter(|child| matches!(child.kind(), "public" | "private")) {
            let Type { shape, fields, size: base_size, depth: base_depth, .. } = self.base(base);
            (size, depth) = (size + base_size, depth.max(base_depth + 1));
            members.push(Field::new("", shape.clone()));
            let position = record.position();
            declarations.push(Declaration {
                name: String::new(),
                shape,
                fields,
                attributes: Attributes::default(),
                position,
            });
        }
        for node in record.children() {
            self.follow_pragma(node);
            if node.kind() != "FieldDecl" {
                continue;
            }
            let (declaration, ty) = self.read_declaration(node);
            (size, depth) = (size + ty.size, depth.max(ty.depth + 1));
            let width = node.child("ConstantExpr").and_then(|width| {
                width.children().find_map(|value| value.text().strip_prefix("Int ")?.parse().ok())
            });
            add_field(&mut members, &declaration, width);
            declarations.push(declaration);
        }
        let shape = Shape::Struct(Rc::new(Struct { name: name.to_owned(), fields: members }));
        Type { shape, fields: declarations.into(), resource: None, size, depth }
    }
}

/// Bit-fields of one type share a word for as long as they fit.
pub fn add_field(members: &mut Vec<Field>, declaration: &Declaration, bits: Option<u32>) {
    if let (Some(bits), Shape::Scalar(scalar)) = (bits, &declaration.shape)
        && let Some(Field { shape: Shape::Scalar(last), bits: Some(used), .. }) = members.last_mut()
        && last == scalar
        && *used + bits <= 8 * scalar.bytes()
    {
        *used += bits;
        return;
    }
    let offset = declaration.attributes.offset();
    members.push(Field { offset, bits, ..Field::new(&declaration.name, declaration.shape.clone()) });
}

fn order_of_typedefs(typedefs: &[Node]) -> Option<bool> {
    typedefs.iter().find_map(|typedef| order_in(&Attributes::of(typedef.dump_declaration()?.root())))
}

/// The parts of `matrix<float, 3, 4>`. The dump has no line for the element.
fn matrix_parts(node: Node) -> Option<(Scalar, u32, u32)> {
    let mut parts = spelling(node).strip_prefix("matrix<")?.strip_suffix('>')?.rsplitn(3, ", ");
    let columns: u32 = parts.next()?.parse().ok()?;
    let rows: u32 = parts.next()?.parse().ok()?;
    Some((scalar(parts.next()?, || Some(node.width()? / (rows * columns)))?, rows, columns))
}

fn scalar(spelling: &str, width: impl Fn() -> Option<u32>) -> Option<Scalar> {
    let name = spelling.trim_start_matches("hlsl::");
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    Some(match name {
        "bool" => Scalar::Bool,
        _ if starts_with(&["half", "float", "double"]) => Scalar::Float(width()?),
        _ if starts_with(&["short", "int", "long"]) => Scalar::Signed(width()?),
        _ if starts_with(&["unsigned", "uint"]) => Scalar::Unsigned(width()?),
        _ => return None,
    })
}
