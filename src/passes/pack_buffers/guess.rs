//! The shapes of buffers, for IR that did not come straight from clang, and so lacks its source's types.

use std::rc::Rc;

use crate::analysis::memory::place::Interior;
use crate::dialects::layout::ROW;
use crate::dialects::shapes::{Field, Matrix, Scalar, Shape, Struct};
use crate::dialects::vulkan;
use crate::ir::{Module, Type};

const WAY_OUT: &str = "load the plugin in clang, which knows the source";

/// Fails where two shapes that lie differently have this type. It recurses once for each level of the type.
pub fn shape(module: Module, ty: Type, is_uniform: bool) -> Result<Shape, String> {
    let scalar = |ty: Type| match ty.bits() {
        Some(bits @ (16 | 32 | 64)) => {
            Ok(if ty.is_float() { Scalar::Float(bits) } else { Scalar::Unsigned(bits) })
        }
        // HLSL has no bytes. They are what clang leaves of bit-fields and of empty structs, whose sizes are lost.
        _ => Err(format!("a buffer holds {ty}, as for a bit-field or an empty struct; {WAY_OUT}")),
    };
    Ok(match Interior::of(module, ty) {
        Interior::Fields => {
            let members = ty.members().into_iter().filter(|&member| !vulkan::is_padding(member));
            let fields = members.map(|member| Ok(Field::new("", shape(module, member, is_uniform)?)));
            Shape::Struct(Rc::new(Struct { name: ty.name(), fields: fields.collect::<Result<_, String>>()? }))
        }
        _ if ty.is_vector() => Shape::Vector(scalar(ty.scalar())?, ty.lanes() as u32),
        // In a constant buffer, clang pads the elements of a real array to whole rows. So these are a matrix.
        Interior::Elements { element, count: count @ 2..=16, .. }
            if is_uniform && ty.is_array() && element.bits().is_some() =>
        {
            let rows = [3, 4].into_iter().find(|rows| rows * rows == count as u32).ok_or_else(|| {
                format!("a constant buffer holds a matrix of {count} numbers, whose shape the IR does not say; {WAY_OUT}")
            })?;
            let scalar = scalar(element)?;
            Shape::Matrix(Matrix {
                scalar,
                rows,
                columns: rows,
                is_row_major: false,
                is_row_major_in_ir: false,
            })
        }
        Interior::Elements { element, count, .. } => {
            Shape::Array(Rc::new(shape(module, element, is_uniform)?), count as u32)
        }
        _ => Shape::Scalar(scalar(ty)?),
    })
}

/// The offset that clang gave each member of a `cbuffer`, if the source has a `packoffset`. One shows as an offset that
/// clang's default rule would not give. That rule is not HLSL's: it aligns a vector to its whole size.
pub fn packoffsets(module: Module, layout: Type) -> Option<Vec<u32>> {
    let mut offsets = Vec::new();
    let mut has_packoffset = false;
    let mut end = 0u64;
    let mut position = 0;
    for field in layout.members() {
        let size = module.size_of(field)?;
        if !vulkan::is_padding(field) {
            let starts_row = field.is_aggregate() || end % ROW + size.stored > ROW;
            has_packoffset |= position
                != end.next_multiple_of(if starts_row { size.alignment.max(ROW) } else { size.alignment });
            offsets.push(position as u32);
            end = position + size.stored;
        }
        position += size.stored;
    }
    has_packoffset.then_some(offsets)
}
