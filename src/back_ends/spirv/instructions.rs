//! Gives the back end stand-ins for the instructions that it lacks or gets wrong.

use gpu_spirv_fixups::spirv::Op;
use gpu_spirv_fixups::{Descriptor, STAND_IN};
use indexmap::IndexSet;

use crate::dialects::pattern::Pattern::Named;
use crate::dialects::stand_ins::Effect;
use crate::dialects::{handles, ordered, pattern, vulkan};
use crate::ir::{Inst, Opcode, Result, Session, Value, bail};
use crate::utils::stand_ins::{self, instruction};

fn replace(session: &Session, call: Inst, opcode: Op, operands: &[Value], literals: u32) {
    session.replace(call, |build| instruction(build, opcode, Effect::Writes, call.ty(), operands, literals));
}

/// The back end lacks the intrinsic for `WaveGetLaneCount`, but has one that reads `SubgroupSize`.
pub fn ask_for_subgroup_size(session: &Session) {
    for call in session.module().calls_of(vulkan::LANE_COUNT) {
        session.replace(call, |build| {
            build.call(build.editor().intrinsic("llvm.spv.subgroup.size", &[]), &[]).value()
        });
    }
}

pub fn query_dimensions(session: &Session) {
    let module = session.module();
    for call in module.insts_where(|&inst| pattern::matches(&[vulkan::GET_DIMENSIONS], inst)) {
        let handle = call.operand(0);
        if vulkan::buffer_contents(handle.ty()).is_some() {
            replace(session, call, Op::ArrayLength, &[handle, module.i32(0)], 0b10);
        } else if vulkan::is_typed_buffer(handle.ty()) {
            replace(session, call, Op::ImageQuerySize, &[handle], 0);
        }
    }
}

/// A stand-in cannot take a pointer. So it holds only the two values, and an exchange takes it to the pointer.
pub fn carry_comparisons(session: &Session) -> Result {
    for atomic in session.module().insts_of(Opcode::AtomicCmpXchg) {
        let editor = session.edit_at(atomic);
        let build = editor.before(atomic);
        let expected = atomic.operand(1);
        let operands = &[atomic.operand(2), expected];
        let values =
            instruction(build, Op::AtomicCompareExchange, Effect::Writes, expected.ty(), operands, 0);
        let old = build.exchange_like(atomic, values);
        let results = [old, build.equals(old, expected)];
        for part in atomic.users() {
            if part.opcode() != Opcode::ExtractValue {
                bail!(part, "the result of a cmpxchg must be taken apart at once, by extractvalue");
            }
            editor.replace(part, results[usize::from(part.ty().is_bool())]);
        }
        editor.remove(atomic);
    }
    Ok(())
}

/// The back end loads an image only for an intrinsic of its own. Each stand-in now gets one that is loaded just before it.
pub fn load_images(session: &Session) -> Result {
    let module = session.module();
    let mut descriptors = IndexSet::new();
    for call in module.calls_of(STAND_IN) {
        for (operand, image) in
            call.arguments().enumerate().filter(|(_, it)| vulkan::channel_type(it.ty()).is_some())
        {
            let bound = image.as_inst().filter(|&it| pattern::matches(&[Named(vulkan::FROM_BINDING)], it));
            let Some((creation, descriptor)) = bound.and_then(|it| Some((it, descriptor(it)?))) else {
                bail!(call, "this image has no binding that is known here; give it a register");
            };
            let operands = &[module.i32(descriptors.insert_full(descriptor).0 as u32), creation.operand(3)];
            let editor = session.edit_at(call);
            let load = instruction(editor.before(call), Op::Variable, Effect::Pure, image.ty(), operands, 1);
            editor.set_operand(call, operand, load);
            if !image.is_used() {
                editor.remove(creation);
            }
        }
    }
    if !descriptors.is_empty() {
        stand_ins::add_fixups(session, |fixups| fixups.descriptors = descriptors.into_iter().collect());
    }
    Ok(())
}

/// The arguments of `handlefrombinding` are the set, the binding, the count, the index and the name.
fn descriptor(creation: Inst) -> Option<Descriptor> {
    let number = |argument: usize| creation.integer_argument(argument).map(|number| number as u32);
    let count =
        Some(number(2)?).filter(|&count| count != 1).map(|count| if count == u32::MAX { 0 } else { count });
    Some(Descriptor {
        symbol: handles::resource_name(creation)?,
        set: number(0)?,
        binding: number(1)?,
        count,
    })
}

pub fn mark_non_uniform(session: &Session) {
    for call in session.module().calls_of(handles::SPV_NON_UNIFORM) {
        replace(session, call, Op::CopyObject, &[call.operand(0)], 0);
    }
}

/// The markers of `gpu-interlock` become its two instructions, which order only those accesses that are coherent.
pub fn replace_interlock(session: &Session) -> Result {
    let module = session.module();
    let markers: Vec<(Inst, bool)> =
        module.insts().into_iter().filter_map(|it| Some((it, ordered::marker(it)?))).collect();
    if markers.is_empty() {
        return Ok(());
    }
    for (marker, is_begin) in markers {
        let opcode = if is_begin { Op::BeginInvocationInterlockEXT } else { Op::EndInvocationInterlockEXT };
        replace(session, marker, opcode, &[], 0);
    }
    let marked = module.insts().into_iter().filter(|inst| inst.has_attribute(ordered::ATTRIBUTE));
    let names: IndexSet<String> = marked.filter_map(handles::resource_name).collect();
    stand_ins::add_fixups(session, |fixups| {
        fixups.variables.extend(names.into_iter().map(stand_ins::coherent))
    });
    Ok(())
}

/// An `OpLine` holds until the next one, or the end of its block.
pub fn add_lines(session: &Session) {
    let module = session.module();
    if !module.emits_debug_info() {
        return;
    }
    let mut files = IndexSet::new();
    for function in module.definitions() {
        let editor = session.edit(function);
        for block in function.blocks() {
            let mut last = None;
            for inst in block.insts().filter(|inst| !matches!(inst.opcode(), Opcode::Phi | Opcode::Alloca)) {
                let Some(line) = inst.source_line().filter(|_| !inst.is_terminator()) else { continue };
                let (file, column) = inst.source_file();
                let file = files.insert_full(file).0 as u32;
                if last.replace((file, line)) != Some((file, line)) {
                    let operands = &[file, line, column].map(|number| module.i32(number));
                    stand_ins::statement(editor.before(inst), Op::Line, operands, 0b111);
                }
            }
        }
    }
    stand_ins::add_fixups(session, |fixups| fixups.files = files.into_iter().collect());
}
