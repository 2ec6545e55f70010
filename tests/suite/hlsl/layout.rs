//! The layouts of buffers, written from their rules and apart from the plugin's.

use super::ast::{Layout, Program, Scalar, Type};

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
    layout: Layout,
    is_row_major: bool,
    is_uniform: bool,
}

impl Writer<'_> {
    fn new(program: &Program, is_uniform: bool) -> Self {
        Self {
            bytes: Vec::new(),
            values: &[],
            layout: program.layout,
            is_row_major: program.is_row_major,
            is_uniform,
        }
    }

    fn align(&mut self, alignment: usize) {
        self.bytes.resize(self.bytes.len().next_multiple_of(alignment), FILLING);
    }

    fn scalars(&mut self, scalar: Scalar, values: &[u32]) {
        for &value in values {
            let bits = match scalar {
                Scalar::Float => (value as f32).to_bits().into(),
                Scalar::Double => f64::from(value).to_bits(),
                _ => u64::from(value),
            };
            self.bytes.extend(&bits.to_le_bytes()[..size(scalar)]);
        }
    }

    fn is_in_rows(&self) -> bool {
        self.layout == Layout::Dx && self.is_uniform
    }

    /// As in C, except where the layout has rows, or is one of GLSL's.
    fn alignment(&self, ty: &Type) -> usize {
        let is_glsl = matches!(self.layout, Layout::Gl | Layout::Vulkan);
        let inner = match *ty {
            Type::Scalar(scalar) => return size(scalar),
            Type::Vector(scalar, count) => {
                return size(scalar) * if is_glsl { count.next_power_of_two() } else { 1 };
            }
            Type::Matrix(rows, columns) => {
                self.alignment(&Type::Vector(Scalar::Uint, if self.is_row_major { columns } else { rows }))
            }
            Type::Array(ref element, _) => self.alignment(element),
            Type::Struct(_, ref fields) => fields.iter().map(|field| self.alignment(field)).max().unwrap(),
        };
        if self.is_uniform && self.layout != Layout::Scalar { inner.max(16) } else { inner }
    }

    /// A vector in a struct may start early, if it then crosses no row. dxc's own layout allows that only up to 32 bits.
    fn field(&mut self, ty: &Type) {
        match *ty {
            Type::Vector(scalar, count)
                if self.is_in_rows() || (self.layout == Layout::Vulkan && size(scalar) < 8) =>
            {
                self.align(size(scalar));
                if self.bytes.len() % 16 + count * size(scalar) > 16 {
                    self.align(16);
                }
            }
            _ => self.align(self.alignment(ty)),
        }
        self.write(ty);
    }

    fn write(&mut self, ty: &Type) {
        let alignment = self.alignment(ty);
        let mut take = |count: usize| self.values.split_off(..count).unwrap();
        match *ty {
            Type::Scalar(scalar) | Type::Vector(scalar, _) => {
                let values = take(ty.scalars().len());
                return self.scalars(scalar, values);
            }
            Type::Matrix(rows, columns) => {
                let cells = take(rows * columns);
                let (count, step, inner_step) =
                    if self.is_row_major { (rows, 1, rows) } else { (columns, rows, 1) };
                for vector in 0..count {
                    self.align(alignment);
                    let lanes = (0..cells.len() / count).map(|lane| cells[vector * step + lane * inner_step]);
                    self.scalars(Scalar::Uint, &Vec::from_iter(lanes));
                }
            }
            Type::Array(ref element, count) => (0..count).for_each(|_| {
                self.align(alignment);
                self.write(element);
            }),
            Type::Struct(_, ref fields) => match fields[0] {
                Type::Scalar(Scalar::Bits(low)) => {
                    let parts = take(2);
                    self.scalars(Scalar::Uint, &[parts[0] | parts[1] << low]);
                }
                _ => fields.iter().for_each(|field| self.field(field)),
            },
        }
        if !self.is_in_rows() {
            self.align(alignment);
        }
    }

    fn words(mut self) -> Vec<u32> {
        self.align(16);
        self.bytes.chunks(4).map(|word| u32::from_le_bytes(word.try_into().unwrap())).collect()
    }
}

pub fn structured(program: &Program, ty: &Type, values: &[u32]) -> Vec<u32> {
    let mut writer = Writer { values, ..Writer::new(program, false) };
    writer.write(ty);
    writer.words()
}

pub fn constant_buffer<'v>(
    program: &Program,
    members: impl Iterator<Item = (&'v Type, &'v [u32])>,
) -> Vec<u32> {
    let mut writer = Writer::new(program, true);
    for (ty, values) in members {
        writer.values = values;
        writer.field(ty);
    }
    writer.words()
}
