//! Makes a type that has each number of a layout at its offset, by LLVM's own rules.
//!
//! It is a packed struct of scalars, vectors and arrays, with words in the gaps. Structs are flattened into it.

use num_integer::Integer;

use crate::analysis::memory::place::stored_size;
use crate::dialects::layout::{Kind, Layout, ROW, sorted};
use crate::dialects::shapes::{Scalar, stored_type};
use crate::ir::{Module, Type};

const MAX_UNNAMED_FIELDS: usize = 64;
/// No vector is aligned to more.
const ANY_ALIGNMENT: u64 = 32;

#[derive(Clone, Copy)]
pub struct Storage {
    pub module: Module,
    pub is_uniform: bool,
    /// Whether to do without the feature `scalarBlockLayout` where the layout itself cannot. A vector that Vulkan would
    /// align otherwise is then declared lane by lane. And a member that shares the last row of an array is not declared,
    /// and is read from the filling of the last element.
    pub avoids_scalar_layout: bool,
}

enum Piece {
    Vector(Scalar, u32),
    Array(Type),
}

impl Storage {
    /// The type is filled up to `size`.
    pub fn of(self, layout: &Layout, size: u64) -> Type {
        let mut pieces = Vec::new();
        self.flatten(layout, 0, ANY_ALIGNMENT.gcd(&size), &mut pieces);
        self.join(&pieces, size, ANY_ALIGNMENT.gcd(&size), false)
    }

    /// `alignment` divides the offset of all that `start` counts from.
    fn flatten(self, layout: &Layout, start: u64, alignment: u64, pieces: &mut Vec<(u64, Piece)>) {
        if let Some((scalar, lanes)) = layout.as_vector() {
            return pieces.push((start, Piece::Vector(scalar, lanes)));
        }
        let inner = |stride: u64| alignment.gcd(&start).gcd(&stride);
        let array = |element: &[(u64, Piece)], count: u32, stride: u64| {
            (start, Piece::Array(self.join(element, stride, inner(stride), true).array_of(count.into())))
        };
        match layout.kind {
            Kind::Vector(..) => {}
            Kind::Matrix(matrix, stride) => {
                let (count, lanes) = matrix.vectors(matrix.is_row_major);
                pieces.push(array(&[(0, Piece::Vector(matrix.scalar, lanes))], count, stride));
            }
            Kind::Array { ref element, count: 1, .. } => self.flatten(element, start, alignment, pieces),
            Kind::Array { ref element, count, stride } => {
                let mut parts = Vec::new();
                self.flatten(element, 0, inner(stride), &mut parts);
                pieces.push(array(&parts, count, stride));
            }
            Kind::Struct { ref members, .. } => {
                for member in sorted(members) {
                    self.flatten(&member.layout, start + member.offset, alignment, pieces);
                }
            }
        }
    }

    fn join(self, pieces: &[(u64, Piece)], size: u64, alignment: u64, is_element: bool) -> Type {
        let mut fields = Vec::new();
        let mut end = 0;
        let limits =
            pieces.iter().skip(1).map(|(start, _)| *start).chain([if size == 0 { u64::MAX } else { size }]);
        for (&(start, ref piece), limit) in pieces.iter().zip(limits) {
            let types = match *piece {
                Piece::Array(array) => vec![array],
                // The member after an array may lie in the filling of its last element, which must then be declared.
                Piece::Vector(scalar, 3) if is_element && limit == size => {
                    self.vector(scalar, 3, u64::from(3 * scalar.bytes()), alignment.gcd(&start))
                }
                Piece::Vector(scalar, lanes) => {
                    self.vector(scalar, lanes, limit - start, alignment.gcd(&start))
                }
            };
            let mut start = start;
            for ty in types {
                let next = start + self.allocated(ty);
                if start >= end {
                    self.fill(&mut fields, end, start);
                    fields.push(ty);
                    end = next;
                }
                start = next;
            }
        }
        self.fill(&mut fields, end, size);
        match fields[..] {
            // LLVM 22's back end would give an array of bare vectors of three a stride without their filling.
            [only] if size > 0 && stored_size(self.module, only) as u64 == size => only,
            // An intrinsic's name spells out each field of a struct that has no name.
            _ if fields.len() > MAX_UNNAMED_FIELDS => {
                let named = self.module.new_struct();
                named.set_fields(&fields, self.module.struct_type(&[], true));
                named
            }
            _ => self.module.struct_type(&fields, true),
        }
    }

    /// The fields for a vector that has `room` bytes to itself.
    fn vector(self, scalar: Scalar, lanes: u32, room: u64, alignment: u64) -> Vec<Type> {
        let lane = stored_type(self.module, scalar);
        if lanes == 1 {
            return vec![lane];
        }
        let vector = lane.vector_of(lanes);
        let is_aligned = alignment.is_multiple_of(u64::from(scalar.bytes() * lanes.next_power_of_two()));
        if self.allocated(vector) <= room && (is_aligned || !self.avoids_scalar_layout) {
            vec![vector]
        } else if self.is_uniform {
            // In a uniform buffer, the elements of an array are whole rows apart.
            vec![lane; lanes as usize]
        } else {
            vec![lane.array_of(lanes.into())]
        }
    }

    fn allocated(self, ty: Type) -> u64 {
        self.module.size_of(ty).expect("it is made of numbers").allocated
    }

    /// Adds fields that span from `start` to `end`.
    fn fill(self, fields: &mut Vec<Type>, mut start: u64, end: u64) {
        let word = self.module.int_type(32);
        while start < end {
            let filler = match fields.last() {
                // Half a word is left only beside a 16-bit member. One of the same type needs no further capability.
                Some(&half) if !start.is_multiple_of(4) && half.scalar().bits() == Some(16) => half.scalar(),
                _ if !start.is_multiple_of(4) || end - start < 4 => self.module.int_type(16),
                _ if self.is_uniform && start.is_multiple_of(ROW) && end - start >= ROW => {
                    word.vector_of(4).array_of((end - start) / ROW)
                }
                _ if !self.is_uniform && end - start >= ROW => word.array_of((end - start) / 4),
                _ => word,
            };
            fields.push(filler);
            start += stored_size(self.module, filler) as u64;
        }
    }
}
