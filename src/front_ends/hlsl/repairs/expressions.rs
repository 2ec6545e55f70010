//! Repairs of single expressions. Each relies on the very instructions that clang emits.

use crate::ir::{Inst, IntPredicate, Opcode, Result, Session};

fn each(session: &Session, opcode: Opcode, repair: fn(&Session, Inst)) -> Result {
    session.module().insts().into_iter().filter(|inst| inst.opcode() == opcode).for_each(|inst| repair(session, inst));
    Ok(())
}

pub fn repair_comparisons(session: &Session) -> Result {
    each(session, Opcode::SExt, repair_comparison)?;
    each(session, Opcode::Select, repair_condition)
}

pub fn repair_stored_bools(session: &Session) -> Result {
    each(session, Opcode::Trunc, repair_stored_bool)
}

pub fn repair_element_stores(session: &Session) -> Result {
    each(session, Opcode::Store, repair_element_store)
}

pub fn repair_guards(session: &Session) -> Result {
    each(session, Opcode::Call, repair_guard)
}

/// A comparison of vectors that is used as numbers gives -1, as in OpenCL. In HLSL, true is 1.
fn repair_comparison(session: &Session, widened: Inst) {
    let truth = widened.operand(0);
    if widened.ty().is_vector() && matches!(truth.opcode(), Some(Opcode::ICmp | Opcode::FCmp)) {
        let editor = session.edit(widened.block().function());
        editor.replace(widened, editor.before(widened).cast(Opcode::ZExt, truth, widened.ty()));
    }
}

/// `c ? a : b` reads the sign of each lane of `c`, as in OpenCL. In HLSL, all but 0 are true. A comparison
/// from the source never feeds a `select` directly, since it is widened first.
fn repair_condition(session: &Session, select: Inst) {
    let reads_sign = |test: &Inst| {
        test.ty().is_vector() && test.predicate() == Some(IntPredicate::SLT) && test.operand(1).is_zero()
    };
    if let Some(test) = select.operand(0).as_inst().filter(reads_sign) {
        let editor = session.edit(select.block().function());
        let is_true = editor.before(select).compare(IntPredicate::NE, test.operand(0), test.operand(1), c"");
        editor.set_operand(select, 0, is_true);
    }
}

/// clang reads only the lowest bit of a bool. In a buffer, which the host fills, all but 0 are true.
fn repair_stored_bool(session: &Session, narrowed: Inst) {
    let word = narrowed.operand(0);
    if let Some(load) = word.as_inst().filter(|load| load.opcode() == Opcode::Load && narrowed.ty().is_bool())
    {
        let editor = session.edit(load.block().function());
        editor.set_metadata(load, session.module().metadata_kind("range"), None);
        editor.replace(
            narrowed,
            editor.before(narrowed).compare(IntPredicate::NE, word, word.ty().zero(), c""),
        );
    }
}

/// `m[r][c] = x` loads and stores the whole matrix, and so undoes what other invocations write to it meanwhile.
fn repair_element_store(session: &Session, store: Inst) {
    let pointer = store.operand(1);
    let insert = store.previous().filter(|insert| {
        insert.value() == store.operand(0)
            && insert.opcode() == Opcode::InsertElement
            && !insert.ty().is_bool()
    });
    let load = insert
        .and_then(Inst::previous)
        .filter(|load| load.opcode() == Opcode::Load && load.operand(0) == pointer);
    let is_shared = pointer.ty().address_space() != Some(0);
    if let Some((insert, load)) =
        insert.zip(load).filter(|(insert, load)| is_shared && insert.operand(0) == load.value())
    {
        let editor = session.edit(store.block().function());
        let build = editor.before(store);
        let element = build.gep(load.ty(), pointer, &[session.module().i32(0), insert.operand(2)]);
        build.store(insert.operand(1), element);
        editor.remove(store);
    }
}

/// A local `static` that is computed gets the guard of C++, which calls a library that Vulkan lacks. Each
/// invocation has its own copy of the variable, so a flag is enough.
fn repair_guard(session: &Session, call: Inst) {
    let Some(callee) =
        call.callee().filter(|callee| callee.name_starts_with("__cxa_guard_") && !callee.is_defined())
    else {
        return;
    };
    let Some(flag) = call.argument(0).filter(|flag| flag.is_variable()) else { return };
    let (module, editor) = (session.module(), session.edit(call.block().function()));
    let (word, build) = (module.int_type(32), editor.before(call));
    session.retype().set_inner_type(flag, word);
    session.set_initializer(flag, word.zero());
    if callee.return_type().is_void() {
        build.store(module.i32(1), flag);
        editor.remove(call);
    } else {
        let is_first = build.compare(IntPredicate::EQ, build.load(word, flag), word.zero(), c"");
        editor.replace(call, build.resize(is_first, call.ty(), false));
    }
}
