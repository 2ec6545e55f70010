//! The optimizer merges accesses of DXIL's buffers through a phi or a select of their pointers. This makes each a
//! choice of a handle, an element and an offset, with one `getpointer` after it.
//!
//! For Vulkan, `gpu-lower-pointers` takes such pointers together with all others.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::pointer_uses::{derivation, is_chosen};
use crate::dialects::convergence::in_place_of;
use crate::dialects::handles;
use crate::ir::{Builder, Cfg, Function, Inst, Kind, Opcode, Session, Use, Value};
use crate::utils::merges::{self, Parts, Split};

/// Whether it is a phi or a select with a pointer into one of DXIL's resources among its inputs.
pub fn is_choice_of_places(inst: Inst) -> bool {
    is_chosen(inst.value()) && inst.alternatives().any(|input| place(input.underlying_object()).is_some())
}

fn place(pointer: Value) -> Option<Inst> {
    pointer
        .as_inst()
        .filter(|&it| handles::gives_pointer(it) && it.argument_count() == 2 && it.calls("llvm.dx."))
}

/// The GEPs and casts that lead to a pointer, and what they start from.
fn steps(pointer: Value) -> (Vec<Value>, Value) {
    let mut steps: Vec<Value> = derivation(pointer).collect();
    let base = steps.pop().expect("it starts with the pointer");
    (steps, base)
}

pub fn choose_handles(session: &Session, function: Function) {
    let cfg = Cfg::new(function);
    let live_inputs = |user: Inst| {
        let uses =
            (usize::from(!user.is_phi())..user.operand_count()).map(move |operand| Use { user, operand });
        uses.filter(|usage| cfg.id(usage.block()).is_some()).map(Use::value)
    };
    let choices: Vec<Inst> = cfg.reachable().filter(|&inst| is_chosen(inst.value())).collect();

    // All places of one choice must come from one overload of `getpointer`. `None` is for any other mixture.
    let (mut getters, mut users) =
        (FxHashMap::<Inst, Option<Inst>>::default(), FxHashMap::<Inst, Vec<Inst>>::default());
    let mut work: Vec<(Inst, Option<Inst>)> = Vec::new();
    for &choice in &choices {
        for (steps, base) in live_inputs(choice).map(steps) {
            let is_plain = steps.iter().all(|&step| session.module().offset_of(step).is_some());
            match base.as_inst().filter(|&inst| is_chosen(inst.value()) && is_plain) {
                Some(earlier) => users.entry(earlier).or_default().push(choice),
                None if base.kind() == Kind::Undefined => {}
                None => work.push((choice, place(base).filter(|_| is_plain))),
            }
        }
    }
    while let Some((choice, arriving)) = work.pop() {
        let old = getters.get(&choice).copied();
        let new = old.map_or(arriving, |old| {
            old.filter(|old| arriving.is_some_and(|new| new.called() == old.called()))
        });
        if getters.insert(choice, new) != Some(new) {
            work.extend(users.get(&choice).into_iter().flatten().map(|&user| (user, new)));
        }
    }
    let open: Vec<(Inst, Inst)> =
        choices.iter().filter_map(|choice| Some((*choice, (*getters.get(choice)?)?))).collect();
    let mixed: FxHashSet<Inst> =
        choices.iter().copied().filter(|choice| getters.get(choice) == Some(&None)).collect();
    for &choice in choices.iter().filter(|choice| mixed.contains(choice) && is_choice_of_places(**choice)) {
        session.warn(
            choice.located(),
            "this choice between pointers stays: they are not all into resources of one type",
        );
    }
    if !open.is_empty() {
        rewrite(session, &cfg, &open);
    }
}

/// `choices` are in reverse postorder, each with one of its calls of `getpointer`.
fn rewrite(session: &Session, cfg: &Cfg, choices: &[(Inst, Inst)]) {
    let module = session.module();
    let editor = session.edit(cfg.function());
    let word = module.int_type(32);
    let getters: FxHashMap<Inst, Inst> = choices.iter().copied().collect();
    let types = |choice: Inst| [getters[&choice].operand(0).ty(), getters[&choice].operand(1).ty(), word];
    let describe = |known: &Split, build: Builder, usage: Use| {
        let undefined = || types(usage.user).into_iter().map(|ty| ty.undef()).collect();
        if cfg.id(usage.block()).is_none() {
            return undefined();
        }
        let (steps, base) = steps(usage.value());
        let own = place(base).map(|call| Parts::from_slice(&[call.operand(0), call.operand(1), word.zero()]));
        let Some(mut parts) = own.or_else(|| known.get(&base).cloned()) else { return undefined() };
        for offset in steps.iter().filter_map(|&step| module.offset_of(step)) {
            parts[2] = build.binary(Opcode::Add, parts[2], module.i32(offset.constant as u32));
            for (index, scale) in offset.terms {
                let term =
                    build.binary(Opcode::Mul, build.resize(index, word, true), module.i32(scale as u32));
                parts[2] = build.binary(Opcode::Add, parts[2], term);
            }
        }
        parts
    };
    let insts: Vec<Inst> = choices.iter().map(|&(choice, _)| choice).collect();
    let parts = merges::split(&editor, &insts, |choice| types(choice).map(|ty| (ty, c"")), describe);
    for &(choice, getter) in choices {
        let [handle, element, bytes] = [0, 1, 2].map(|part| parts[&choice.value()][part]);
        let build = editor.before(in_place_of(&editor, choice));
        let start = build.call(getter.callee().expect("it is an intrinsic"), &[handle, element]).value();
        let bytes = bytes.as_inst().and_then(Inst::simplified).unwrap_or(bytes);
        let pointer = if bytes.is_zero() { start } else { build.gep(module.int_type(8), start, &[bytes]) };
        editor.replace(choice, pointer);
    }
}
