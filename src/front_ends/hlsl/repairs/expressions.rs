//! Repairs of single expressions. Each relies on the very instructions that clang emits.

use crate::ir::{Inst, IntPredicate, Opcode, Session, Value, chain};
use crate::utils::quirks::each;

pub fn repair_comparisons(session: &Session) {
    each(Opcode::SExt, repair_comparison)(session);
    each(Opcode::Select, repair_condition)(session);
}

pub fn repair_inserted_bools(session: &Session) {
    each(Opcode::Trunc, repair_constructor)(session);
    for insert in session.module().insts_of(Opcode::InsertElement) {
        let word = insert.operand(1);
        if insert.ty().is_bool() && !word.ty().is_bool() {
            let is_true = session.edit_at(insert).before(insert).is_nonzero(word);
            session.retype().set_operand(insert.value(), 1, is_true);
        }
    }
}

fn is_taken_for_vector(value: Value) -> bool {
    value.opcode() == Some(Opcode::Trunc) && value.ty().is_vector() && !value.first_operand().ty().is_vector()
}

/// In a constructor, clang 23 converts an indexed lane to the type of its whole vector, and makes room for all of that.
fn repair_constructor(session: &Session, first: Inst) {
    if !is_taken_for_vector(first.value()) {
        return;
    }
    let editor = session.edit_at(first);
    // clang widens each vector by one shuffle and appends it by another. It appends a scalar by an insertion.
    let next = |step: &Inst| {
        let user = step.users().next()?;
        matches!(user.opcode(), Opcode::ShuffleVector | Opcode::InsertElement).then_some(user)
    };
    let steps: Vec<Inst> = chain(next(&first), next).skip(1).collect();
    let rebuilt = steps.split_first().and_then(|(&start, rest)| {
        let count = start.ty().lanes() as usize;
        let mut last = start;
        let lanes_of = |before: Inst, part: Value| {
            if is_taken_for_vector(part) {
                vec![editor.before(before).is_nonzero(part.first_operand())]
            } else {
                editor.before(before).lanes(part)
            }
        };
        let position = start
            .mask()
            .flatten()
            .position(|lane| lane as usize >= count)
            .filter(|_| start.operand(1).as_inst().is_some());
        let mut lanes = editor.before(start).lanes(start.operand(0));
        lanes.truncate(position.unwrap_or(0));
        lanes.extend(lanes_of(start, first.value()));
        for &step in rest {
            if lanes.len() < count {
                let is_scalar = step.opcode() == Opcode::InsertElement;
                let part = if is_scalar { step.operand(1) } else { step.operand(1).as_inst()?.operand(0) };
                lanes.extend(lanes_of(step, part));
                last = step;
            }
        }
        (lanes.len() == count).then(|| editor.replace(last, editor.before(last).vector(&lanes)))
    });
    // A later lane of a constructor that has been rebuilt leads nowhere.
    if rebuilt.is_none() && steps.last().copied().or(next(&first)).unwrap_or(first).value().is_used() {
        editor.refuse(
            first,
            "clang miscompiles an indexed component of a bool vector here; name it as .x, .y, .z or .w",
        );
    }
    editor.replace(first, first.ty().zero());
}

/// `zext (sext truth to <N x float>) to <N x i32>` is invalid IR. It becomes the `sext` that any other comparison gets.
pub fn repair_half_comparison(session: &Session, second: Inst) {
    let Some(first) = second.operand(0).as_inst_of(Opcode::SExt).filter(|it| it.ty().scalar().is_float())
    else {
        return;
    };
    session.replace(second, |build| build.cast(Opcode::SExt, first.operand(0), second.ty()));
    session.remove(first);
}

/// A comparison of vectors that is used as numbers gives -1, as in OpenCL. In HLSL, true is 1.
fn repair_comparison(session: &Session, widened: Inst) {
    let truth = widened.operand(0);
    if widened.ty().is_vector() && matches!(truth.opcode(), Some(Opcode::ICmp | Opcode::FCmp)) {
        session.replace(widened, |build| build.cast(Opcode::ZExt, truth, widened.ty()));
    }
}

/// `c ? a : b` reads the sign of each lane of `c`, as in OpenCL. In HLSL, all but 0 are true. A comparison
/// from the source never feeds a `select` directly, since it is widened first.
fn repair_condition(session: &Session, select: Inst) {
    let reads_sign = |test: &Inst| {
        test.ty().is_vector() && test.predicate() == Some(IntPredicate::SLT) && test.operand(1).is_zero()
    };
    if let Some(test) = select.operand(0).as_inst().filter(reads_sign) {
        let editor = session.edit_at(select);
        let is_true = editor.before(select).compare(IntPredicate::NE, test.operand(0), test.operand(1), c"");
        editor.set_operand(select, 0, is_true);
    }
}

/// clang reads only the lowest bit of a bool. In a buffer, which the host fills, all but 0 are true.
pub fn repair_stored_bool(session: &Session, narrowed: Inst) {
    let word = narrowed.operand(0);
    let picks_lanes =
        |value: &Value| matches!(value.opcode(), Some(Opcode::ExtractElement | Opcode::ShuffleVector));
    let whole = chain(Some(word), |value| picks_lanes(value).then(|| value.first_operand())).last();
    if let Some(load) =
        whole.and_then(Value::as_inst).filter(|load| load.opcode() == Opcode::Load && narrowed.ty().is_bool())
    {
        let editor = session.edit_at(load);
        editor.set_metadata(load, session.module().metadata_kind("range"), None);
        editor.replace(narrowed, editor.before(narrowed).is_nonzero(word));
    }
}

/// `m[r][c] = x` and `m[r] = v` load and store the whole matrix, and so undo what other invocations write to it meanwhile.
pub fn repair_element_store(session: &Session, store: Inst) {
    let pointer = store.operand(1);
    let as_insert =
        |value: Value| value.as_inst_of(Opcode::InsertElement).filter(|inst| !inst.ty().is_bool());
    let inserts: Vec<Inst> =
        chain(as_insert(store.operand(0)), |insert| as_insert(insert.operand(0))).collect();
    let load = inserts.last().and_then(|first| first.operand(0).as_inst());
    let Some(load) = load.filter(|load| load.opcode() == Opcode::Load && load.operand(0) == pointer) else {
        return;
    };
    let mut between = load.following().take_while(|&inst| inst != store);
    let is_one_step = load.block() == store.block()
        && !between.any(|inst| inst.is_call() || inst.opcode() == Opcode::Store);
    if is_one_step && pointer.ty().address_space() != Some(0) {
        let editor = session.edit_at(store);
        let build = editor.before(store);
        for insert in inserts.into_iter().rev() {
            let element = build.gep(load.ty(), pointer, &[session.module().i32(0), insert.operand(2)]);
            build.store(insert.operand(1), element);
        }
        editor.remove(store);
    }
}

/// A local `static` that is computed gets the guard of C++, which calls a library that Vulkan lacks. Each
/// invocation has its own copy of the variable, so a flag is enough.
pub fn repair_guard(session: &Session, call: Inst) {
    let Some(callee) =
        call.callee().filter(|callee| callee.name_starts_with("__cxa_guard_") && !callee.is_defined())
    else {
        return;
    };
    let Some(flag) = call.argument(0).filter(|flag| flag.is_variable()) else { return };
    let module = session.module();
    let editor = session.edit_at(call);
    let word = module.int_type(32);
    let build = editor.before(call);
    session.retype().set_inner_type(flag, word);
    session.set_initializer(flag, word.zero());
    if callee.return_type().is_void() {
        build.store(module.i32(1), flag);
        editor.remove(call);
    } else {
        let is_first = build.equals(build.load(word, flag), word.zero());
        editor.replace(call, build.resize(is_first, call.ty(), false));
    }
}
