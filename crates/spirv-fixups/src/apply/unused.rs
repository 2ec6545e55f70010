//! Removes what nothing uses, since a type or a variable may make a demand on the device by being declared.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{BuiltIn, Decoration, Op, Word};
use rustc_hash::FxHashSet;

use super::editor::{Editor, has_decoration, id_at, is_access_chain, used_ids};

/// Removes the handles, pointers and slots that the back end leaves behind, and the flipped selectors of switches.
pub fn remove_instructions(spirv: &mut Editor) {
    let definitions = spirv.definitions();
    let has_no_effect = |inst: &Instruction| {
        let opcode = inst.class.opcode;
        let loads_handle = opcode == Op::Load
            && matches!(spirv.opcode(inst.result_type.unwrap_or(0)), Op::TypeImage | Op::TypeSampler);
        loads_handle
            || is_access_chain(opcode)
            || matches!(opcode, Op::CopyObject | Op::Variable | Op::BitwiseXor)
    };
    let roots = spirv.code().filter(|inst| !has_no_effect(inst));
    let live = reachable(roots.flat_map(used_ids).collect(), |id| definitions.get(&id));
    let unused = spirv.code().filter(|inst| has_no_effect(inst)).filter_map(|inst| inst.result_id);
    let unused: FxHashSet<Word> = unused.filter(|result| !live.contains(result)).collect();
    for block in spirv.module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        block.instructions.retain(|inst| !unused.contains(&inst.result_id.unwrap_or(0)));
    }
}

/// Removes types, constants and variables, and the names and decorations of all that is gone.
pub fn remove_globals(spirv: &mut Editor) {
    let module = &spirv.module;
    let is_offered = |inst: &&Instruction| {
        inst.operands.contains(&Operand::BuiltIn(BuiltIn::WorkgroupSize))
            || has_decoration(inst, Decoration::SpecId)
            || has_decoration(inst, Decoration::LinkageAttributes)
    };
    let users = (spirv.code().chain(&spirv.debug_info).chain(&spirv.reflection))
        .chain(module.entry_points.iter().chain(&module.execution_modes))
        .chain(module.annotations.iter().filter(is_offered));
    let live = reachable(users.flat_map(used_ids).collect(), |id| spirv.global(id));
    spirv
        .module
        .types_global_values
        .retain(|inst| inst.result_id.is_none_or(|result| live.contains(&result)));

    let defined: FxHashSet<Word> =
        spirv.module.all_inst_iter().chain(&spirv.debug_info).filter_map(|inst| inst.result_id).collect();
    spirv.module.annotations.retain(|inst| defined.contains(&id_at(inst, 0)));
    spirv.module.debug_names.retain(|inst| defined.contains(&id_at(inst, 0)));
}

/// These ids, those that their definitions use, and so on.
pub fn reachable<'a, Definition>(
    mut work: Vec<Word>,
    definition: impl Fn(Word) -> Definition,
) -> FxHashSet<Word>
where
    Definition: IntoIterator<Item = &'a Instruction>,
{
    let mut seen = FxHashSet::default();
    while let Some(id) = work.pop() {
        if seen.insert(id) {
            work.extend(definition(id).into_iter().flat_map(used_ids));
        }
    }
    seen
}
