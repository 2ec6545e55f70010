//! HLSL's two layouts, written from its rules and apart from the plugin's.

use super::ast::{Scalar, Type};

const FILLING: u8 = 0x5a;

fn size(scalar: Scalar) -> usize {
    match scalar {
        Scalar::Short => 2,
        Scalar::Long | Scalar::Double => 8,
        _ => 4,
    }
}

struct Writer<'v> {
    bytes: Vec<u8>,
    values: &'v [u32],
}

impl Writer<'_> {
    fn align(&mut self, alignment: usize) {
        self.bytes.resize(self.bytes.len().next_multiple_of(alignment), FILLING);
    }

    fn scalars(&mut self, scalar: Scalar, count: usize) {
        self.align(size(scalar));
        for &value in self.values.split_off(..count).unwrap() {
            let bits = match scalar {
                Scalar::Float => (value as f32).to_bits().into(),
                Scalar::Double => f64::from(value).to_bits(),
                _ => u64::from(value),
            };
            self.bytes.extend(&bits.to_le_bytes()[..size(scalar)]);
        }
    }

    fn as_in_c(&mut self, ty: &Type) {
        let alignment = ty.scalars().into_iter().map(size).max().unwrap();
        self.align(alignment);
        match ty {
            Type::Array(element, count) => (0..*count).for_each(|_| self.as_in_c(element)),
            Type::Struct(_, fields) => fields.iter().for_each(|field| self.as_in_c(field)),
            _ => self.scalars(ty.scalars()[0], ty.scalars().len()),
        }
        self.align(alignment);
    }

    fn in_rows(&mut self, ty: &Type) {
        match *ty {
            Type::Scalar(scalar) => self.scalars(scalar, 1),
            Type::Vector(scalar, count) => {
                self.align(size(scalar));
                if self.bytes.len() % 16 + count * size(scalar) > 16 {
                    self.align(16);
                }
                self.scalars(scalar, count);
            }
            Type::Matrix(rows, columns) => {
                self.in_rows(&Type::Array(Type::Vector(Scalar::Uint, rows).into(), columns))
            }
            Type::Array(ref element, count) => (0..count).for_each(|_| {
                self.align(16);
                self.in_rows(element);
            }),
            Type::Struct(_, ref fields) => {
                self.align(16);
                fields.iter().for_each(|field| self.in_rows(field));
            }
        }
    }

    fn words(mut self) -> Vec<u32> {
        self.align(16);
        self.bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
    }
}

pub fn structured(ty: &Type, values: &[u32]) -> Vec<u32> {
    let mut writer = Writer { bytes: Vec::new(), values };
    writer.as_in_c(ty);
    writer.words()
}

pub fn constant_buffer<'v>(members: impl Iterator<Item = (&'v Type, &'v [u32])>) -> Vec<u32> {
    let mut writer = Writer { bytes: Vec::new(), values: &[] };
    for (ty, values) in members {
        writer.values = values;
        writer.in_rows(ty);
    }
    writer.words()
}
