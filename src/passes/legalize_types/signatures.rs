//! Passes each argument and result of an illegal type as its legal parts, in an array if there are several.
//!
//! The types change in place. Callers and bodies convert with plain instructions, which later phases split like all others.

use rustc_hash::FxHashSet;

use super::legality::{can_split, holds_illegal};
use super::limbs;
use crate::dialects::convergence::start_of;
use crate::dialects::types::TypeRules;
use crate::dialects::{kernels, signatures};
use crate::ir::{Builder, Function, Inst, Module, Opcode, Session, Type, Value};
use crate::utils::formula::Number;

pub struct Signatures {
    functions: Vec<Function>,
    set: FxHashSet<Function>,
}

impl Signatures {
    pub fn new(module: Module, rules: TypeRules) -> Self {
        let changes = |function: &Function| {
            let types = function.signature().subtypes();
            let is_plain_call = |user: Value| {
                user.as_inst().is_some_and(|call| {
                    call.opcode() == Opcode::Call
                        && user.inner_type() == Some(function.signature())
                        && call.called() == function.value()
                        && !call.is_must_tail_call()
                        && call.arguments().all(|argument| argument != function.value())
                })
            };
            // A mangled name without a body is a builtin's. A kernel's signature is the host's business.
            let is_fixed = || {
                signatures::is_fixed(*function)
                    || kernels::has_kernel_convention(*function)
                    || (!function.is_defined()
                        && (function.name_starts_with("_Z") || function.name_starts_with("__")))
            };
            types.iter().any(|&ty| rules.lacks(ty) || holds_illegal(rules, ty))
                && types.iter().all(|&ty| can_split(rules, ty))
                && !is_fixed()
                && function.value().users().into_iter().all(is_plain_call)
                && !function.insts().any(Inst::is_must_tail_call)
        };
        let functions: Vec<Function> = module.functions().filter(changes).collect();
        Self { set: functions.iter().copied().collect(), functions }
    }

    pub fn is_empty(&self) -> bool {
        self.functions.is_empty()
    }

    /// Whether another module must agree on how an integer of over 32 bits is passed. That cannot depend on what else
    /// this one holds.
    pub fn share_wide_integers(&self) -> bool {
        let shared = self.functions.iter().filter(|function| function.is_exported());
        let mut types = shared.flat_map(|function| function.signature().subtypes());
        types.any(|ty| ty.holds(|member| member.integer_width() > Some(32)))
    }

    pub fn changes(&self, function: Function) -> bool {
        self.set.contains(&function)
    }

    pub fn apply(&self, session: &Session, rules: TypeRules) {
        for &function in &self.functions {
            let retyper = session.retype();
            let old = function.signature();
            let new = old
                .with_subtypes(&old.subtypes().into_iter().map(|ty| passed(rules, ty)).collect::<Vec<_>>());
            for call in function.calls() {
                let editor = session.edit_at(call);
                for (index, argument) in
                    call.arguments().take(function.arguments().len()).enumerate().collect::<Vec<_>>()
                {
                    retyper.set_operand(call.value(), index, pack(rules, editor.before(call), argument));
                }
                receive(session, rules, call.value(), call.next().expect("a plain call ends no block"));
                retyper.set_inner_type(call.value(), new);
                retyper.drop_unfit_attributes(call.value(), old);
            }
            for ret in
                function.insts().filter(|inst| inst.opcode() == Opcode::Return && inst.operand_count() == 1)
            {
                let packed = pack(rules, session.edit(function).before(ret), ret.operand(0));
                retyper.set_operand(ret.value(), 0, packed);
            }
            for argument in function.arguments() {
                if function.is_defined() {
                    receive(session, rules, argument, start_of(function.entry()))
                } else {
                    retyper.set_type(argument, passed(rules, argument.ty()))
                }
            }
            retyper.set_inner_type(function.value(), new);
            let space = function.value().ty().address_space().unwrap_or(0);
            retyper.set_type(function.value(), new.pointer_in(space));
            retyper.drop_unfit_attributes(function.value(), old);
        }
    }
}

/// Gives an argument or a call the type that it is passed in, and its users the old value back.
fn receive(session: &Session, rules: TypeRules, value: Value, before: Inst) {
    let old = value.ty();
    let uses = value.uses();
    let retyper = session.retype();
    if passed(rules, old) != old {
        retyper.set_type(value, passed(rules, old));
        let unpacked = unpack(session.edit_at(before).before(before), value, old);
        uses.into_iter().for_each(|usage| retyper.set_operand(usage.user.value(), usage.operand, unpacked));
    }
}

/// The type that a value is passed in. This, [`pack`] and [`unpack`] recurse once for each level of the type.
fn passed(rules: TypeRules, ty: Type) -> Type {
    if holds_illegal(rules, ty) {
        ty.map_members(|member| passed(rules, member))
    } else if !rules.lacks(ty) {
        ty
    } else if ty.is_vector() {
        passed(rules, ty.scalar()).array_of(ty.lanes())
    } else {
        match limbs::types(rules, ty)[..] {
            [only] => only,
            ref limbs => limbs[0].array_of(limbs.len() as u64),
        }
    }
}

fn pack(rules: TypeRules, build: Builder, value: Value) -> Value {
    let old = value.ty();
    let new = passed(rules, value.ty());
    if new == old || !new.is_aggregate() {
        return if new == old { value } else { build.resize(value, new, false) };
    }
    let part = |index: u32| {
        if old.integer_width().is_none() {
            return pack(rules, build, build.member(value, index));
        }
        let shifted = build.binary(Opcode::LShr, value, old.constant((32 * index).into()));
        build.resize(shifted, old.integer(32), false)
    };
    build.compose(new, (0..new.member_count() as u32).map(part))
}

fn unpack(build: Builder, value: Value, old: Type) -> Value {
    if value.ty() == old || !value.ty().is_aggregate() {
        return if value.ty() == old { value } else { build.resize(value, old, false) };
    }
    let start = if old.integer_width().is_some() { old.zero() } else { old.undef() };
    (0..value.ty().member_count() as u32).fold(start, |whole, index| {
        let part = build.extract(value, index);
        match old.member(index.into()) {
            None => {
                let placed = Number { build, value: build.resize(part, old, false) } << (32 * index);
                build.binary(Opcode::Or, whole, placed.value)
            }
            Some(member) => build.with_member(whole, index, unpack(build, part, member)),
        }
    })
}
