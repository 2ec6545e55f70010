//! The promoted forms of each type.
//!
//! | Type | Passed: in signatures and phis | Stored: in memory and aggregates |
//! |---|---|---|
//! | `i1` | `i8` | `i8`, or the integer that the data layout aligns as it does `i1` |
//! | `<N x i1>` | `<N x i8>` | its bits, in a type of the same size and alignment |
//! | anything made of those | as stored | the same, made of stored types |
//!
//! DXIL has no bytes, so there `i32` takes the place of `i8`.

use rustc_hash::FxHashMap;

use crate::dialects::triple::Target;
use crate::ir::{Module, Type};
use crate::utils::same_layout::first_that_fits;

pub struct Types {
    pub module: Module,
    /// What one bool is passed and accessed as.
    pub unit: Type,
    widens_vectors: bool,
    holds_bool: FxHashMap<Type, bool>,
    /// The types that hold a bool, each after its subtypes, unless a cycle leads through a struct.
    affected: Vec<Type>,
    stored: FxHashMap<Type, Type>,
    /// The parameters of target types, which do not change.
    pub parameters: Vec<Type>,
}

impl Types {
    pub fn new(module: Module, widens_vectors: bool) -> Self {
        let has_word = module.size_of(module.int_type(1)).is_some_and(|size| size.allocated == 4);
        Self {
            module,
            unit: module.int_type(if has_word && Target::of(module) == Target::Dxil { 32 } else { 8 }),
            widens_vectors,
            holds_bool: FxHashMap::default(),
            affected: Vec::new(),
            stored: FxHashMap::default(),
            parameters: Vec::new(),
        }
    }

    /// Whether the type is a bool, holds one or points to one. Every type must be seen here first.
    pub fn examine(&mut self, ty: Type) -> bool {
        if let Some(&known) = self.holds_bool.get(&ty) {
            return known;
        }
        let mut order = Vec::new();
        let mut parents = FxHashMap::<Type, Vec<Type>>::default();
        let mut stack = vec![(ty, false)];
        let mut found = Vec::new();
        while let Some((ty, is_done)) = stack.pop() {
            if is_done {
                order.push(ty);
            } else if let Some(&known) = self.holds_bool.get(&ty) {
                if known {
                    found.push(ty);
                }
            } else {
                self.holds_bool.insert(ty, ty.is_bool());
                if ty.is_bool() {
                    found.push(ty);
                }
                stack.push((ty, true));
                self.parameters.extend(ty.type_parameters());
                for subtype in ty.subtypes() {
                    parents.entry(subtype).or_default().push(ty);
                    stack.push((subtype, false));
                }
            }
        }
        // Typed pointers let structs refer to themselves, so the answer spreads upwards afterwards.
        while let Some(ty) = found.pop() {
            self.holds_bool.insert(ty, true);
            found.extend(parents.remove(&ty).into_iter().flatten());
        }
        self.affected.extend(order.into_iter().filter(|ty| self.holds_bool[ty]));
        self.holds_bool[&ty]
    }

    pub fn is_affected(&self, ty: Type) -> bool {
        self.holds_bool.get(&ty) == Some(&true)
    }

    /// The type in memory, or why it has none. `ty` is a bool.
    pub fn carrier(&self, ty: Type) -> Result<Type, &'static str> {
        let module = self.module;
        let byte = self.module.int_type(8);
        if ty.is_vector() && self.widens_vectors {
            return Ok(ty.with_subtypes(&[byte]));
        }
        let size = module.size_of(ty).ok_or("a scalable vector of bools has no packed form")?;
        let candidates = match (ty.is_vector(), size.stored as u32) {
            // A store of one bool writes the first byte, which must be the low one.
            (false, _) if !module.is_little_endian() => vec![byte],
            (false, _) => vec![self.unit, module.int_type(16), module.int_type(32), module.int_type(64)],
            (true, bytes @ (1 | 2 | 4 | 8)) => vec![module.int_type(8 * bytes), byte.vector_of(bytes)],
            (true, bytes) => vec![byte.vector_of(bytes)],
        };
        first_that_fits(module, ty, candidates)
            .ok_or("the data layout has no integer type with the size and alignment of these bools")
    }

    /// Makes all the stored forms. New structs have no name yet.
    pub fn build(&mut self) {
        let structs: Vec<Type> =
            self.affected.iter().copied().filter(|ty| ty.is_identified_struct()).collect();
        self.stored.extend(structs.iter().map(|&ty| (ty, self.module.new_struct())));
        let mut work: Vec<Type> = self.affected.iter().rev().copied().collect();
        while let Some(&ty) = work.last() {
            let is_missing = |ty: &Type| self.is_affected(*ty) && !self.stored.contains_key(ty);
            let missing: Vec<Type> = if is_missing(&ty) {
                ty.subtypes().into_iter().filter(is_missing).collect()
            } else {
                Vec::new()
            };
            if !missing.is_empty() {
                work.extend(missing);
                continue;
            }
            if is_missing(&ty) {
                let form =
                    |subtype| if ty.is_function() { self.passed(subtype) } else { self.stored(subtype) };
                let new = match ty.is_bool() {
                    // The inventory has refused each use in memory of a bool without a carrier.
                    true => self.carrier(ty).unwrap_or_else(|_| self.passed(ty)),
                    false => ty.with_subtypes(&ty.subtypes().into_iter().map(form).collect::<Vec<_>>()),
                };
                self.stored.insert(ty, new);
            }
            work.pop();
        }
        // Outer structs first: LLVM searches all the fields that are there for a cycle.
        for &ty in structs.iter().rev() {
            let fields: Vec<Type> = ty.members().into_iter().map(|field| self.stored(field)).collect();
            self.stored[&ty].set_fields(&fields, ty);
        }
    }

    pub fn stored(&self, ty: Type) -> Type {
        self.stored.get(&ty).copied().unwrap_or(ty)
    }

    pub fn passed(&self, ty: Type) -> Type {
        if ty.is_bool() { ty.with_scalar(self.unit) } else { self.stored(ty) }
    }

    /// What a load or a store moves. For one bool that is the unit, whatever padding follows it.
    pub fn accessed(&self, ty: Type) -> Type {
        if ty.is_vector() { self.stored(ty) } else { self.passed(ty) }
    }

    /// Between a compare and its users a bool stays one.
    pub fn in_register(&self, ty: Type) -> Type {
        if ty.is_bool() { ty } else { self.stored(ty) }
    }

    pub fn affected(&self) -> &[Type] {
        &self.affected
    }
}
