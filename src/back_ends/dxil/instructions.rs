//! Replaces the instructions and operands that DXIL lacks, and drops the metadata that it does not know.

use crate::dialects::dxil;
use crate::dialects::structure::Annotations;
use crate::ir::{Block, Editor, Function, Inst, Kind, Metadata, Opcode, Session, Value};
use crate::utils::control_flow;

/// How many values a merged operand may have that is no phi or select of constants.
const MAX_RANGE: i64 = 4;

pub fn lower(session: &Session) {
    for function in session.module().definitions().collect::<Vec<Function>>() {
        let insts = || function.insts().collect::<Vec<Inst>>();
        insts().into_iter().for_each(|inst| replace(session, inst));
        insts().into_iter().for_each(|call| split_merged_call(session, call));
        insts().into_iter().for_each(|inst| define_operands(session, inst));
        drop_metadata(session, function);
    }
}

fn replace(session: &Session, inst: Inst) {
    match inst.opcode() {
        Opcode::Freeze => session.replace(inst, |_| inst.operand(0)),
        Opcode::FNeg => session
            .replace(inst, |build| build.binary(Opcode::FSub, inst.ty().splat_float(-0.0), inst.operand(0))),
        Opcode::Unreachable if !dxil::may_be_unreachable(inst) => {
            avoid_unreachable(&session.edit_at(inst), inst)
        }
        _ => {}
    }
}

/// No lane gets there, so a switch may send its default to a case, and anything else may return.
fn avoid_unreachable(editor: &Editor, end: Inst) {
    let block = end.block();
    for switch in block.predecessors().map(Block::terminator).collect::<Vec<Inst>>() {
        let targets: Vec<Block> = switch.successors().collect();
        let Some(&case) = targets.iter().find(|&&target| target != block) else { continue };
        if switch.opcode() == Opcode::Switch && targets[0] == block && block.insts().eq([end]) {
            editor.set_successor(switch, 0, case);
            for phi in case.phis() {
                let again = phi.incoming().find(|&(_, from)| from == switch.block());
                editor.set_incoming(phi, phi.incoming().chain(again).collect::<Vec<_>>());
            }
        }
    }
    if block.predecessors().next().is_none() && block != editor.function().entry() {
        return editor.remove_blocks(&[block]);
    }
    let result = editor.function().return_type();
    editor.before(end).ret((!result.is_void()).then(|| result.zero()));
    editor.remove(end);
}

/// The optimizer may merge two calls that differ in an operand which must be a constant.
fn split_merged_call(session: &Session, call: Inst) {
    let mut work = vec![call];
    while let Some(call) = work.pop() {
        let Some(operand) = dxil::immediates(call).find(|&operand| !call.operand(operand).is_constant())
        else {
            continue;
        };
        let Some(values) = possible_values(session, call.operand(operand), call) else { continue };
        let editor = session.edit_at(call);
        let selector =
            editor.before(call).resize(call.operand(operand), session.module().int_type(32), false);
        let result = control_flow::switch(&editor, call, selector, &values, |at, case| {
            let constant = call.operand(operand).ty().constant(values[case]);
            let copy = editor.before(at).rematerialize(call, [(operand, constant)]);
            work.push(copy);
            Some(copy.value()).filter(|copy| !copy.ty().is_void())
        });
        editor.replace_or_remove(call, result);
    }
}

fn possible_values(session: &Session, value: Value, at: Inst) -> Option<Vec<u64>> {
    value.ty().integer_width()?;
    let merge = value.as_inst().filter(|inst| inst.is_merge());
    let listed = merge.and_then(|it| it.alternatives().map(Value::as_integer).collect());
    let mut values: Vec<u64> = listed.or_else(|| {
        let range = session.range_at(value, at);
        (range.least >= 0 && range.most - range.least < MAX_RANGE)
            .then(|| (range.least as u64..=range.most as u64).collect())
    })?;
    values.sort_unstable();
    values.dedup();
    Some(values)
}

fn define_operands(session: &Session, inst: Inst) {
    for (index, operand) in
        inst.operands().enumerate().filter(|(_, operand)| operand.kind() == Kind::Undefined)
    {
        let ty = operand.ty();
        let defined = if dxil::may_be_undefined(inst, index) || ty.scalar().bits().is_none() {
            ty.undef()
        } else {
            ty.zero()
        };
        if defined != operand {
            session.edit_at(inst).set_operand(inst, index, defined);
        }
    }
}

/// Our own stays, since only a pass that the user has named can have left it.
fn drop_metadata(session: &Session, function: Function) {
    let module = session.module();
    let known = dxil::INSTRUCTION_METADATA.map(|name| module.metadata_kind(name));
    let ours = Annotations::new(module).kinds();
    let loops = module.metadata_kind("llvm.loop");
    for inst in function.insts() {
        for kind in
            inst.metadata_kinds().into_iter().filter(|kind| !known.contains(kind) && !ours.contains(kind))
        {
            session.edit(function).set_metadata(inst, kind, None);
        }
        let Some(properties) = inst.metadata(loops).filter(|&node| !dxil::is_loop_metadata(node)) else {
            continue;
        };
        let editor = session.edit(function);
        editor.set_metadata(inst, loops, None);
        let is_unrolling = |name: &Metadata| dxil::UNROLLING.iter().any(|known| name.is_text(known));
        let flags = properties.operands().filter(|property| property.size() == 1);
        if let Some(name) = flags.filter_map(|property| property.get(0)).find(is_unrolling) {
            editor.set_loop_property(inst, "llvm.loop", &String::from_utf8_lossy(name.text()));
        }
    }
}
