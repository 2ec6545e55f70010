//! Which values may not pass through a phi, and which of those can be computed again.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::analysis::slots::is_never_written;
use crate::dialects::triple::Target;
use crate::dialects::{handles, images};
use crate::ir::{Inst, Kind, Module, Opcode, Type, Value, reachable};

pub struct Restrictions {
    target: Target,
    pointer_phis: bool,
    known: RefCell<FxHashMap<Type, Option<&'static str>>>,
    /// For each global, whether a load of it always gives the same.
    is_constant: RefCell<FxHashMap<Value, bool>>,
}

impl Restrictions {
    pub fn new(module: Module, pointer_phis: bool) -> Self {
        let target = Target::of(module);
        let pointer_phis = pointer_phis && target != Target::Vulkan;
        Self { target, pointer_phis, known: RefCell::default(), is_constant: RefCell::default() }
    }

    /// What the type is or holds that no phi may, in words.
    pub fn of(&self, ty: Type) -> Option<&'static str> {
        *self.known.borrow_mut().entry(ty).or_insert_with(|| {
            reachable([ty], Type::members).find_map(|ty| match ty {
                _ if ty.is_token() => Some("token"),
                _ if handles::is_handle(ty) => Some("resource handle"),
                _ if ty.is_pointer() && !self.pointer_phis => Some("logical pointer"),
                _ => None,
            })
        })
    }

    /// Whether the instruction is copied to where it is needed, and not carried there.
    pub fn wants_copy(&self, inst: Inst) -> bool {
        // DXIL has no phi of pointers either, but there a later pass can still resolve the odd one.
        let is_dxil_address = self.target == Target::Dxil && inst.ty().is_pointer();
        self.of(inst.ty()).is_some()
            || ((is_dxil_address || handles::feeds_handle(inst) || shows_source(inst)) && self.can_copy(inst))
    }

    /// Whether running the instruction again, later and with other lanes, gives the same value.
    pub fn can_copy(&self, inst: Inst) -> bool {
        use Opcode::*;
        match inst.opcode() {
            GetElementPtr | BitCast | AddrSpaceCast | IntToPtr | PtrToInt | Trunc | ZExt | Select => true,
            ExtractValue | InsertValue | ExtractElement | InsertElement | ShuffleVector => true,
            Load => {
                let is_constant = |global| {
                    *self.is_constant.borrow_mut().entry(global).or_insert_with(|| is_never_written(global))
                };
                handles::feeds_handle(inst)
                    && !inst.is_volatile()
                    && !inst.is_atomic()
                    && inst.operand(0).global_behind().is_some_and(is_constant)
            }
            _ if images::only_names_resource(inst) || handles::gives_pointer(inst) => {
                inst.convergence_operand().is_none()
            }
            _ => {
                (handles::is_repeatable(inst) || handles::feeds_handle(inst))
                    && !inst.has_convergent_attribute()
            }
        }
    }
}

/// A back end finds an image or a sampler behind casts, but not behind a phi. Such a source may be a plain
/// pointer or integer, so no type gives it away.
fn shows_source(inst: Inst) -> bool {
    let source = inst.value().casts().last().expect("the value comes first");
    source.kind() == Kind::Argument || source.as_inst().is_some_and(images::only_names_resource)
}
