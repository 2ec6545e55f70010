//! DXIL's own structs may only be taken apart at once, and a library's resource only be loaded whole for its handle.

use crate::analysis::memory::addresses::{Addresses, Base, Object};
use crate::dialects::dxil;
use crate::dialects::language::Language;
use crate::ir::{Cfg, Function, Inst, Opcode, Session, Type, Value};
use crate::utils::access_chains::location::evaluate;
use crate::utils::aggregates;
use crate::utils::handles::resources::{Index, load_element};
use crate::utils::tidy::sweep;

pub fn restore(session: &Session) {
    for function in session.module().definitions().collect::<Vec<Function>>() {
        if function.insts().any(is_forbidden_slot) {
            session.promote_whole_slots(function);
        }
        super::choices::move_to_handles(session, function);
        load_resources_whole(session, function);
        let is_taken_apart = |ty: Type| ty.is_aggregate() && !dxil::is_opaque_struct(ty);
        let resources: Vec<Type> =
            function.insts().filter_map(dxil::library_resource).map(Value::ty).collect();
        let is_plain = |ty: Type| is_taken_apart(ty) && !resources.contains(&ty);
        let is_built =
            |inst: Inst| (inst.is_merge() || inst.opcode() == Opcode::InsertValue) && is_plain(inst.ty());
        if function.insts().any(is_built) {
            aggregates::dissolve(&session.edit(function), is_plain);
        }
    }
}

/// DXIL has slots only for numbers of 16 bits and more, and for the user's own arrays and structs.
fn is_forbidden_slot(inst: Inst) -> bool {
    let Some(held) = inst.inner_type().filter(|_| inst.opcode() == Opcode::Alloca) else {
        return false;
    };
    let holds_resource = || {
        let loads = inst.users().filter(|user| user.opcode() == Opcode::Load);
        loads.flat_map(Inst::users).any(|user| dxil::library_resource(user).is_some())
    };
    held.holds(|ty| ty.is_pointer() || dxil::is_own_struct(ty))
        || held.is_vector()
        || matches!(held.integer_width(), Some(..16))
        || (held.is_struct() && (holds_resource() || is_only_copied(inst)))
}

/// Whether a slot is only loaded and stored whole, as `reg2mem` leaves it.
fn is_only_copied(slot: Inst) -> bool {
    slot.users().all(|user| matches!(user.opcode(), Opcode::Load | Opcode::Store))
}

/// The optimizer loads a resource member by member, and puts it together again.
fn load_resources_whole(session: &Session, function: Function) {
    let module = session.module();
    let mut addresses = Addresses::new(module, Language::Other);
    let calls: Vec<Inst> =
        Cfg::new(function).reachable().filter(|&call| dxil::library_resource(call).is_some()).collect();
    let mut has_changed = false;
    for call in calls {
        let resource = dxil::library_resource(call).expect("it has one");
        let Some(member) = some_load(resource).filter(|load| load.value() != resource) else { continue };
        let address = addresses.of(member.operand(0));
        let (Base::Object(Object::Variable(global, declared)), Some(size)) =
            (address.base, module.size_of(resource.ty()))
        else {
            continue;
        };
        let is_array = declared.is_array() && declared.member(0) == Some(resource.ty());
        if is_array || declared == resource.ty() {
            let editor = session.edit(function);
            let build = editor.before(call);
            let element = || evaluate(build, &address.offset.divide(size.allocated as i64).0);
            // The optimizer drops the mark of a non-uniform index, so it may have been there.
            let index =
                Index { value: if is_array { element() } else { module.i32(0) }, is_non_uniform: true };
            editor.set_operand(call, 1, load_element(build, global, declared, resource.ty(), index));
            has_changed = true;
        }
    }
    if has_changed {
        sweep(&session.edit(function));
    }
}

/// The load of one of the members that an aggregate is put together from.
fn some_load(mut value: Value) -> Option<Inst> {
    loop {
        let inst = value.as_inst()?;
        value = match inst.opcode() {
            Opcode::Load => return Some(inst),
            Opcode::InsertValue | Opcode::InsertElement => inst.operand(1),
            Opcode::BitCast | Opcode::IntToPtr => inst.operand(0),
            _ => return None,
        };
    }
}
