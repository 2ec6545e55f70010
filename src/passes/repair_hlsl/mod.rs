//! `gpu-repair-hlsl`: corrects what clang 22 emits wrongly for HLSL, before the optimizer builds on it.

mod expressions;
mod refusals;

use rustc_hash::FxHashSet;

use crate::ir::{Function, Inst, Kind, Opcode, Remark, Result, Session, Type, Value};
use crate::target::intrinsics::{self, Effect};
use crate::target::{handles, hlsl, ordered, pattern, vulkan};
use crate::utils::structured_layout::Packer;
use crate::utils::tidy::remove_lifetime_markers;

pub fn run(session: &Session) -> Result {
    let module = session.module();
    if !hlsl::is_source_of(module) {
        return Ok(());
    }
    let is_from_clang_22 = module.llvm_version() == "22" && hlsl::is_unoptimized(module);
    if is_from_clang_22 {
        refusals::check(session)?;
    }
    let is_shared =
        |global: &Value| global.is_variable() && global.ty().address_space() == Some(vulkan::WORKGROUP);
    module.globals().filter(is_shared).for_each(|variable| repair_group_shared(session, variable));
    if is_from_clang_22 {
        repair_field_numbers(session);
        for function in module.functions().filter(|function| function.is_defined()) {
            repair_lifetimes(session, function);
            expressions::repair(session, function);
            // The optimizer takes a C library for granted, and would make `tanf` of `sin / cos`.
            if function.attribute("no-builtins").is_none() {
                session.edit(function).add_attribute(function, "no-builtins");
            }
        }
    }
    for function in module.functions() {
        function
            .insts()
            .filter(|inst| inst.opcode() == Opcode::Alloca)
            .for_each(|slot| repair_bool_slot(session, slot));
        repair_stride(session, function);
        mark_ordered(session, function);
    }
    Ok(())
}

/// HLSL does not initialize `groupshared` memory, and Vulkan cannot without a feature. And LLVM's barrier
/// is `nosync`, so the optimizer moves the accesses of a variable across it if no other module can see them.
fn repair_group_shared(session: &Session, variable: Value) {
    if let Some(zero) = variable.initializer().filter(|initializer| initializer.is_zero()) {
        session.set_initializer(variable, zero.ty().undef());
    }
    if variable.is_internal()
        && variable.initializer().is_some_and(|initializer| initializer.kind() == Kind::Undefined)
    {
        session.externalize(variable);
    }
}

/// The slot for an `out bool4` is declared as `<4 x i1>`, and then accessed as the `<4 x i32>` that bools are
/// in memory. SROA would drop all that lies past its first byte.
fn repair_bool_slot(session: &Session, slot: Inst) {
    let Some(bools) = slot.value().inner_type().filter(|ty| ty.is_bool() && slot.ty().pointee().is_none())
    else {
        return;
    };
    let words = bools.with_scalar(bools.integer(32));
    let is_as_words = |access: Inst| match access.opcode() {
        Opcode::Load => access.ty() == words,
        Opcode::Store => access.operand(0).ty() == words,
        _ => false,
    };
    if slot.value().uses().iter().any(|usage| is_as_words(usage.user)) {
        session.remark(Remark::Passed, "Repaired", slot, || {
            format!("made room for {words} in a slot of {bools}")
        });
        session.retype().set_inner_type(slot.value(), words);
    }
}

/// For Vulkan, only the name of its class says that a resource is rasterizer-ordered, and inlining loses that.
fn mark_ordered(session: &Session, method: Function) {
    if !hlsl::class_of(method).is_some_and(|class| class.starts_with("RasterizerOrdered")) {
        return;
    }
    let is_unmarked =
        |call: &Inst| handles::creation(*call).is_some() && !call.has_attribute(ordered::ATTRIBUTE);
    for creation in method.insts().filter(is_unmarked) {
        session.edit(method).add_attribute(creation, ordered::ATTRIBUTE);
    }
}

/// A structured buffer's `GetDimensions` stores the stride as 64 bits into a `uint`, and in LLVM's layout.
fn repair_stride(session: &Session, method: Function) {
    if hlsl::class_of(method).is_none() {
        return;
    }
    let Some(query) = method.insts().find(|&inst| pattern::matches(&[vulkan::GET_DIMENSIONS], inst)) else {
        return;
    };
    let Some(element) = query.argument(0).and_then(|handle| vulkan::buffer_contents(handle.ty())?.member(0))
    else {
        return;
    };
    let stores_stride = |inst: &Inst| {
        inst.opcode() == Opcode::Store
            && inst.operand(0).is_constant()
            && inst.operand(0).ty().integer_width() == Some(64)
    };
    let mut packer = Packer::new(session.module());
    if let Some(store) = method.insts().find(stores_stride).filter(|_| packer.repack(element).is_ok()) {
        let editor = session.edit(method);
        editor.before(store).store(session.module().i32(packer.size(element) as u32), store.operand(1));
        editor.remove(store);
    }
}

/// A struct in a constant buffer has fields for its padding, but clang numbers its fields as in the source. So
/// `light.color` reads another member. Once the optimizer has made byte offsets of that, it cannot be told.
fn repair_field_numbers(session: &Session) {
    let module = session.module();
    let is_padded = |ty: Type| ty.is_identified_struct() && ty.members().into_iter().any(vulkan::is_padding);
    let members = hlsl::constant_buffers(module).into_iter().flat_map(|buffer| buffer.members).flatten();
    let members: Vec<Value> =
        members.filter(|member| member.inner_type().is_some_and(|ty| ty.holds(is_padded))).collect();
    for &member in &members {
        if member.users().iter().any(|user| user.kind() == Kind::Expression) {
            session.expand_constant_users(member);
        }
    }
    for gep in module.functions().filter(|_| !members.is_empty()).flat_map(Function::insts) {
        // clang's copies of whole arrays number the fields rightly, and start with an `i64`.
        let is_member_access = gep.opcode() == Opcode::GetElementPtr
            && gep.operand_count() == 3
            && gep.operand(1) == module.i32(0);
        let Some(ty) = gep.value().inner_type().filter(|&ty| is_member_access && is_padded(ty)) else {
            continue;
        };
        let mut fields = (0..).zip(ty.members()).filter(|&(_, member)| !vulkan::is_padding(member));
        if let Some((field, _)) = gep.operand(2).as_integer().and_then(|number| fields.nth(number as usize)) {
            let retyper = session.retype();
            // The `i64` marks it as renumbered, so that a second run skips it.
            retyper.set_operand(gep.value(), 1, module.int_type(64).zero());
            retyper.set_operand(gep.value(), 2, module.i32(field));
            retyper.set_inner_type(gep.value(), ty);
        }
    }
}

/// clang copies an `inout` argument into its slot, and only then starts the slot's lifetime, which tells the
/// optimizer that the value is undefined.
fn repair_lifetimes(session: &Session, function: Function) {
    let is_marker = |inst: Inst| intrinsics::effect(inst) == Some(Effect::Lifetime);
    let (mut used, mut late) = (FxHashSet::default(), Vec::new());
    for inst in function.insts() {
        for slot in inst.operands().filter(|operand| operand.opcode() == Some(Opcode::Alloca)) {
            let starts = is_marker(inst)
                && inst.callee().is_some_and(|callee| callee.name_starts_with("llvm.lifetime.start"));
            if !used.insert(slot) && starts {
                late.push(slot);
            }
        }
    }
    for slot in late {
        remove_lifetime_markers(session, function, slot.uses().into_iter().map(|usage| usage.user));
    }
}
