//! LLVM has no fragment interlock, and forgets that a resource is rasterizer-ordered. The markers of
//! `gpu-interlock` come out as calls of imported functions, and here become the real instructions.

use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{Capability, Decoration, ExecutionMode, Op, Word};
use rustc_hash::FxHashSet;

use super::stand_ins::replace_calls;
use super::{add_capability, add_extension, declared};
use crate::target::ordered::{INTERLOCK_EXTENSION, INTERLOCK_MARKERS};

/// `ordered` has the names of the ordered resources, as messages print them.
pub fn emit(spirv: &mut Builder, ordered: &FxHashSet<String>) {
    replace_calls(spirv, INTERLOCK_MARKERS[0], |_| (Op::BeginInvocationInterlockEXT, Vec::new()));
    replace_calls(spirv, INTERLOCK_MARKERS[1], |_| (Op::EndInvocationInterlockEXT, Vec::new()));
    add_capability(spirv, Capability::FragmentShaderPixelInterlockEXT);
    add_extension(spirv, INTERLOCK_EXTENSION);

    let locking = spirv.module_ref().functions.iter().filter(|function| {
        function.all_inst_iter().any(|inst| inst.class.opcode == Op::BeginInvocationInterlockEXT)
    });
    for entry_point in locking.filter_map(|function| function.def_id()).collect::<Vec<Word>>() {
        spirv.execution_mode(entry_point, ExecutionMode::PixelInterlockOrderedEXT, []);
    }

    // The interlock orders only those accesses that are coherent.
    let variables = declared(spirv, |inst| inst.class.opcode == Op::Variable);
    let named = spirv.module_ref().debug_names.iter().filter_map(|inst| match &inst.operands[..] {
        [Operand::IdRef(id), Operand::LiteralString(name)] => Some((*id, name.as_bytes().escape_ascii())),
        _ => None,
    });
    let coherent = named.filter(|(id, name)| variables.contains(id) && ordered.contains(&name.to_string()));
    for variable in coherent.map(|(id, _)| id).collect::<Vec<Word>>() {
        spirv.decorate(variable, Decoration::Coherent, []);
    }
}
