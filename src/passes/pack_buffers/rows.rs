//! The layout of constant buffers, in rows of 16 bytes.
//!
//! A scalar or a vector is aligned like one lane, and starts a new row if it would cross into one. A struct,
//! each element of an array and each column of a matrix start a new row. Nothing is padded at its end, so
//! the next member may share its last row.

use crate::analysis::memory::linear::Linear;
use crate::analysis::memory::place::{Shape, Step, stored_size};
use crate::ir::{Builder, Interval, Module, Type};
use crate::target::vulkan;
use crate::utils::access_chains::location::{divide, evaluate, within};

pub const ROW: i64 = 16;

/// HLSL's layout of one of clang's types.
pub enum Layout {
    /// A scalar or a vector.
    Leaf(Type),
    /// Each field with its offset. clang's padding has neither.
    Struct(Vec<Option<(i64, Layout)>>),
    Array(Box<Layout>, u64),
    /// clang declares it as an array of all its scalars, column by column.
    Matrix {
        column: Type,
        columns: u64,
        is_certain: bool,
    },
}

pub fn round_up(offset: i64, alignment: i64) -> i64 {
    (offset + alignment - 1) / alignment * alignment
}

impl Layout {
    /// It recurses once for each level of the type.
    pub fn of(module: Module, ty: Type) -> Self {
        match Shape::of(module, ty) {
            Shape::Fields => {
                let mut end = 0;
                let fields = ty.members().into_iter().map(|member| {
                    let layout = (!vulkan::is_padding(member)).then(|| Self::of(module, member))?;
                    let start = layout.start_after(module, end);
                    end = start + layout.size(module);
                    Some((start, layout))
                });
                Self::Struct(fields.collect())
            }
            // clang pads the elements of a real array to whole rows, so scalars without padding are a matrix.
            Shape::Elements { element, count: count @ 2..=16, .. }
                if ty.is_array() && element.bits().is_some() =>
            {
                Self::matrix(module, element, count)
            }
            Shape::Elements { element, count, .. } if !ty.is_vector() => {
                Self::Array(Box::new(Self::of(module, element)), count)
            }
            _ => Self::Leaf(ty),
        }
    }

    /// The IR keeps only the count of a matrix's scalars. If several shapes have that many, it takes the
    /// tallest, whose columns follow each other as they do in stock LLVM.
    fn matrix(module: Module, scalar: Type, count: u64) -> Self {
        let heights: Vec<u64> =
            (1..=4).rev().filter(|&rows| count.is_multiple_of(rows) && count / rows <= 4).collect();
        match heights.first() {
            Some(&rows) => Self::Matrix {
                column: scalar.vector_of(rows as u32),
                columns: count / rows,
                is_certain: heights.len() == 1,
            },
            None => Self::Array(Box::new(Self::of(module, scalar)), count),
        }
    }

    fn start_after(&self, module: Module, end: i64) -> i64 {
        let Self::Leaf(ty) = self else { return round_up(end, ROW) };
        let start = round_up(end, stored_size(module, ty.scalar()).max(1));
        if start % ROW + self.size(module) > ROW { round_up(start, ROW) } else { start }
    }

    pub fn size(&self, module: Module) -> i64 {
        let repeated = |size, count: u64| round_up(size, ROW) * (count as i64 - 1).max(0) + size;
        match self {
            Self::Leaf(ty) => stored_size(module, *ty),
            Self::Struct(fields) => {
                fields.iter().flatten().last().map_or(0, |(start, last)| start + last.size(module))
            }
            Self::Array(element, count) => repeated(element.size(module), *count),
            Self::Matrix { column, columns, .. } => repeated(stored_size(module, *column), *columns),
        }
    }

    /// If it holds a matrix whose count of scalars fits several shapes, the shape that was assumed.
    pub fn guessed_matrix(&self) -> Option<(u64, u64)> {
        match self {
            Self::Struct(fields) => fields.iter().flatten().find_map(|(_, field)| field.guessed_matrix()),
            Self::Array(element, _) => element.guessed_matrix(),
            Self::Matrix { column, columns, is_certain: false } => Some((column.lanes(), *columns)),
            Self::Leaf(_) | Self::Matrix { .. } => None,
        }
    }

    /// The offset of the member that these steps through clang's type lead to.
    pub fn offset(&self, build: Builder, steps: &[Step]) -> Linear {
        let module = build.module();
        let scaled = |index, count, stride| Linear::of(index, Interval::below(count)).times(stride);
        let Some((step, rest)) = steps.split_first() else { return Linear::default() };
        match (self, step) {
            (Self::Struct(fields), Step::Field(field)) => {
                let (start, layout) = fields[*field as usize].as_ref().expect("no access arrives in padding");
                layout.offset(build, rest).shifted(*start)
            }
            (Self::Array(element, count), Step::Element(index)) => within(build, index, *count)
                .times(round_up(element.size(module), ROW))
                .plus(&element.offset(build, rest)),
            (&Self::Matrix { column, columns, .. }, Step::Element(index)) => {
                let (across, down) = divide(build, evaluate(build, index), column.lanes() as i64);
                let in_column = scaled(down, column.lanes(), stored_size(module, column.scalar()));
                scaled(across, columns, round_up(stored_size(module, column), ROW)).plus(&in_column)
            }
            (Self::Leaf(vector), Step::Element(lane)) => {
                within(build, lane, vector.lanes()).times(stored_size(module, vector.scalar()))
            }
            _ => unreachable!("the steps follow the type that this is the layout of"),
        }
    }

    /// A type that has a member at each of these offsets in LLVM's layout too, and obeys Vulkan's rules for
    /// uniform buffers. It is filled up to `size`.
    ///
    /// Those rules let nothing share an array's last row. A member that does so in HLSL is not declared, and
    /// is read from the filling of the last element.
    pub fn storage(&self, module: Module, size: i64) -> Type {
        let mut members = Vec::new();
        self.flatten(module, 0, &mut members);
        let (mut fields, mut end) = (Vec::new(), 0);
        for (start, member) in members {
            if start >= end {
                fill(module, &mut fields, end, start);
                fields.push(member);
                end = start + stored_size(module, member);
            }
        }
        fill(module, &mut fields, end, size);
        match fields[..] {
            [vector] if vector.is_vector() && size > 0 => vector,
            _ => module.struct_type(&fields, true),
        }
    }

    fn flatten(&self, module: Module, start: i64, members: &mut Vec<(i64, Type)>) {
        let mut repeat = |element: &Self, count: u64| match count {
            1 => element.flatten(module, start, members),
            _ => members
                .push((start, element.storage(module, round_up(element.size(module), ROW)).array_of(count))),
        };
        match *self {
            Self::Array(ref element, count) => repeat(element, count),
            Self::Matrix { column, columns, .. } => repeat(&Self::Leaf(column), columns),
            Self::Struct(ref fields) => {
                fields
                    .iter()
                    .flatten()
                    .for_each(|(offset, field)| field.flatten(module, start + offset, members));
            }
            Self::Leaf(ty) => {
                let (size, lane) = (stored_size(module, ty), stored_size(module, ty.scalar()));
                if matches!(ty.lanes(), 2 | 4) && size <= ROW && start % size == 0 {
                    members.push((start, ty));
                } else {
                    members.extend((0..ty.lanes() as i64).map(|index| (start + index * lane, ty.scalar())));
                }
            }
        }
    }
}

/// Adds fields that span from `start` to `end`.
fn fill(module: Module, fields: &mut Vec<Type>, mut start: i64, end: i64) {
    let word = module.int_type(32);
    while start < end {
        let filler = match fields.last() {
            // Half a word is left only after a 16-bit member. Filling it with that member's type needs no further capability.
            Some(&half) if start % 4 != 0 => half,
            _ if start % ROW == 0 && end - start >= ROW => {
                word.vector_of(4).array_of(((end - start) / ROW) as u64)
            }
            _ => word,
        };
        fields.push(filler);
        start += stored_size(module, filler);
    }
}
