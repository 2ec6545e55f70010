//! Undoes what a front end has done for a CPU and its linker, and refuses what only a CPU has.

use indexmap::IndexMap;

use crate::dialects::kernels;
use crate::ir::{Error, Function, Inst, Opcode, Result, Session, Type, Value};

/// rustc makes a function an alias of another that has the same body, and clang does that for constructors.
pub fn resolve_aliases(session: &Session) {
    for alias in
        session.module().globals().filter(|global| global.aliasee().is_some()).collect::<Vec<Value>>()
    {
        session.resolve_alias(alias);
    }
}

/// A table of pointers is kept as their distances from its start, which say nothing of objects. It becomes pointers again.
pub fn expand_relative_tables(session: &Session) {
    let mut tables: IndexMap<Value, Option<Value>> = IndexMap::new();
    for load in session.module().calls_of("llvm.load.relative") {
        let relative = load.operand(0);
        let table = *tables.entry(relative).or_insert_with(|| absolute_table(session, relative, load.ty()));
        let Some(table) = table else { continue };
        session.replace(load, |build| {
            let offset = load.operand(1);
            let index = build.binary(Opcode::LShr, offset, offset.ty().constant(2));
            build.load(load.ty(), build.gep(load.ty(), table, &[index]))
        });
    }
    // An old table holds its own address, so any pointer from memory would seem to reach it.
    for (relative, _) in tables.into_iter().filter(|(_, table)| table.is_some()) {
        if relative.users().iter().all(|user| user.is_constant()) {
            session.remove_global(relative);
        }
    }
}

/// Each entry is `trunc (sub (ptrtoint @target), (ptrtoint @table))`.
fn absolute_table(session: &Session, relative: Value, pointer: Type) -> Option<Value> {
    let entries = relative.final_contents()?;
    let target = |index: u64| {
        let steps = [Opcode::Trunc, Opcode::Sub, Opcode::PtrToInt];
        let step = |value: Value, opcode| (value.opcode() == Some(opcode)).then(|| value.first_operand());
        steps.into_iter().try_fold(entries.member(index)?, step).filter(|target| target.ty() == pointer)
    };
    let targets: Vec<Value> = (0..entries.ty().member_count()).map(target).collect::<Option<_>>()?;
    Some(session.add_constant("table", pointer.array_of(targets.len() as u64).aggregate(&targets)))
}

/// The optimizer has run those that it can.
pub fn refuse_constructors(session: &Session) -> Result {
    let problem = "this must run before the kernel, to give a global its value; make the global constexpr, or pass it as a buffer";
    kernels::first_constructor(session.module()).map_or(Ok(()), |first| Err(Error::at(first, problem)))
}

/// It must come before any edit, which would not keep the addresses of blocks.
pub fn refuse_computed_jumps(function: Function) -> Result {
    let jump = function.insts().find(|inst| inst.opcode() == Opcode::IndirectBr);
    jump.map_or(Ok(()), |jump| {
        Err(Error::at(jump.located(), "Vulkan cannot jump through a pointer; write a switch"))
    })
}

pub fn refuse_odd_floats(kernel: Function) -> Result {
    let has_one =
        |inst: &Inst| inst.operands().chain([inst.value()]).any(|value| value.ty().scalar().is_odd_float());
    let problem = "Vulkan has floating-point numbers only of IEEE 754's 16, 32 and 64 bits; use one of those";
    kernel.insts().find(has_one).map_or(Ok(()), |inst| Err(Error::at(inst.located(), problem)))
}
