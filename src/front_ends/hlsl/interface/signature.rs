//! Flattens the parameters and the result of an entry point into signals, and says where each goes.

use super::system_values::{PASSED_ON, Point, SystemValue};
use crate::dialects::shapes::{Scalar, Shape, stored_type};
use crate::front_ends::hlsl::source::{Attributes, Declaration};
use crate::ir::{Error, Module, Result, Type};

/// No device has as many locations.
const MAX_LOCATIONS: u32 = 1024;

/// What has one semantic: a scalar, a vector, a matrix, or an array of those.
pub struct Signal {
    /// As the source spells it, without its index.
    pub semantic: String,
    pub index: u32,
    pub shape: Shape,
    /// The signal's own attributes, and those of the structs and the parameter around it.
    pub attributes: Attributes,
    pub position: String,
    /// The parameter that holds it, or for the result the count of parameters.
    pub holder: usize,
    /// In bytes, from the start of that.
    pub offset: u64,
    pub place: Assignment,
}

#[derive(Clone, Copy)]
pub enum Assignment {
    Location(u32),
    BuiltIn(&'static SystemValue),
}

/// One location's worth of a signal.
pub struct Row {
    /// The indices that lead to it in the signal's variable.
    pub indices: Vec<u32>,
    /// Where each of its lanes is, from the start of the signal.
    pub offsets: Vec<u64>,
}

/// The type that clang keeps a value in: a packed struct, with a matrix as an array of its numbers.
pub fn memory_type(module: Module, shape: &Shape) -> Type {
    match *shape {
        Shape::Scalar(scalar) => stored_type(module, scalar),
        Shape::Vector(scalar, lanes) => stored_type(module, scalar).vector_of(lanes),
        Shape::Matrix(matrix) => {
            stored_type(module, matrix.scalar).array_of((matrix.rows * matrix.columns).into())
        }
        Shape::Array(ref element, count) => memory_type(module, element).array_of(count.into()),
        Shape::Struct(ref whole) => {
            let fields: Vec<Type> =
                whole.fields.iter().map(|field| memory_type(module, &field.shape)).collect();
            module.struct_type(&fields, true)
        }
        Shape::Opaque(_) => module.struct_type(&[], true),
    }
}

/// The scalar of a signal's shape, and how many lanes each of its rows has. A matrix has one location for each row.
pub fn row_shape(shape: &Shape) -> Option<(Scalar, u32)> {
    match *shape {
        Shape::Scalar(scalar) => Some((scalar, 1)),
        Shape::Vector(scalar, lanes) => Some((scalar, lanes)),
        Shape::Matrix(matrix) => {
            Some((matrix.scalar, if matrix.columns == 1 { matrix.rows } else { matrix.columns }))
        }
        Shape::Array(ref element, _) => row_shape(element),
        Shape::Struct(_) | Shape::Opaque(_) => None,
    }
}

/// The lengths of the arrays around a signal's rows, from the outermost in.
pub fn dimensions(shape: &Shape) -> Vec<u32> {
    match *shape {
        Shape::Matrix(matrix) if matrix.rows > 1 && matrix.columns > 1 => vec![matrix.rows],
        Shape::Array(ref element, count) => [vec![count], dimensions(element)].concat(),
        _ => Vec::new(),
    }
}

fn row_count(shape: &Shape) -> u32 {
    dimensions(shape).into_iter().fold(1, u32::saturating_mul)
}

pub fn rows(module: Module, shape: &Shape) -> Vec<Row> {
    let (scalar, lanes) = row_shape(shape).expect("a signal holds numbers");
    let row = |indices: Vec<u32>, cell: &dyn Fn(u32) -> u32| Row {
        indices,
        offsets: (0..lanes).map(|lane| u64::from(cell(lane) * scalar.bytes())).collect(),
    };
    match *shape {
        Shape::Matrix(matrix) if matrix.rows > 1 && matrix.columns > 1 => {
            let (down, across) =
                if matrix.is_row_major_in_ir { (matrix.columns, 1) } else { (1, matrix.rows) };
            (0..matrix.rows).map(|number| row(vec![number], &|lane| number * down + lane * across)).collect()
        }
        Shape::Array(ref element, count) => {
            let stride = module.member_offset(memory_type(module, shape), 1).expect("it has a size");
            let in_element = |number: u32| {
                rows(module, element).into_iter().map(move |Row { indices, offsets }| Row {
                    indices: [vec![number], indices].concat(),
                    offsets: offsets.iter().map(|offset| offset + u64::from(number) * stride).collect(),
                })
            };
            (0..count).flat_map(in_element).collect()
        }
        _ => vec![row(Vec::new(), &|lane| lane)],
    }
}

/// The signals at one point of a stage.
pub struct Signature {
    module: Module,
    point: Point,
    pub signals: Vec<Signal>,
}

impl Signature {
    pub fn new(module: Module, point: Point) -> Self {
        Self { module, point, signals: Vec::new() }
    }

    pub fn add(&mut self, declaration: &Declaration, holder: usize) -> Result {
        self.flatten(declaration, &Attributes::default(), &mut None, (holder, 0))
    }

    /// The semantic of a struct overrules those of its fields, which count on from its index.
    fn flatten(
        &mut self,
        declaration: &Declaration,
        outer: &Attributes,
        inherited: &mut Option<(String, u32)>,
        (holder, offset): (usize, u64),
    ) -> Result {
        let Declaration { name, shape, fields, position, .. } = declaration;
        let refuse = |problem: &str| Err(Error::in_source(position, format!("'{name}' {problem}")));
        let attributes = declaration.attributes.inside(outer);
        let mut own = declaration
            .attributes
            .get("semantic")
            .map(|it| (it.word(0).to_owned(), it.numbers.first().copied().unwrap_or(0)));
        let semantic = if inherited.is_some() { inherited } else { &mut own };
        if let Shape::Struct(whole) = shape {
            if whole.fields.iter().any(|field| field.bits.is_some() || !field.shape.has_data()) {
                return refuse("has a bit-field, a resource or an empty struct, which no stage can pass on");
            }
            let ty = memory_type(self.module, shape);
            for (number, field) in (0..).zip(fields.iter()) {
                let start = self.module.member_offset(ty, number).expect("the field exists");
                self.flatten(field, &attributes, semantic, (holder, offset + start))?;
            }
            return Ok(());
        }
        if row_shape(shape).is_none() {
            return refuse(
                "is a resource, a patch or an array of structs, which no stage can pass on; give each number a semantic",
            );
        } else if row_count(shape) > MAX_LOCATIONS {
            return refuse(&format!("takes over {MAX_LOCATIONS} locations"));
        }
        let Some((text, next)) = semantic else {
            return refuse(
                "has no semantic; give it one, or if it is uniform, declare it outside the entry point",
            );
        };
        let index = *next;
        let capitals = text.to_ascii_uppercase();
        *next = next.saturating_add(row_count(shape));
        if self.signals.iter().any(|other| other.index == index && other.semantic.eq_ignore_ascii_case(text))
        {
            return refuse(&format!("has the semantic {text}{index} of another; give each its own"));
        }

        let asked = attributes.get("vk::builtin").map(|attribute| attribute.word(0));
        let is_target = self.point == Point::PixelOut && capitals == "SV_TARGET";
        let is_plain = self.point != Point::ComputeIn
            && (!capitals.starts_with("SV_") || PASSED_ON.contains(&&*capitals));
        let place = match SystemValue::find(asked.unwrap_or(&capitals), self.point) {
            Some(value) => Assignment::BuiltIn(value),
            None if asked.is_none() && (is_target || is_plain) => Assignment::Location(index),
            None => {
                let way =
                    if matches!(self.point, Point::VertexOut | Point::PixelOut) { "output" } else { "input" };
                return refuse(&format!("is {}, which is no {way} of this stage", asked.unwrap_or(text)));
            }
        };
        let semantic = text.clone();
        let shape = shape.clone();
        let position = position.clone();
        self.signals.push(Signal { semantic, index, shape, attributes, position, holder, offset, place });
        Ok(())
    }

    /// Either all signals name their locations, or none does. `SV_TargetN` is at N unless it names another.
    pub fn assign_locations(&mut self, sorts_semantics: bool) -> Result {
        let mut located: Vec<&mut Signal> =
            self.signals.iter_mut().filter(|it| matches!(it.place, Assignment::Location(_))).collect();
        if sorts_semantics {
            located.sort_by_key(|signal| signal.name());
        }
        let is_explicit = located.iter().any(|signal| signal.attributes.has("vk::location"));
        let mut next = 0;
        let mut taken = Vec::new();
        for signal in located {
            let refuse = |problem: &str| {
                Err(Error::in_source(&signal.position, format!("{} {problem}", signal.name())))
            };
            let first = match signal.attributes.number("vk::location") {
                Some(location) => location,
                None if signal.semantic.eq_ignore_ascii_case("SV_TARGET") => signal.index,
                None if is_explicit => {
                    return refuse("has no vk::location, and others have one; give one to all or to none");
                }
                None => next,
            };
            let (scalar, lanes) = row_shape(&signal.shape).expect("a signal holds numbers");
            next = first.saturating_add(row_count(&signal.shape) * (scalar.bytes() * lanes).div_ceil(16));
            let blend_source = signal.attributes.number("vk::index").unwrap_or(0);
            if taken.iter().any(|&(start, end, source)| source == blend_source && start < next && first < end)
            {
                return refuse(&format!("shares location {first} or the next with another; move either"));
            }
            taken.push((first, next, blend_source));
            signal.place = Assignment::Location(first);
        }
        Ok(())
    }
}

impl Signal {
    /// The semantic as it is written, such as `TEXCOORD1`. The index 0 is left out.
    pub fn name(&self) -> String {
        if self.index == 0 { self.semantic.clone() } else { format!("{}{}", self.semantic, self.index) }
    }
}
