//! Splits each vector that SPIR-V lacks into its lanes: `float1`, matrices, and what the optimizer makes.

use super::parts::{Splitter, access_piece};
use crate::dialects::triple::Target;
use crate::dialects::types::{TypeRules, computed_types};
use crate::ir::{Builder, Editor, Inst, Opcode, Type, Value};
use crate::utils::bits::{self, Part};

/// Whether it treats the lanes of a vector of bools as bits. In SPIR-V a bool has none.
pub fn packs_bools(rules: TypeRules, inst: Inst) -> bool {
    (rules.target != Target::Dxil || inst.opcode() == Opcode::BitCast)
        && matches!(inst.opcode(), Opcode::BitCast | Opcode::Load | Opcode::Store)
        && computed_types(inst).any(|ty| ty.is_vector() && ty.is_bool())
}

pub struct Vectors(pub TypeRules);

impl Splitter for Vectors {
    fn part_types(&self, ty: Type) -> Option<Vec<Type>> {
        (ty.is_vector() && self.0.lacks(ty)).then(|| vec![ty.scalar(); ty.lanes() as usize])
    }

    fn take_apart(&self, build: Builder, value: Value) -> Vec<Value> {
        build.lanes(value)
    }

    fn applies_to(&self, inst: Inst) -> bool {
        // The phase for integers has no vectors to look at.
        let casts_odd_integer =
            || inst.opcode() == Opcode::BitCast && computed_types(inst).any(|ty| self.0.lacks(ty));
        computed_types(inst).any(|ty| ty.is_vector() && (self.0.lacks(ty) || casts_odd_integer()))
            || packs_bools(self.0, inst)
    }

    fn rewrite(&self, editor: &Editor, inst: Inst, lanes_of: &dyn Fn(Value) -> Vec<Value>) -> Vec<Value> {
        let build = editor.before(inst);
        let lanes = rewrite(editor, inst, &|operand| lanes_of(inst.operand(operand)));
        if !inst.ty().is_vector() || self.0.lacks(inst.ty()) {
            return lanes;
        }
        vec![build.vector(&lanes)]
    }
}

/// The lanes of the result. `operand` gives those of an operand, by its number.
fn rewrite(editor: &Editor, inst: Inst, operand: &dyn Fn(usize) -> Vec<Value>) -> Vec<Value> {
    let build = editor.before(inst);
    let ty = inst.ty();
    // A narrow index cannot name every lane.
    let is_beyond =
        |index: Value, lane: u64| index.ty().bits().is_some_and(|bits| bits < 64 && lane >> bits != 0);
    let choose = |index: Value, lane: u64, yes, no| {
        if is_beyond(index, lane) {
            return no;
        }
        match build.equals(index, index.ty().constant(lane)) {
            known if known.as_integer() == Some(0) => no,
            known if known.as_integer() == Some(1) => yes,
            condition => build.select(condition, yes, no, c""),
        }
    };
    match inst.opcode() {
        Opcode::ExtractElement => {
            let lanes = operand(0);
            let step = |other, (lane, &value)| choose(inst.operand(1), lane, value, other);
            vec![(1..).zip(&lanes[1..]).fold(lanes[0], step)]
        }
        Opcode::InsertElement => (0..)
            .zip(operand(0))
            .map(|(lane, old)| choose(inst.operand(2), lane, inst.operand(1), old))
            .collect(),
        Opcode::ShuffleVector => {
            let both = [operand(0), operand(1)].concat();
            let picked = inst.mask().map(|lane| both.get(lane? as usize).copied());
            picked.map(|lane| lane.unwrap_or(ty.scalar().undef())).collect()
        }
        Opcode::BitCast => reinterpret(build, &operand(0), ty),
        Opcode::Load => {
            let (piece, count) = in_memory(ty);
            let size = u64::from(bits::width_of(piece) / 8);
            let loaded: Vec<Value> =
                (0..count).map(|index| access_piece(editor, inst, index * size, piece, None)).collect();
            reinterpret(build, &loaded, ty)
        }
        Opcode::Store => {
            let (piece, count) = in_memory(inst.operand(0).ty());
            let size = u64::from(bits::width_of(piece) / 8);
            for (index, value) in (0..).zip(reinterpret(build, &operand(0), piece.vector_of(count as u32))) {
                access_piece(editor, inst, index * size, piece, Some(value));
            }
            Vec::new()
        }
        _ => {
            let operands: Vec<Vec<Value>> = (0..inst.inputs().count()).map(operand).collect();
            // A scalar operand serves every lane.
            let of_lane =
                |lane: usize| operands.iter().map(|lanes| lanes[lane % lanes.len()]).collect::<Vec<_>>();
            (0..ty.lanes() as usize)
                .map(|lane| build.copy_as(inst, ty.scalar(), &of_lane(lane)).value())
                .collect()
        }
    }
}

/// The pieces that a vector is loaded and stored in. Lanes that are no whole bytes are packed into one integer.
fn in_memory(vector: Type) -> (Type, u64) {
    match bits::width_of(vector.scalar()) % 8 {
        0 => (vector.scalar(), vector.lanes()),
        _ => (vector.integer(bits::width_of(vector)), 1),
    }
}

/// The lanes of type `ty` that have the same bits as these.
fn reinterpret(build: Builder, lanes: &[Value], ty: Type) -> Vec<Value> {
    if lanes[0].ty() == ty.scalar() {
        return lanes[..ty.lanes() as usize].to_vec();
    }
    // A lane that is `poison` would spoil the others that it is joined with.
    let defined =
        |&lane: &Value| if lane.kind() == crate::ir::Kind::Undefined { lane.ty().zero() } else { lane };
    let parts: Vec<Part> = lanes.iter().map(|lane| Part::of(build, defined(lane))).collect();
    let width = i64::from(bits::width_of(ty.scalar()));
    (0..ty.lanes() as i64).map(|lane| bits::reinterpret(build, &parts, lane * width, ty.scalar())).collect()
}
