//! Where each member of a buffer lies, under each of dxc's four sets of rules.
//!
//! | Rules | Constant buffers | Structured buffers and push constants |
//! |---|---|---|
//! | `dx` | Rows of 16 bytes. A struct, an element and a column start one, and the next member may share their last. | C's, with a vector as an array |
//! | `vulkan` | `std140`, but a vector is aligned like one lane unless it would cross into the next row | `std430`, with the same exception |
//! | `gl` | `std140` | `std430` |
//! | `scalar` | C's | C's |

use gpu_spirv_fixups as fixups;

use super::shapes::{Field, Matrix, Rules, Scalar, Shape};

pub const ROW: u64 = 16;

/// The rules for one buffer.
#[derive(Clone, Copy)]
pub struct Packing {
    pub rules: Rules,
    pub is_uniform: bool,
}

pub struct Layout {
    pub size: u64,
    alignment: u64,
    pub kind: Kind,
}

pub enum Kind {
    /// A vector of one lane stands for a scalar.
    Vector(Scalar, u32),
    /// The stride is from one row or column to the next.
    Matrix(Matrix, u64),
    Array {
        element: Box<Layout>,
        count: u32,
        stride: u64,
    },
    /// The members that take room, in the order of the source.
    Struct {
        name: String,
        members: Vec<Member>,
    },
}

pub struct Member {
    pub field: Field,
    pub offset: u64,
    pub layout: Layout,
}

fn round_up(offset: u64, alignment: u64) -> u64 {
    offset.div_ceil(alignment).saturating_mul(alignment)
}

fn straddles(offset: u64, size: u64) -> bool {
    if size <= ROW { offset % ROW + size > ROW } else { !offset.is_multiple_of(ROW) }
}

/// The alignment of a vector in `std140` and `std430`.
fn vector_alignment(scalar: Scalar, lanes: u32) -> u64 {
    u64::from(scalar.bytes() * lanes.next_power_of_two())
}

impl Packing {
    fn is_c(self) -> bool {
        self.rules == Rules::Scalar || (self.rules == Rules::Dx && !self.is_uniform)
    }

    fn has_rows(self) -> bool {
        self.rules == Rules::Dx && self.is_uniform
    }

    /// The alignment of an array, a matrix or a struct whose members have this one.
    fn aggregate_alignment(self, alignment: u64) -> u64 {
        if self.is_uniform && !self.is_c() { alignment.max(ROW) } else { alignment }
    }

    /// Places each member. It recurses once for each level of the shape.
    pub fn lay_out(self, shape: &Shape) -> Layout {
        match shape {
            &Shape::Scalar(scalar) => self.vector(scalar, 1),
            &Shape::Vector(scalar, lanes) => self.vector(scalar, lanes),
            &Shape::Matrix(matrix) => self.matrix(matrix),
            Shape::Array(element, count) => self.array(self.lay_out(element), *count),
            Shape::Struct(whole) => self.structure(&whole.name, &whole.fields),
            Shape::Opaque(name) => self.structure(name, &[]),
        }
    }

    fn vector(self, scalar: Scalar, lanes: u32) -> Layout {
        let is_like_array = matches!(self.rules, Rules::Dx | Rules::Scalar);
        let alignment = vector_alignment(scalar, if is_like_array { 1 } else { lanes });
        Layout { size: u64::from(scalar.bytes() * lanes), alignment, kind: Kind::Vector(scalar, lanes) }
    }

    fn array(self, element: Layout, count: u32) -> Layout {
        let alignment = self.aggregate_alignment(element.alignment);
        let stride = round_up(element.size, alignment);
        let last = if self.has_rows() { element.size } else { stride };
        let size = stride.saturating_mul(count.saturating_sub(1).into()).saturating_add(last);
        Layout { size, alignment, kind: Kind::Array { element: Box::new(element), count, stride } }
    }

    /// A matrix of one row or of one column is a vector, unless each of its numbers starts a row of the buffer.
    fn matrix(self, matrix: Matrix) -> Layout {
        let (count, lanes) = matrix.vectors(matrix.is_row_major);
        if count == 1 || (lanes == 1 && !self.has_rows()) {
            let stride = u64::from(matrix.scalar.bytes() * lanes);
            return Layout {
                kind: Kind::Matrix(matrix, stride),
                ..self.vector(matrix.scalar, count * lanes)
            };
        }
        let vectors = self.array(self.vector(matrix.scalar, lanes), count);
        let Kind::Array { stride, .. } = vectors.kind else { unreachable!("it is an array") };
        Layout { kind: Kind::Matrix(matrix, stride), ..vectors }
    }

    fn structure(self, name: &str, fields: &[Field]) -> Layout {
        let mut members = Vec::new();
        let mut next = 0;
        let mut end = 0;
        let mut alignment = 1;
        for field in fields.iter().filter(|field| field.shape.has_data()) {
            let layout = self.lay_out(&field.shape);
            let offset = field.offset.map_or_else(|| self.place(&layout, next), u64::from);
            next = offset.saturating_add(layout.size);
            end = next.max(end);
            alignment = layout.alignment.max(alignment);
            members.push(Member { field: field.clone(), offset, layout });
        }
        let alignment = self.aggregate_alignment(alignment);
        let size = if self.has_rows() { end } else { round_up(end, alignment) };
        Layout { size, alignment, kind: Kind::Struct { name: name.to_owned(), members } }
    }

    /// Where a member starts that follows `end`.
    fn place(self, member: &Layout, end: u64) -> u64 {
        let is_relaxed = self.rules == Rules::Vulkan || self.has_rows();
        let Some((scalar, _)) = member.as_vector().filter(|_| is_relaxed) else {
            return round_up(end, member.alignment);
        };
        let start = round_up(end, if scalar.bytes() <= 4 { scalar.bytes().into() } else { member.alignment });
        if straddles(start, member.size) { round_up(start, ROW) } else { start }
    }
}

impl Layout {
    /// The scalar and the count of lanes, if it is a scalar, a vector, or a matrix that lies like one.
    pub fn as_vector(&self) -> Option<(Scalar, u32)> {
        match self.kind {
            Kind::Vector(scalar, lanes) => Some((scalar, lanes)),
            Kind::Matrix(Matrix { scalar, rows, columns, .. }, _) if rows.min(columns) == 1 => {
                Some((scalar, rows * columns))
                    .filter(|_| self.size == u64::from(scalar.bytes() * rows * columns))
            }
            _ => None,
        }
    }

    /// A member that starts inside another.
    pub fn overlap(&self) -> Option<&Field> {
        match &self.kind {
            Kind::Array { element, .. } => element.overlap(),
            Kind::Struct { members, .. } => {
                let sorted = sorted(members);
                let pair = sorted
                    .windows(2)
                    .find(|pair| pair[0].offset.saturating_add(pair[0].layout.size) > pair[1].offset);
                pair.map(|pair| &pair[1].field)
                    .or_else(|| members.iter().find_map(|member| member.layout.overlap()))
            }
            _ => None,
        }
    }

    /// The alignment that Vulkan asks of it without the feature `scalarBlockLayout`. `None` if it needs that feature.
    pub fn standard_alignment(&self, is_uniform: bool) -> Option<u64> {
        if let Some((scalar, lanes)) = self.as_vector() {
            return Some(vector_alignment(scalar, lanes));
        }
        let extended = |alignment: u64| if is_uniform { alignment.max(ROW) } else { alignment };
        let repeated =
            |element: u64, stride: u64| Some(extended(element)).filter(|&it| stride.is_multiple_of(it));
        match &self.kind {
            Kind::Vector(..) => None,
            Kind::Matrix(matrix, stride) => {
                repeated(vector_alignment(matrix.scalar, matrix.vectors(matrix.is_row_major).1), *stride)
            }
            Kind::Array { element, stride, .. } => repeated(element.standard_alignment(is_uniform)?, *stride),
            Kind::Struct { members, .. } => {
                let mut free = 0;
                let mut largest = 1;
                for &Member { offset, ref layout, .. } in sorted(members) {
                    let alignment = layout.standard_alignment(is_uniform)?;
                    let (is_aligned, end) = match layout.as_vector() {
                        Some((scalar, _)) => (
                            offset.is_multiple_of(scalar.bytes().into()) && !straddles(offset, layout.size),
                            layout.size,
                        ),
                        None => (offset.is_multiple_of(alignment), round_up(layout.size, alignment)),
                    };
                    if !is_aligned || offset < free {
                        return None;
                    }
                    (free, largest) = (offset + end, alignment.max(largest));
                }
                Some(extended(largest))
            }
        }
    }

    /// Whether each of its numbers has 32 bits.
    pub fn has_only_words(&self) -> bool {
        match &self.kind {
            Kind::Vector(scalar, _) | Kind::Matrix(Matrix { scalar, .. }, _) => scalar.bytes() == 4,
            Kind::Array { element, .. } => element.has_only_words(),
            Kind::Struct { members, .. } => members.iter().all(|member| member.layout.has_only_words()),
        }
    }

    /// The type that reflection is to find.
    pub fn describe(&self) -> fixups::Type {
        if let Some((scalar, lanes)) = self.as_vector() {
            return describe_vector(scalar, lanes);
        }
        match self.kind {
            Kind::Vector(scalar, lanes) => describe_vector(scalar, lanes),
            Kind::Matrix(matrix, stride) => {
                describe_matrix(matrix.scalar, matrix.vectors(matrix.is_row_major), stride as u32)
            }
            Kind::Array { ref element, count, stride } => {
                fixups::Type::Array { element: Box::new(element.describe()), count, stride: stride as u32 }
            }
            Kind::Struct { ref name, ref members } => {
                let describe = |member: &Member| fixups::Member {
                    name: member.field.name.clone(),
                    offset: member.offset as u32,
                    ty: member.layout.describe(),
                };
                fixups::Type::Struct { name: name.clone(), members: members.iter().map(describe).collect() }
            }
        }
    }
}

/// The members in the order of their offsets.
pub fn sorted(members: &[Member]) -> Vec<&Member> {
    let mut sorted: Vec<&Member> = members.iter().collect();
    sorted.sort_by_key(|member| member.offset);
    sorted
}

/// Outside the shader, a bool is a `uint`.
pub fn describe_vector(scalar: Scalar, lanes: u32) -> fixups::Type {
    let scalar = if scalar == Scalar::Bool { Scalar::Unsigned(32) } else { scalar };
    if lanes == 1 { fixups::Type::Scalar(scalar) } else { fixups::Type::Vector(scalar, lanes) }
}

/// SPIR-V has matrices only of floating-point numbers. Any other is an array of its vectors.
pub fn describe_matrix(scalar: Scalar, (count, lanes): (u32, u32), stride: u32) -> fixups::Type {
    match scalar {
        Scalar::Float(_) if lanes > 1 => fixups::Type::Matrix { scalar, rows: lanes, columns: count, stride },
        _ => fixups::Type::Array { element: Box::new(describe_vector(scalar, lanes)), count, stride },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FLOAT: Shape = Shape::Scalar(Scalar::Float(32));
    const FLOAT3: Shape = Shape::Vector(Scalar::Float(32), 3);

    fn offsets(rules: Rules, is_uniform: bool, shapes: &[Shape]) -> Vec<u64> {
        let field =
            |shape: &Shape| Field { name: String::new(), shape: shape.clone(), offset: None, bits: None };
        let layout = Packing { rules, is_uniform }.structure("", &Vec::from_iter(shapes.iter().map(field)));
        let Kind::Struct { members, .. } = layout.kind else { unreachable!() };
        members.iter().map(|member| member.offset).collect()
    }

    #[test]
    fn a_vector_moves_to_the_next_row_where_its_rules_say() {
        let shapes = [FLOAT, FLOAT3, FLOAT, FLOAT, FLOAT3];
        assert_eq!(offsets(Rules::Dx, true, &shapes), [0, 4, 16, 20, 32]);
        assert_eq!(offsets(Rules::Dx, false, &shapes), [0, 4, 16, 20, 24]);
        assert_eq!(offsets(Rules::Vulkan, false, &shapes), [0, 4, 16, 20, 32]);
        assert_eq!(offsets(Rules::Gl, false, &shapes), [0, 16, 28, 32, 48]);
    }

    #[test]
    fn only_directx_fills_the_last_row_of_an_array() {
        let shapes = [Shape::Array(FLOAT.into(), 2), FLOAT];
        assert_eq!(offsets(Rules::Dx, true, &shapes), [0, 20]);
        assert_eq!(offsets(Rules::Vulkan, true, &shapes), [0, 32]);
        assert_eq!(offsets(Rules::Scalar, true, &shapes), [0, 8]);
    }
}
