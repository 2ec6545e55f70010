//! What clang 22 emits so wrongly that its meaning is lost.

use crate::analysis::calls::CallGraph;
use crate::dialects::triple;
use crate::ir::{Error, Function, Inst, Opcode, Result, Session};

const ROW_SWIZZLE: &str = "clang 22 miscompiles a swizzle of a matrix's row, such as m[3].xyz; \
                           copy the row to a vector first, or index each element";
const FLAT_CAST: &str =
    "clang 22 miscompiles a cast of a constant buffer's struct; assign each member in its place";

const MATRIX_CAST: &str =
    "clang 22 miscompiles a cast to or from a struct that holds a matrix; assign each member in its place";

pub fn check(session: &Session) -> Result {
    let module = session.module();
    let is_root =
        |function: &Function| triple::is_library(module) || function.attribute("hlsl.shader").is_some();
    let live = CallGraph::new(module).with_callees(module.functions().filter(is_root));
    let problem = |inst: Inst| {
        let known = [
            (names_no_lane(inst), ROW_SWIZZLE),
            (names_no_field(inst), FLAT_CAST),
            (changes_lanes(inst), MATRIX_CAST),
        ];
        known.into_iter().find_map(|(is_it, problem)| is_it.then_some(problem))
    };
    let insts = module.insts().into_iter();
    let wrong: Vec<(Inst, &str)> = insts.filter_map(|inst| Some((inst, problem(inst)?))).collect();
    let first = wrong.iter().find(|(inst, _)| live.contains(&inst.function()));
    let error = first.map(|&(inst, problem)| match inst.next().filter(|next| next.has_location()) {
        Some(next) if wrong.iter().all(|(other, _)| *other != next) => Error::at(next, problem),
        _ => Error::at(inst.function(), problem),
    });
    // clang goes on to optimize after an error, and would crash on these invalid instructions. So they go.
    for (inst, _) in wrong {
        session.edit_at(inst).replace(inst, inst.ty().undef());
    }
    error.map_or(Ok(()), Err)
}

/// A cast of a constant buffer's struct counts its padding among the fields of the unpadded copy.
fn names_no_field(inst: Inst) -> bool {
    let Some(mut ty) = inst.inner_type().filter(|_| inst.opcode() == Opcode::GetElementPtr) else {
        return false;
    };
    inst.operands().skip(2).any(|index| {
        let field = if ty.is_struct() { index.as_integer() } else { Some(0) };
        match field.and_then(|field| ty.member(field)) {
            Some(member) => ty = member,
            None => return ty.is_struct(),
        }
        false
    })
}

/// In a cast of a struct, clang takes a matrix for one number.
fn changes_lanes(inst: Inst) -> bool {
    use Opcode::*;
    matches!(inst.opcode(), FPExt | FPTrunc | FPToSI | FPToUI | SIToFP | UIToFP | Trunc | ZExt | SExt)
        && inst.ty().is_vector() != inst.operand(0).ty().is_vector()
}

/// For a row's swizzle, clang reads lane numbers past the end of its own list.
fn names_no_lane(inst: Inst) -> bool {
    match inst.opcode() {
        Opcode::ShuffleVector => {
            inst.mask().flatten().any(|lane| u64::from(lane) >= 2 * inst.operand(0).ty().lanes())
        }
        Opcode::GetElementPtr if inst.operand_count() == 3 => {
            let vector = inst.inner_type().filter(|ty| ty.is_vector());
            vector.zip(inst.operand(2).as_integer()).is_some_and(|(vector, lane)| lane >= vector.lanes())
        }
        _ => false,
    }
}
