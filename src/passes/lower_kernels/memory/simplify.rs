//! Leaves pointers only in GEPs, casts, choices, comparisons and accesses, and atomics only in a relaxed update of an integer.

use Opcode::*;

use crate::dialects::intrinsics::{self, Effect, is_one_of};
use crate::dialects::types::has_vector_of_pointers;
use crate::ir::{
    AtomicRMWBinOp, Builder, Editor, Function, Inst, Kind, Opcode, Result, Session, Type, Value, bail,
};
use crate::utils::aggregates;

/// How many instructions lie at most between a pointer's `ptrtoint` and an `inttoptr` that is known to be into its object.
const MAX_STEPS: usize = 16;

pub fn run(session: &Session, kernels: &[Function], globals: &[Value]) -> Result {
    let expand_constants = || globals.iter().for_each(|&global| session.expand_constant_users(global));
    expand_constants();
    for &kernel in kernels {
        session.drop_unwinding(kernel);
        if kernel.insts().any(|inst| has_vector_of_pointers(inst) || is_one_of(inst, &["masked"])) {
            session.scalarize(kernel);
        }
        let editor = session.edit(kernel);
        aggregates::dissolve(&editor, aggregates::can_dissolve);
        kernel.insts().collect::<Vec<Inst>>().into_iter().try_for_each(|inst| simplify(&editor, inst))?;
    }
    // The builder has folded casts of globals.
    expand_constants();
    Ok(())
}

fn simplify(editor: &Editor, inst: Inst) -> Result {
    let build = editor.before(inst);
    let is_event = |ty: Type| !ty.is_struct() && ty.name() == "spirv.Event";
    let is_hint = || {
        matches!(intrinsics::effect(inst), Some(Effect::Nothing | Effect::Lifetime))
            || is_one_of(inst, &["prefetch", "experimental.noalias.scope.decl", "stacksave", "stackrestore"])
    };
    let is_identity =
        || intrinsics::effect(inst) == Some(Effect::Identity) || is_one_of(inst, &["threadlocal.address"]);
    match inst.opcode() {
        Call if is_hint() => editor.remove(inst),
        Call if is_identity() => editor.replace(inst, inst.operand(0)),
        Call if is_one_of(inst, &["ptrmask"]) => {
            let address = build.cast(PtrToInt, inst.operand(0), inst.operand(1).ty());
            editor.replace(inst, moved(build, inst.operand(0), build.binary(And, address, inst.operand(1))));
        }
        Call if is_unknown_use(inst) => {
            let name = inst.callee().expect("other calls are refused").name();
            let way_out = if name.starts_with("llvm.va_") {
                "give the function a fixed list of arguments"
            } else {
                "compile for a generic CPU, or leave it out"
            };
            bail!(inst.located(), "Vulkan has nothing like {name}; {way_out}");
        }
        VAArg => {
            bail!(inst.located(), "Vulkan has no list of arguments in memory; give the function a fixed one");
        }
        Freeze if inst.ty().is_pointer() => editor.replace(inst, inst.operand(0)),
        // A copy is complete when its call returns, so its event says nothing.
        Load | Store if inst.accessed_type().is_some_and(is_event) => editor.remove(inst),
        Load | Store | AtomicRMW | AtomicCmpXchg if inst.is_atomic() => relax(editor, inst)?,
        Load if inst.ty().is_pointer() => {
            let address = build.copy_as(inst, integer_for(build, inst.ty()), &[inst.operand(0)]);
            ["nonnull", "align", "dereferenceable", "dereferenceable_or_null"]
                .into_iter()
                .for_each(|name| editor.set_metadata(address, build.module().metadata_kind(name), None));
            editor.replace(inst, build.cast(IntToPtr, address.value(), inst.ty()));
        }
        Store if inst.operand(0).ty().is_pointer() => {
            build.copy_as(inst, inst.ty(), &[as_integer(build, inst.operand(0)), inst.operand(1)]);
            editor.remove(inst);
        }
        Load => {
            if let Some(words) = packed_type(inst.ty()) {
                let packed = build.copy_as(inst, words, &[inst.operand(0)]).value();
                editor.replace(inst, build.cast(BitCast, packed, inst.ty()));
            }
        }
        Store => {
            if let Some(words) = packed_type(inst.operand(0).ty()) {
                let packed = build.cast(BitCast, inst.operand(0), words);
                build.copy_as(inst, inst.ty(), &[packed, inst.operand(1)]);
                editor.remove(inst);
            }
        }
        IntToPtr => {
            if let Some(origin) = origin(inst.operand(0)) {
                let pointer = moved(build, origin, inst.operand(0));
                editor.replace(inst, build.cast(AddrSpaceCast, pointer, inst.ty()));
            }
        }
        _ => {}
    }
    Ok(())
}

/// Whether an intrinsic takes or gives a pointer in a way that no later phase follows.
fn is_unknown_use(call: Inst) -> bool {
    let is_known = matches!(intrinsics::effect(call), Some(Effect::Copy | Effect::Fill))
        || call.calls("llvm.spv.")
        || call.calls("gpu.");
    !is_known && call.arguments().chain([call.value()]).any(|value| value.ty().is_pointer())
}

/// The integers that hold a vector of narrow lanes. Otherwise its access could later be split into one for each lane.
fn packed_type(ty: Type) -> Option<Type> {
    let lane = ty.scalar().bits().filter(|&bits| ty.is_vector() && matches!(bits, 8 | 16))?;
    match lane * ty.lanes() as u32 {
        bits @ (16 | 32) => Some(ty.integer(bits)),
        bits => (bits % 32 == 0).then(|| ty.integer(32).vector_of(bits / 32)),
    }
}

fn integer_for(build: Builder, ty: Type) -> Type {
    ty.integer(8 * build.module().size_of(ty).expect("it is in memory").stored as u32)
}

fn as_integer(build: Builder, value: Value) -> Value {
    let opcode = if value.ty().is_pointer() { PtrToInt } else { BitCast };
    build.cast(opcode, value, integer_for(build, value.ty()))
}

/// The pointer into the same object that has this address.
fn moved(build: Builder, pointer: Value, address: Value) -> Value {
    let word = build.module().int_type(32);
    let distance = build.binary(Sub, build.resize(address, word, false), build.cast(PtrToInt, pointer, word));
    build.access_chain(word.integer(8), pointer, &[distance])
}

/// The one pointer that an address is computed from, as when it is rounded to an alignment.
fn origin(address: Value) -> Option<Value> {
    let mut work = vec![address];
    let mut origins = Vec::new();
    for _ in 0..MAX_STEPS {
        let Some(value) = work.pop() else { return origins.pop().filter(|_| origins.is_empty()) };
        match value.as_inst().map(|inst| (inst.opcode(), inst)) {
            Some((PtrToInt, inst)) => origins.push(inst.operand(0)),
            Some((Add | And | Or | ZExt | SExt | Trunc, inst)) => work.extend(inst.operands()),
            Some((Sub, inst)) if inst.operand(1).is_constant() => work.push(inst.operand(0)),
            // What is loaded, chosen or subtracted may hold the address of any object.
            Some((Sub | Xor | Load | Phi | Select, _)) if value.ty().bits() == Some(64) => return None,
            None if value.kind() == Kind::Expression => return None,
            _ => {}
        }
    }
    None
}

/// The fences around an atomic have taken over its order.
fn relax(editor: &Editor, atomic: Inst) -> Result {
    let build = editor.before(atomic);
    let from_integer =
        |old: Value, ty: Type| build.cast(if ty.is_pointer() { IntToPtr } else { BitCast }, old, ty);
    let update = |operation: AtomicRMWBinOp, pointer: usize, value: Value| {
        build.atomic_update(operation, atomic.operand(pointer), as_integer(build, value), "")
    };
    match (atomic.opcode(), atomic.core_update()) {
        (Load, _) => {
            let old = update(AtomicRMWBinOp::Or, 0, integer_for(build, atomic.ty()).zero());
            editor.replace(atomic, from_integer(old, atomic.ty()));
        }
        (Store, _) => {
            update(AtomicRMWBinOp::Xchg, 1, atomic.operand(0));
            editor.remove(atomic);
        }
        (AtomicCmpXchg, _) => {
            let [expected, value] = [1, 2].map(|operand| as_integer(build, atomic.operand(operand)));
            let old = build.compare_exchange(atomic.operand(0), expected, value, "");
            let is_swapped = build.equals(old, expected);
            let pair = build.insert(atomic.ty().undef(), 0, from_integer(old, atomic.operand(1).ty()));
            editor.replace(atomic, build.insert(pair, 1, is_swapped));
        }
        (_, Some(operation)) => {
            editor.replace(atomic, from_integer(update(operation, 0, atomic.operand(1)), atomic.ty()))
        }
        _ => {
            bail!(
                atomic.located(),
                "Vulkan's core has no such atomic; write a loop around a compare-exchange"
            );
        }
    }
    Ok(())
}
