//! Rebuilds the constants that change.

use rustc_hash::{FxHashMap, FxHashSet};

use super::inventory::Inventory;
use crate::ir::{Kind, Retyper, Value};

pub struct Constants<'a> {
    inventory: &'a Inventory<'a>,
    retyper: &'a Retyper<'a>,
    rebuilt: FxHashMap<Value, Value>,
    /// The keys of `rebuilt`, each after its parts.
    order: Vec<Value>,
}

impl<'a> Constants<'a> {
    /// The globals must have their new types by now.
    pub fn new(inventory: &'a Inventory, retyper: &'a Retyper) -> Self {
        Self { inventory, retyper, rebuilt: FxHashMap::default(), order: Vec::new() }
    }

    /// A bool stays one, and a global stays itself; all else comes in its stored form.
    pub fn get(&mut self, constant: Value) -> Value {
        if !self.inventory.changes(constant) {
            return constant;
        }
        let is_done =
            |this: &Self, part: Value| !this.inventory.changes(part) || this.rebuilt.contains_key(&part);
        constant.visit_bottom_up(self, is_done, |this, part| {
            let new = if part.kind() == Kind::Global { part } else { this.rebuild(part) };
            this.rebuilt.insert(part, new);
            this.order.push(part);
        });
        self.rebuilt[&constant]
    }

    /// Takes the constants that are ill-typed now out of metadata, and out of their globals' users.
    pub fn finish(mut self) {
        let stale: FxHashSet<Value> = self.inventory.on_retyped_globals.iter().copied().collect();
        for &constant in &self.inventory.on_retyped_globals {
            self.get(constant);
        }
        let in_use: FxHashSet<Value> = self.rebuilt.values().copied().collect();
        for old in self.order.iter().filter(|old| stale.contains(old) && !in_use.contains(old)) {
            self.retyper.retire_constant(*old, self.rebuilt[old]);
        }
    }

    /// As it goes into memory.
    pub fn stored(&mut self, constant: Value) -> Value {
        let new = self.in_register(constant);
        if !new.ty().is_bool() {
            return new;
        }
        let types = &self.inventory.types;
        types.module.widen_constant(new, types.stored(new.ty()), false).expect("the inventory has tried it")
    }

    fn in_register(&mut self, constant: Value) -> Value {
        let new = self.get(constant);
        if new.kind() == Kind::Global && self.inventory.is_kept(new) {
            self.inventory.types.stored(new.ty()).pointer_cast(new)
        } else {
            new
        }
    }

    fn rebuild(&mut self, constant: Value) -> Value {
        let types = &self.inventory.types;
        let ty = constant.ty();
        if constant.kind() == Kind::Literal
            && constant.constant_parts().any(|wrapped| self.inventory.is_kept(wrapped))
        {
            return types.stored(ty).pointer_cast(constant);
        }
        let is_storage = constant.kind() == Kind::Aggregate && !ty.is_bool();
        let mut parts: Vec<Value> = constant
            .constant_parts()
            .map(|part| if is_storage { self.stored(part) } else { self.in_register(part) })
            .collect();
        let inner = constant.inner_type();
        if let Some(inner) = inner.filter(|&inner| self.inventory.picks_packed_lane(inner, &parts[1..])) {
            // The last step of the GEP goes on its own: the packed vector has no lane to step to.
            let lane = parts.pop().expect("it has indices");
            let ty = types.stored(ty);
            let vector = self.retyper.rebuild_constant(constant, ty, Some(types.stored(inner)), &parts);
            let unit = Some(types.stored(ty.integer(1)));
            return self.retyper.rebuild_constant(constant, ty, unit, &[ty.pointer_cast(vector), lane]);
        }
        let inner = inner.map(|ty| types.stored(ty));
        self.retyper.rebuild_constant(constant, types.in_register(ty), inner, &parts)
    }
}
