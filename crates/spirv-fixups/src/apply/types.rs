//! Declares a [`Type`], and finds the way to one of its members.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Dim, ImageFormat, Op, Word};

use super::editor::{Code, Editor, id, literal};
use crate::{Image, Scalar, Type};

/// A type that the module has now.
pub struct Declared {
    pub id: Word,
    pub parts: Parts,
}

pub enum Parts {
    None,
    Elements {
        element: Box<Declared>,
        count: u32,
        stride: u32,
    },
    /// In the order of their offsets, each with its offset and its index.
    Members(Vec<(u32, u32, Declared)>),
}

/// A place in a buffer: `bytes`, plus each index times its stride, from the largest stride down.
#[derive(Default)]
pub struct Offset {
    pub bytes: u32,
    pub indices: Vec<(Word, u32)>,
}

pub fn scalar(spirv: &mut Editor, scalar: Scalar) -> Word {
    let (opcode, operands) = match scalar {
        Scalar::Bool => (Op::TypeBool, vec![]),
        Scalar::Signed(bits) => (Op::TypeInt, vec![literal(bits), literal(1)]),
        Scalar::Unsigned(bits) => (Op::TypeInt, vec![literal(bits), literal(0)]),
        Scalar::Float(bits) => (Op::TypeFloat, vec![literal(bits)]),
    };
    spirv.shared_global(opcode, None, operands)
}

/// An array of `count` elements, or with 0 of as many as the application binds.
pub fn array(spirv: &mut Editor, element: Word, count: u32) -> Word {
    if count == 0 {
        return spirv.add_global(Op::TypeRuntimeArray, None, vec![id(element)]);
    }
    let length = spirv.constant(count);
    spirv.add_global(Op::TypeArray, None, vec![id(element), id(length)])
}

impl Declared {
    /// An image keeps what [`Image`] does not say from the `old` type. It recurses once for each level of the type.
    pub fn new(spirv: &mut Editor, ty: &Type, old: Word) -> Self {
        let repeat = |id: Word, element: Self, count: u32, stride: u32| Self {
            id,
            parts: Parts::Elements { element: Box::new(element), count, stride },
        };
        match *ty {
            Type::Scalar(number) => Self { id: scalar(spirv, number), parts: Parts::None },
            Type::Vector(number, lanes) => {
                let lane = Self::new(spirv, &Type::Scalar(number), old);
                let vector = spirv.shared_global(Op::TypeVector, None, vec![id(lane.id), literal(lanes)]);
                repeat(vector, lane, lanes, number.bytes())
            }
            Type::Matrix { scalar, rows, columns, stride } => {
                let column = Self::new(spirv, &Type::Vector(scalar, rows), old);
                let matrix = spirv.shared_global(Op::TypeMatrix, None, vec![id(column.id), literal(columns)]);
                repeat(matrix, column, columns, stride)
            }
            Type::Array { ref element, count, stride } => {
                let element = Self::new(spirv, element, old);
                let array = array(spirv, element.id, count);
                if stride != 0 {
                    spirv.decorate(array, Decoration::ArrayStride, &[stride]);
                }
                repeat(array, element, count, stride)
            }
            Type::Struct { ref name, ref members } => {
                let mut parts: Vec<(u32, u32, Self)> = (0..)
                    .zip(members)
                    .map(|(index, member)| (member.offset, index, Self::new(spirv, &member.ty, old)))
                    .collect();
                let whole =
                    spirv.add_global(Op::TypeStruct, None, parts.iter().map(|part| id(part.2.id)).collect());
                spirv.set_name(whole, name);
                for (index, member) in (0..).zip(members) {
                    describe_member(spirv, whole, index, member);
                }
                parts.sort_by_key(|part| part.0);
                Self { id: whole, parts: Parts::Members(parts) }
            }
            Type::Image(image) => Self { id: declare_image(spirv, image, old), parts: Parts::None },
        }
    }

    /// The indices that lead to an offset, and the type of the scalar or, if `is_vector`, of the vector that is there.
    pub fn find(&self, code: &mut Code, offset: Offset, is_vector: bool) -> Option<(Vec<Word>, Word)> {
        let (mut at, mut bytes, mut indices) = (self, offset.bytes, Vec::new());
        let mut terms = offset.indices.into_iter().peekable();
        while !(is_vector && code.spirv.opcode(at.id) == Op::TypeVector) {
            match &at.parts {
                Parts::None => break,
                Parts::Members(members) => {
                    let (start, index, member) =
                        &members[members.partition_point(|it| it.0 <= bytes).checked_sub(1)?];
                    indices.push(code.spirv.constant(*index));
                    (at, bytes) = (member, bytes - start);
                }
                Parts::Elements { element, count, stride } => {
                    let skipped = bytes.checked_div(*stride)?;
                    let index = match terms.next_if(|term| term.1 == *stride && *count != 1) {
                        Some((index, _)) if skipped == 0 => index,
                        Some(_) => return None,
                        None => code.spirv.constant(skipped),
                    };
                    indices.push(index);
                    (at, bytes) = (element, bytes % stride);
                }
            }
        }
        (bytes == 0 && terms.next().is_none()).then_some((indices, at.id))
    }
}

pub fn decorate_member(
    spirv: &mut Editor,
    whole: Word,
    index: u32,
    decoration: Decoration,
    value: Option<u32>,
) {
    let operands =
        [id(whole), literal(index), Operand::Decoration(decoration)].into_iter().chain(value.map(literal));
    spirv.module.annotations.push(Instruction::new(Op::MemberDecorate, None, None, operands.collect()));
}

fn describe_member(spirv: &mut Editor, whole: Word, index: u32, member: &crate::Member) {
    if !member.name.is_empty() {
        let operands = vec![id(whole), literal(index), Operand::LiteralString(member.name.clone())];
        spirv.module.debug_names.push(Instruction::new(Op::MemberName, None, None, operands));
    }
    decorate_member(spirv, whole, index, Decoration::Offset, Some(member.offset));
    let mut ty = &member.ty;
    while let Type::Array { element, .. } = ty {
        ty = element;
    }
    if let Type::Matrix { stride, .. } = *ty {
        decorate_member(spirv, whole, index, Decoration::ColMajor, None);
        decorate_member(spirv, whole, index, Decoration::MatrixStride, Some(stride));
    }
}

fn declare_image(spirv: &mut Editor, image: Image, old: Word) -> Word {
    let mut operands = spirv.global(old).map(|ty| ty.operands.clone()).unwrap_or_default();
    let [channel, dimension, _, _, multisampled, sampled, format, ..] = &mut operands[..] else { return old };
    *channel = id(scalar(spirv, image.channel));
    *multisampled = literal(image.multisampled.into());
    if let Some(new) = image.dimension.and_then(Dim::from_u32) {
        *dimension = Operand::Dim(new);
        if new == Dim::DimSubpassData {
            *sampled = literal(2);
        }
    }
    if let Some(new) = image.format.and_then(ImageFormat::from_u32) {
        *format = Operand::ImageFormat(new);
    }
    spirv.shared_global(Op::TypeImage, None, operands)
}
