//! Where each member of one of clang's types lies in a layout.

use crate::analysis::memory::linear::Linear;
use crate::analysis::memory::place::{Interior, Step, stored_size};
use crate::dialects::layout::{Kind, Layout, Member};
use crate::dialects::shapes::{Matrix, Scalar};
use crate::dialects::vulkan;
use crate::ir::{Builder, Interval, Module, Type};
use crate::utils::access_chains::Unplaced;
use crate::utils::access_chains::location::{divide, evaluate, within};

/// A mapping follows clang's type, level by level.
pub enum Mapping {
    /// A scalar or a vector. Its lanes lie apart if it is a column of a matrix that the buffer holds row by row.
    Lanes {
        count: u64,
        stride: i64,
        are_apart: bool,
    },
    /// Each field with its offset. clang's padding has neither.
    Fields(Vec<Option<(i64, Mapping)>>),
    Elements {
        element: Box<Mapping>,
        count: u64,
        stride: i64,
    },
    /// A matrix as clang 22 declares it, as one array of all its numbers. The mapping is that of an array of vectors.
    Flat {
        lanes: i64,
        vectors: Box<Mapping>,
    },
}

/// Whether clang has put it into a struct to fill a gap, or for a member that holds no numbers.
fn is_filler(ty: Type) -> bool {
    vulkan::is_padding(ty)
        || (ty.is_aggregate() && !ty.holds(|part| part.bits().is_some_and(|bits| bits > 8)))
}

impl Mapping {
    /// `None` if clang's type has other members than the layout. It recurses once for each level of the type.
    pub fn new(module: Module, ty: Type, layout: &Layout) -> Option<Self> {
        match (&layout.kind, Interior::of(module, ty)) {
            (&Kind::Vector(scalar, lanes), _) => Self::lanes(ty, scalar, lanes, scalar.bytes().into()),
            (&Kind::Matrix(matrix, stride), Interior::Elements { element, count, .. }) => {
                Self::matrix(element, count, matrix, stride as i64)
            }
            (
                Kind::Array { element: inner, count, stride },
                Interior::Elements { element, count: found, .. },
            ) => {
                let element = Box::new(Self::new(module, element, inner)?);
                (found == u64::from(*count)).then_some(Self::Elements {
                    element,
                    count: found,
                    stride: *stride as i64,
                })
            }
            (Kind::Struct { members, .. }, Interior::Fields) => {
                let mut members = members.iter().peekable();
                let mut fields = Vec::new();
                // How many bytes of the next member's bit-fields the fields so far hold.
                let mut held = 0;
                for field in ty.members() {
                    fields.push(match members.peek().and_then(|member| Some((member, member.field.bits?))) {
                        // clang keeps only as many bytes of the word as its bit-fields need, and may split those.
                        Some((word, bits)) if !vulkan::is_padding(field) => {
                            let start = word.offset as i64 + held;
                            held += stored_size(module, field);
                            if held > word.layout.size as i64 {
                                return None;
                            } else if 8 * held >= i64::from(bits) {
                                (_, held) = (members.next(), 0);
                            }
                            Some((start, Self::bytes(field)?))
                        }
                        // A struct of small bit-fields looks like a filler.
                        _ if is_filler(field) => {
                            let mapped = members
                                .peek()
                                .filter(|_| field.holds(Type::is_struct))
                                .and_then(|next| Self::member(module, field, next));
                            mapped.inspect(|_| _ = members.next())
                        }
                        _ => Some(Self::member(module, field, members.next()?)?),
                    });
                }
                members.next().is_none().then_some(Self::Fields(fields))
            }
            _ => None,
        }
    }

    /// The member's offset, and its mapping.
    pub fn member(module: Module, ty: Type, member: &Member) -> Option<(i64, Self)> {
        let mapping = match (Self::new(module, ty, &member.layout), &member.layout.kind) {
            // In a constant buffer, clang puts the member of a base in the base's place.
            (None, Kind::Struct { members, .. }) if member.field.name.is_empty() && members.len() == 1 => {
                Self::member(module, ty, &members[0])?.1
            }
            (mapping, _) => mapping?,
        };
        Some((member.offset as i64, mapping))
    }

    /// An integer, or an array of bytes.
    fn bytes(ty: Type) -> Option<Self> {
        let whole = Self::Lanes { count: 1, stride: 0, are_apart: false };
        match ty.member(0).filter(|_| ty.is_array()) {
            Some(byte) => (byte.bits() == Some(8)).then(|| Self::Elements {
                element: Box::new(whole),
                count: ty.member_count(),
                stride: 1,
            }),
            None => ty.integer_width().map(|_| whole),
        }
    }

    fn lanes(ty: Type, scalar: Scalar, lanes: u32, stride: i64) -> Option<Self> {
        let fits = ty.lanes() == u64::from(lanes) && ty.scalar().bits() == Some(8 * scalar.bytes());
        fits.then(|| Self::Lanes {
            count: ty.lanes(),
            stride,
            are_apart: lanes > 1 && stride != i64::from(scalar.bytes()),
        })
    }

    fn matrix(element: Type, found: u64, matrix: Matrix, stride: i64) -> Option<Self> {
        let (count, lanes) = matrix.vectors(matrix.is_row_major_in_ir);
        let size = matrix.scalar.bytes().into();
        let (stride, lane_stride) =
            if matrix.is_row_major == matrix.is_row_major_in_ir { (stride, size) } else { (size, stride) };
        let is_flat = !element.is_vector() && lanes > 1;
        let vector = if is_flat { element.vector_of(lanes) } else { element };
        let element = Box::new(Self::lanes(vector, matrix.scalar, lanes, lane_stride)?);
        let vectors = Self::Elements { element, count: count.into(), stride };
        if is_flat {
            (found == u64::from(count * lanes))
                .then(|| Self::Flat { lanes: lanes.into(), vectors: Box::new(vectors) })
        } else {
            (found == u64::from(count)).then_some(vectors)
        }
    }

    /// Whether each member lies where it does in `ty`.
    pub fn is_identity(&self, module: Module, ty: Type) -> bool {
        match self {
            Self::Lanes { are_apart, .. } => !are_apart,
            Self::Fields(fields) => (0..).zip(fields).zip(ty.members()).all(|((index, field), member)| {
                field.as_ref().is_none_or(|(offset, field)| {
                    module.member_offset(ty, index) == Some(*offset as u64)
                        && field.is_identity(module, member)
                })
            }),
            Self::Elements { element, stride, .. } => {
                module.member_offset(ty, 1) == Some(*stride as u64)
                    && ty.member(0).is_some_and(|inner| element.is_identity(module, inner))
            }
            Self::Flat { .. } => false,
        }
    }

    /// The offset that these steps through clang's type lead to, or what to do for lack of one.
    pub fn offset(&self, build: Builder, steps: &[Step]) -> Result<Linear, Unplaced> {
        let Some((step, rest)) = steps.split_first() else {
            return match self {
                Self::Lanes { are_apart: true, .. } => Err(Unplaced::ByLane),
                _ => Ok(Linear::default()),
            };
        };
        match (self, step) {
            // Only the pieces of a copy arrive in a filler.
            (Self::Fields(fields), Step::Field(field)) => match &fields[*field as usize] {
                Some((start, field)) => Ok(field.offset(build, rest)?.shifted(*start)),
                None => Err(Unplaced::Dropped),
            },
            (Self::Elements { element, count, stride }, Step::Element(index)) => {
                Ok(element.offset(build, rest)?.plus(&within(build, index, *count).times(*stride)))
            }
            (Self::Flat { lanes, vectors }, Step::Element(index)) => {
                let (vector, lane) = divide(build, evaluate(build, index), *lanes);
                vectors.offset(
                    build,
                    &[vector, lane].map(|index| Step::Element(Linear::of(index, Interval::ALL))),
                )
            }
            (Self::Lanes { count, stride, .. }, Step::Element(lane)) => {
                Ok(within(build, lane, *count).times(*stride))
            }
            _ => unreachable!("the steps follow the type that this is the mapping of"),
        }
    }
}
