//! Repairs of globals and of stack slots.

use rustc_hash::FxHashSet;

use crate::analysis::pointer_uses;
use crate::dialects::{hlsl, triple, vulkan};
use crate::ir::{Function, Inst, Kind, Module, Opcode, Remark, Session, Type, Value};
use crate::utils::same_layout;
use crate::utils::tidy::remove_lifetime_markers;

fn group_shared(module: Module) -> impl Iterator<Item = Value> {
    module
        .globals()
        .filter(|global| global.is_variable() && global.ty().address_space() == Some(vulkan::WORKGROUP))
}

/// HLSL does not initialize `groupshared` memory, and Vulkan cannot without a feature. A variable that is only declared
/// would have to be linked.
pub fn undefine_group_shared(session: &Session) {
    for variable in
        group_shared(session.module()).filter(|variable| variable.initializer().is_none_or(Value::is_zero))
    {
        session.set_initializer(variable, variable.inner_type().expect("it is a variable").undef());
    }
}

/// The optimizer moves the accesses of a variable across a `nosync` barrier only if no other module can see them.
pub fn externalize_group_shared(session: &Session) {
    let is_undefined =
        |variable: &Value| variable.initializer().is_some_and(|it| it.kind() == Kind::Undefined);
    for variable in
        group_shared(session.module()).filter(|variable| variable.is_internal()).filter(is_undefined)
    {
        session.externalize(variable);
    }
}

/// Gives the handles of constant buffers the linkage that they have with clang 22.
pub fn externalize_constant_buffers(session: &Session) {
    let handles = hlsl::constant_buffers(session.module()).into_iter().map(|buffer| buffer.handle);
    handles.filter(|handle| handle.is_internal()).for_each(|handle| session.externalize(handle));
}

/// The list stays in a library that exports a function, which has nothing else to initialize its globals.
pub fn unlist_constructors(session: &Session) {
    if !triple::exports_functions(session.module()) {
        session.remove_globals(|global| global.name() == "llvm.global_ctors");
    }
}

/// The slot for an `out bool4` is declared as `<4 x i1>`, and then accessed as the `<4 x i32>` that bools are
/// in memory. SROA would drop all that lies past its first byte.
pub fn repair_bool_slot(session: &Session, slot: Inst) {
    let Some(bools) = slot.inner_type().filter(|ty| ty.is_bool() && slot.ty().pointee().is_none()) else {
        return;
    };
    let words = bools.with_scalar(bools.integer(32));
    if slot.users().any(|access| access.accessed_type() == Some(words)) {
        session.remark(Remark::Passed, "Repaired", slot, || {
            format!("made room for {words} in a slot of {bools}")
        });
        session.retype().set_inner_type(slot.value(), words);
    }
}

/// A struct in a constant buffer has fields for its padding, but clang numbers its fields as in the source. So
/// `light.color` reads another member. Once the optimizer has made byte offsets of that, it cannot be told.
pub fn renumber_fields(session: &Session) {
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
        let Some(ty) = gep.inner_type().filter(|&ty| is_member_access && is_padded(ty)) else {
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
pub fn repair_lifetimes(session: &Session, function: Function) {
    let mut used = FxHashSet::default();
    let mut late = Vec::new();
    for inst in function.insts() {
        for slot in inst.operands().filter(|operand| operand.opcode() == Some(Opcode::Alloca)) {
            if !used.insert(slot) && inst.calls("llvm.lifetime.start") {
                late.push(slot);
            }
        }
    }
    for slot in late {
        remove_lifetime_markers(session, function, slot.user_insts());
    }
}

/// An array of arrays becomes one array of the same bytes. A variable that is passed to a function keeps its type, which
/// the parameter has too.
pub fn flatten_group_shared(session: &Session) {
    for variable in group_shared(session.module()).collect::<Vec<Value>>() {
        let levels =
            std::iter::successors(variable.inner_type(), |ty| ty.member(0).filter(|_| ty.is_array()));
        let levels: Vec<Type> = levels.collect();
        let is_passed = || {
            pointer_uses::ends(variable, pointer_uses::is_derived_or_chosen).any(|usage| {
                usage.user.as_inst().and_then(Inst::callee).is_some_and(|callee| callee.is_defined())
            })
        };
        if let [arrays @ .., element] = &levels[..]
            && arrays.len() > 1
            && !is_passed()
        {
            let flat = element.array_of(arrays.iter().map(|array| array.member_count()).product());
            let initializer = match variable.initializer() {
                Some(old) if old.kind() != Kind::Undefined => continue,
                old => old.map(|_| flat.undef()),
            };
            same_layout::redeclare(session, variable, flat, initializer);
        }
    }
}
