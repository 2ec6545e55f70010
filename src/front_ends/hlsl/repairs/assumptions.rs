//! Keeps the optimizer from assuming of HLSL what holds only for C++ on a CPU.

use std::ffi::CStr;

use crate::dialects::vulkan;
use crate::ir::{Function, Inst, Memory, Opcode, Session, Value};
use crate::utils::data_layout;
use crate::utils::indices::clamp_index;
use crate::utils::stand_ins;

/// The note that keeps a module's own data layout while the optimizer runs.
const DATA_LAYOUT: &CStr = c"gpu.hlsl.data_layout";
/// The calls that stand for divisions while the optimizer runs.
const DIVISIONS: [(Opcode, &str); 4] = [
    (Opcode::UDiv, "gpu.hidden.udiv."),
    (Opcode::SDiv, "gpu.hidden.sdiv."),
    (Opcode::URem, "gpu.hidden.urem."),
    (Opcode::SRem, "gpu.hidden.srem."),
];

pub fn forbid_library_calls(session: &Session, function: Function) {
    if function.attribute("no-builtins").is_none() {
        session.edit(function).add_attribute(function, "no-builtins");
    }
}

pub fn forbid_tables(session: &Session, function: Function) {
    if function.attribute("no-jump-tables").is_none() {
        session.edit(function).set_attribute("no-jump-tables", Some("true"));
    }
}

/// With dxc, integers wrap, and infinity and NaN are values like any other. Drivers do their own fast math.
pub fn drop_all(session: &Session) {
    // clang 22 assumes that the index of a matrix is in range.
    session.module().calls_of("llvm.assume").into_iter().for_each(|call| session.remove(call));
    for function in session.module().functions().filter(|function| !function.name_starts_with("llvm.")) {
        session.drop_assumptions(function);
        // An address stays inside its object, which the passes on pointers rely on.
        function
            .insts()
            .filter(|inst| inst.opcode() != Opcode::GetElementPtr)
            .for_each(|inst| session.drop_assumptions(inst));
        if function.has_attribute("mustprogress") {
            session.remove_attribute(function, "mustprogress");
        }
        for key in ["no-infs-fp-math", "no-nans-fp-math", "no-signed-zeros-fp-math"] {
            if function.attribute(key).is_some() {
                session.edit(function).set_attribute(key, None);
            }
        }
    }
}

/// On a GPU, a division by zero gives a useless number and nothing worse. A call that only computes says just that.
pub fn hide_divisions(session: &Session) {
    for division in session.module().insts() {
        let Some((_, prefix)) = DIVISIONS.iter().find(|row| row.0 == division.opcode()) else { continue };
        let operands = [division.operand(0), division.operand(1)];
        if !is_safe_divisor(operands[1]) {
            session.replace(division, |build| {
                let callee =
                    stand_ins::declare(build.editor(), prefix, division.ty(), &operands, Memory::None);
                build.call(callee, &operands).value()
            });
        }
    }
}

/// Whether it is a constant without a lane of 0 or of -1, by which the least integer overflows.
fn is_safe_divisor(divisor: Value) -> bool {
    let is_safe = |lane: Option<Value>| {
        lane.and_then(Value::as_signed).is_some_and(|number| number != 0 && number != -1)
    };
    if divisor.ty().is_vector() {
        (0..divisor.ty().lanes()).all(|lane| is_safe(divisor.member(lane)))
    } else {
        is_safe(Some(divisor))
    }
}

/// Each of these gives a useless number in HLSL, and `poison` in LLVM. The optimizer cannot see into a buffer or into
/// `groupshared` memory, so only the invocation's own arrays count.
pub fn define_values(session: &Session) {
    for inst in session.module().insts() {
        let editor = || session.edit_at(inst);
        match inst.opcode() {
            Opcode::FPToSI | Opcode::FPToUI if inst.users().any(|user| user.opcode() != Opcode::Freeze) => {
                let editor = editor();
                let frozen =
                    editor.before(inst.next().expect("a cast ends no block")).freeze(inst.ty().undef());
                editor.replace_uses(inst, frozen);
                editor.set_operand(frozen.as_inst().expect("freeze is not folded"), 0, inst.value());
            }
            Opcode::ExtractElement | Opcode::InsertElement => {
                let index = inst.operand_count() - 1;
                if is_unclamped(inst.operand(index)) {
                    clamp_index(&editor(), inst, index, inst.operand(0).ty().lanes());
                }
            }
            Opcode::GetElementPtr if inst.operand_count() == 3 && is_unclamped(inst.operand(2)) => {
                let count = inst.inner_type().map_or(0, |array| array.member_count());
                let is_own = vulkan::is_own_memory(inst.ty());
                if count > 0 && is_own && !inst.users().all(|user| user.opcode() == Opcode::Store) {
                    clamp_index(&editor(), inst, 2, count);
                }
            }
            _ => {}
        }
    }
}

/// Whether an index is neither a constant nor clamped already.
fn is_unclamped(index: Value) -> bool {
    let narrow = if index.opcode() == Some(Opcode::ZExt) { index.first_operand() } else { index };
    let clamp = narrow.as_inst().filter(|call| call.calls("llvm.umin."));
    !index.is_constant() && !clamp.is_some_and(|clamp| clamp.operand(1).is_constant())
}

/// Has the optimizer compute indices in 32 bits, so that it adds no `i64`. No size and no alignment changes.
pub fn narrow_data_layout(session: &Session) {
    use vulkan::{PRIVATE, PUSH_CONSTANT, STORAGE_BUFFER, UNIFORM, WORKGROUP};
    let layout = session.module().data_layout();
    let is_default = !layout.is_empty() && !layout.split('-').any(|part| part.starts_with('p'));
    if is_default && session.module().note(DATA_LAYOUT).is_none() {
        let spaces = [0, WORKGROUP, PRIVATE, STORAGE_BUFFER, UNIFORM, PUSH_CONSTANT];
        session.set_note(DATA_LAYOUT, &layout);
        data_layout::narrow(session, &spaces.map(|space| format!("p{space}:64:64:64:32")));
    }
}

/// Undoes [`hide_divisions`] and [`narrow_data_layout`], once the optimizer has run.
pub fn reveal(session: &Session) {
    let module = session.module();
    data_layout::restore(session, DATA_LAYOUT);
    for (opcode, prefix) in DIVISIONS {
        module.calls_of(prefix).into_iter().for_each(|call| reveal_division(session, call, opcode));
        session.remove_globals(|global| global.as_function().is_some_and(|it| it.name_starts_with(prefix)));
    }
}

fn reveal_division(session: &Session, call: Inst, opcode: Opcode) {
    session.replace(call, |build| {
        let quotient = build.binary(opcode, call.operand(0), call.operand(1));
        // LLVM folds a constant that is divided by zero into poison.
        if quotient.is_constant() { build.freeze(quotient) } else { quotient }
    });
}

/// Notes which integers the shader needs of the device: those that the source names and the live code computes with, or
/// has in a buffer.
#[cfg(with_vulkan)]
pub fn limit_widths(session: &Session, named: &[u32]) {
    use Opcode::*;
    let all = session.module().insts();
    let computes_with = |&bits: &u32| {
        // clang widens each index to 64 bits, and adds and multiplies those for a matrix.
        let may_index = |inst: &&Inst| {
            matches!(inst.opcode(), ZExt | SExt | Add | Mul | GetElementPtr | ExtractElement | InsertElement)
        };
        let computed = all
            .iter()
            .filter(|inst| bits != 64 || !may_index(inst))
            .flat_map(|&it| crate::dialects::types::computed_types(it));
        let mut types = computed.chain(all.iter().filter_map(|inst| vulkan::buffer_contents(inst.ty())));
        types.any(|ty| ty.holds(|member| member.integer_width() == Some(bits)))
    };
    let widths: Vec<u32> = named.iter().copied().filter(computes_with).collect();
    stand_ins::write_note(session, crate::dialects::types::NEEDED_WIDTHS, &widths);
}
