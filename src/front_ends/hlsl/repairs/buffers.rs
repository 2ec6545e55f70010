//! Repairs of the calls that make and use the handles of buffers.

use rustc_hash::FxHashMap;

use crate::dialects::stand_ins::STRIDE;
use crate::dialects::{handles, hlsl, ordered, pattern, vulkan};
use crate::ir::{Function, Inst, Memory, Module, Opcode, Result, Session, Type, Value, bail};
use crate::utils::retype::retype;
use crate::utils::{stand_ins, tokens};

const GET_BASE_POINTER: &str = "llvm.spv.resource.getbasepointer";

/// A structured buffer's `GetDimensions` stores a constant. It now asks `gpu-pack-buffers`.
pub fn ask_for_strides(session: &Session) {
    for method in session.module().functions().filter(|&method| hlsl::class_of(method).is_some()) {
        let query = method.insts().find(|&inst| pattern::matches(&[vulkan::GET_DIMENSIONS], inst));
        let handle =
            query.and_then(|query| query.argument(0)).filter(|it| vulkan::buffer_contents(it.ty()).is_some());
        let stores_stride =
            |inst: &Inst| inst.opcode() == Opcode::Store && inst.operand(0).as_integer().is_some();
        if let Some((handle, store)) = handle.zip(method.insts().find(stores_stride)) {
            let editor = session.edit(method);
            let callee =
                stand_ins::declare(&editor, STRIDE, session.module().int_type(32), &[handle], Memory::None);
            let build = editor.before(store);
            build.store(build.call(callee, &[handle]).value(), store.operand(1));
            editor.remove(store);
        }
    }
}

pub fn mark_ordered(session: &Session) {
    let is_ordered = |method: &Function| {
        hlsl::class_of(*method).is_some_and(|class| class.starts_with("RasterizerOrdered"))
    };
    let is_unmarked =
        |call: &Inst| handles::creation(*call).is_some() && !call.has_attribute(ordered::ATTRIBUTE);
    for method in session.module().functions().filter(is_ordered) {
        for creation in method.insts().filter(is_unmarked) {
            session.edit(method).add_attribute(creation, ordered::ATTRIBUTE);
        }
    }
}

/// Keeps the optimizer from reusing what it has read from a `globallycoherent` resource, whose handles have these types.
#[cfg(with_vulkan)]
pub fn keep_coherent(session: &Session, types: &[Type]) {
    for access in session.module().insts_where(|_| !types.is_empty()) {
        let Some((pointer, _)) = access.accessed() else { continue };
        let getter = pointer.underlying_object().as_inst().filter(|&call| handles::gives_pointer(call));
        if getter.is_some_and(|getter| types.contains(&getter.operand(0).ty())) {
            session.edit_at(access).set_volatile(access, true);
        }
    }
}

/// Which lanes compute an address together makes no difference. `gpu-pin-accesses` keeps two of them from being merged.
pub fn free_pointers(session: &Session) {
    let module = session.module();
    let is_bound = |function: &Function| {
        let names = [vulkan::GET_POINTER, GET_BASE_POINTER, "llvm.spv.resource.counterhandle"];
        function.has_attribute("convergent") && names.iter().any(|name| function.name_starts_with(name))
    };
    for function in module.functions().filter(is_bound) {
        session.remove_attribute(function, "convergent");
        for call in function.calls() {
            session.remove_attribute(call, "convergent");
            tokens::set(&session.edit_at(call), call, None);
        }
    }
}

/// Afterwards each access of a buffer goes through `getpointer`, to a word or to the one field that holds a struct.
pub fn use_one_kind_of_pointer(session: &Session) -> Result {
    let module = session.module();
    let word = module.int_type(32);
    let mut types = FxHashMap::default();
    let base_pointers = module.calls_of(GET_BASE_POINTER);
    for handle in base_pointers.iter().map(|call| call.operand(0).ty()) {
        let contents = vulkan::buffer_contents(handle).expect("it is a buffer");
        types.insert(handle, handle.with_type_parameter(module.struct_type(&[contents], true)));
    }
    let bytes = module.int_type(8).array_of(0);
    let byte_calls = module.insts_where(|inst| {
        handles::is_resource_intrinsic(*inst)
            && inst.argument(0).is_some_and(|it| vulkan::buffer_contents(it.ty()) == Some(bytes))
    });
    for call in byte_calls {
        types.insert(call.operand(0).ty(), call.operand(0).ty().with_type_parameter(word.array_of(0)));
        count_in_words(session, call);
    }
    if types.is_empty() {
        return Ok(());
    }
    // A `cbuffer` of the same layout has the same type, but its handle is only stored.
    let kept: Vec<Value> = hlsl::constant_buffers(module).iter().map(|buffer| buffer.handle).collect();
    let is_kept = |value: Value| {
        !value.is_constant() && value.uses().iter().any(|it| it.user.operands().any(|it| kept.contains(&it)))
    };
    for function in module.definitions() {
        let holds_changed = |ty: Type| ty.holds(|member| types.contains_key(&member));
        let calls = function.insts().filter(|inst| inst.is_call() && !handles::is_resource_intrinsic(*inst));
        let passed = calls.flat_map(|call| call.arguments().chain([call.value()]));
        if passed.chain(function.arguments()).any(|value| holds_changed(value.ty())) {
            bail!(function, "it passes a buffer to or from an exported function; use the buffer by its name");
        }
        let new_type = |ty: Type| holds_changed(ty).then(|| replace_in(ty, &types));
        let new_type_of = |value: Value| new_type(value.ty()).filter(|_| !is_kept(value));
        retype(&session.edit(function), new_type_of, new_type);
    }
    for call in base_pointers {
        let editor = session.edit_at(call);
        let handle = call.operand(0);
        let getter = vulkan::get_pointer(&editor, call.ty(), handle.ty());
        editor.replace(call, editor.before(call).call(getter, &[handle, module.i32(0)]).value());
    }
    free_pointers(session);
    Ok(())
}

/// Applies `types` at any depth. It recurses once for each level of the type.
fn replace_in(ty: Type, types: &FxHashMap<Type, Type>) -> Type {
    types.get(&ty).copied().unwrap_or_else(|| ty.map_members(|member| replace_in(member, types)))
}

/// Has a call on a `ByteAddressBuffer` take an index of a word, or turn a count of words into bytes.
fn count_in_words(session: &Session, call: Inst) {
    let module = session.module();
    let editor = session.edit_at(call);
    let two = module.i32(2);
    let after = editor.before(call.next().expect("a block does not end in a call"));
    let uses = call.value().uses();
    let result = if vulkan::is_get_pointer(call) {
        let offset = call.operand(1);
        editor.set_operand(call, 1, editor.before(call).binary(Opcode::LShr, offset, two));
        if !may_access_halves(module, call) {
            return;
        }
        after.gep(module.int_type(8), call.value(), &[after.binary(Opcode::And, offset, two)])
    } else {
        after.binary(Opcode::Shl, call.value(), two)
    };
    uses.into_iter().for_each(|usage| editor.set_operand(usage.user, usage.operand, result));
}

/// Only what starts with a 16-bit number may lie in the second half of a word.
fn may_access_halves(module: Module, pointer: Inst) -> bool {
    let is_half = |ty: Type| ty.holds(|member| member.bits() == Some(16));
    pointer.users().any(|user| match user.opcode() {
        Opcode::Load | Opcode::Store => user.accessed_type().is_some_and(is_half),
        Opcode::AtomicRMW | Opcode::AtomicCmpXchg => false,
        _ => hlsl::has_16_bit_types(module),
    })
}
