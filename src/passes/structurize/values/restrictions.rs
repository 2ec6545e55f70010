//! Which values may not pass through a phi, and which of those can be computed again.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Inst, Module, Opcode, Type};
use crate::target::handles;
use crate::target::triple::Target;

pub struct Restrictions {
    target: Target,
    known: RefCell<FxHashMap<Type, Option<&'static str>>>,
}

impl Restrictions {
    pub fn new(module: Module) -> Self {
        Self { target: Target::of(module), known: RefCell::default() }
    }

    /// What the type is or holds that no phi may, in words.
    pub fn of(&self, ty: Type) -> Option<&'static str> {
        *self.known.borrow_mut().entry(ty).or_insert_with(|| {
            let (mut work, mut seen) = (vec![ty], FxHashSet::default());
            while let Some(ty) = work.pop() {
                if ty.is_token() {
                    return Some("token");
                } else if handles::is_handle(ty) {
                    return Some("resource handle");
                } else if ty.is_pointer() && self.target == Target::Vulkan {
                    return Some("logical pointer");
                }
                work.extend(ty.members().into_iter().filter(|&member| seen.insert(member)));
            }
            None
        })
    }

    /// Whether the instruction is copied to where it is needed, and not carried there.
    pub fn wants_copy(&self, inst: Inst) -> bool {
        // DXIL has no phi of pointers either, but there a later pass can still resolve the odd one.
        let is_dxil_address = self.target == Target::Dxil && inst.ty().is_pointer() && can_copy(inst);
        self.of(inst.ty()).is_some() || is_dxil_address || handles::feeds_handle(inst)
    }
}

/// Whether running the instruction again, later and with other lanes, gives the same value.
pub fn can_copy(inst: Inst) -> bool {
    use Opcode::*;
    match inst.opcode() {
        GetElementPtr | BitCast | AddrSpaceCast | IntToPtr | Select => true,
        ExtractValue | InsertValue | ExtractElement | InsertElement | ShuffleVector => true,
        _ => {
            (handles::is_repeatable(inst) || handles::feeds_handle(inst)) && !inst.has_convergent_attribute()
        }
    }
}
