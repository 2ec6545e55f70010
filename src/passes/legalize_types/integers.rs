//! Keeps each integer of a width that the target lacks in *limbs*: one `i32` or `i64` if it fits, else several
//! `i32`, the lowest first. The bits above its width are always zero.

use super::limbs::{self, Limbs};
use super::parts::{Splitter, access_piece};
use crate::dialects::types::{TypeRules, computed_types, is_narrow_access};
use crate::ir::{Builder, Editor, Inst, Kind, Opcode, Type, Value};
use crate::utils::bits::{self, Part};
use crate::utils::control_flow;
use crate::utils::formula::Number;

pub struct Integers(pub TypeRules);

impl Splitter for Integers {
    fn applies_to(&self, inst: Inst) -> bool {
        computed_types(inst).any(|ty| self.0.lacks_width(ty)) && !is_narrow_access(self.0, inst)
    }

    fn part_types(&self, ty: Type) -> Option<Vec<Type>> {
        let rules = self.0;
        rules.lacks_width(ty).then(|| limbs::types(rules, ty))
    }

    fn take_apart(&self, build: Builder, value: Value) -> Vec<Value> {
        let rules = self.0;
        if !rules.lacks_width(value.ty()) {
            return vec![value];
        }
        let constant = if value.kind() == Kind::Undefined { value.ty().zero() } else { value };
        Limbs::from_bits(rules, build, &[Part::of(build, constant)], 0, value.ty()).values()
    }

    fn rewrite(&self, editor: &Editor, inst: Inst, limbs_of: &dyn Fn(Value) -> Vec<Value>) -> Vec<Value> {
        use Opcode::*;
        let rules = self.0;
        let build = editor.before(inst);
        let ty = inst.ty();
        let operand =
            |index| Limbs::new(rules, build, inst.operand(index).ty(), &limbs_of(inst.operand(index)));
        let narrow = |value: Number| Limbs::new(rules, build, ty, &[value.value]).masked();
        let result = match inst.opcode() {
            Add => operand(0).add(&operand(1), false),
            Sub => operand(0).subtract(&operand(1)),
            Mul => operand(0).multiply(&operand(1)),
            And | Or | Xor => operand(0).zip(&operand(1), |a, b| a.apply(inst.opcode(), b)),
            Shl | LShr | AShr => operand(0).shift(inst.opcode(), &operand(1)),
            UDiv | URem => narrow(operand(0).only(false).apply(inst.opcode(), operand(1).only(false))),
            SDiv | SRem => narrow(operand(0).only(true).apply(inst.opcode(), operand(1).only(true))),
            BitCast if ty.is_float() => return vec![to_float(build, &operand(0).bits(), ty)],
            BitCast if inst.operand(0).ty().is_float() => {
                Limbs::from_bits(rules, build, &words_of(build, inst.operand(0)), 0, ty)
            }
            Trunc | ZExt | BitCast => Limbs::from_bits(rules, build, &operand(0).bits(), 0, ty),
            SExt => Limbs::from_bits(rules, build, &operand(0).extended_to(bits::width_of(ty)), 0, ty),
            FPToUI | FPToSI => narrow(
                Number { build, value: inst.operand(0) }.cast(inst.opcode(), limbs::types(rules, ty)[0]),
            ),
            Select => operand(1).zip(&operand(2), |yes, no| yes.with(inst.operand(0)).select(yes, no)),
            Freeze => operand(0).zip(&operand(0), |limb, _| limb.with(build.freeze(limb.value))).masked(),
            Load => {
                let load = |(offset, piece)| Part::of(build, access_piece(editor, inst, offset, piece, None));
                Limbs::from_bits(rules, build, &in_memory(ty).map(load).collect::<Vec<_>>(), 0, ty)
            }

            ICmp => {
                return vec![operand(0).compare(inst.predicate().expect("it is an icmp"), &operand(1)).value];
            }
            UIToFP | SIToFP => {
                return vec![operand(0).only(inst.opcode() == SIToFP).cast(inst.opcode(), ty).value];
            }
            Store => {
                let stored = operand(0).bits();
                for (offset, piece) in in_memory(inst.operand(0).ty()) {
                    let value = bits::reinterpret(build, &stored, 8 * offset as i64, piece);
                    access_piece(editor, inst, offset, piece, Some(value));
                }
                return Vec::new();
            }
            Switch => {
                control_flow::copy_switch(editor, inst, |value| limbs_of(value)[0]);
                return Vec::new();
            }
            // A GEP, or a lane of a legal vector. Only an index is illegal, and its low bits say all.
            _ => {
                let index = |number| {
                    if rules.lacks_width(inst.operand(number).ty()) {
                        operand(number).only(inst.opcode() == GetElementPtr).value
                    } else {
                        inst.operand(number)
                    }
                };
                let operands: Vec<Value> = (0..inst.operand_count()).map(index).collect();
                return vec![build.copy_as(inst, ty, &operands).value()];
            }
        };
        result.values()
    }
}

/// The bits of a half or a double, without an integer of that width. A half is one of a pair.
fn words_of(build: Builder, float: Value) -> Vec<Part> {
    let word = float.ty().integer(32);
    if bits::width_of(float.ty()) == 16 {
        let pair = build.vector(&[float, float.ty().zero()]);
        return vec![Part { value: build.cast(Opcode::BitCast, pair, word), width: 16 }];
    }
    let words = build.lanes(build.cast(Opcode::BitCast, float, word.vector_of(2)));
    words.into_iter().map(|it| Part::of(build, it)).collect()
}

/// Undoes [`words_of`].
fn to_float(build: Builder, parts: &[Part], ty: Type) -> Value {
    let word = |start: i64| bits::reinterpret(build, parts, start, ty.integer(32));
    match bits::width_of(ty) {
        16 => {
            build.extract_lane(build.cast(Opcode::BitCast, word(0), ty.vector_of(2)), build.module().i32(0))
        }
        _ => build.cast(Opcode::BitCast, build.vector(&[word(0), word(32)]), ty),
    }
}

/// The offset and the type of each piece that an integer is loaded and stored in: words, then what is left.
fn in_memory(ty: Type) -> impl Iterator<Item = (u64, Type)> {
    let size = bits::width_of(ty).div_ceil(8);
    let mut offset = 0;
    std::iter::from_fn(move || {
        let piece = [4, 2, 1].into_iter().find(|piece| offset + piece <= size)?;
        offset += piece;
        Some((u64::from(offset - piece), ty.integer(8 * piece)))
    })
}
