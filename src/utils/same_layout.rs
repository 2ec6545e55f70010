//! Finds types that can take the place of others in memory, so that no byte moves.

use rustc_hash::FxHashMap;

use crate::analysis::memory::type_facts::{MAX_DEPTH, TypeFacts};
use crate::ir::{Module, Session, Type, Value};

/// The first candidate that has the size and the alignment of `ty`.
pub fn first_that_fits(module: Module, ty: Type, candidates: impl IntoIterator<Item = Type>) -> Option<Type> {
    let layout = |ty| module.size_of(ty).map(|size| (size.allocated, size.alignment));
    candidates.into_iter().find(|&candidate| layout(candidate) == layout(ty))
}

/// Maps each type to one in which `replace` has replaced members, at any depth.
pub struct SameLayout<F> {
    module: Module,
    replace: F,
    known: FxHashMap<Type, Type>,
    facts: TypeFacts,
}

impl<F: Fn(Type) -> Option<Type>> SameLayout<F> {
    pub fn new(module: Module, replace: F) -> Self {
        Self { module, replace, known: FxHashMap::default(), facts: TypeFacts::default() }
    }

    /// Gives the type itself if no other has its layout. It recurses once for each level of the type.
    pub fn of(&mut self, ty: Type) -> Type {
        if let Some(&known) = self.known.get(&ty) {
            return known;
        }
        let mut new = (self.replace)(ty).unwrap_or(ty);
        if new == ty && ty.is_aggregate() && self.facts.of(ty).depth <= MAX_DEPTH {
            new = ty.map_members(|member| self.of(member));
        }
        // New members may be less aligned, and so lie elsewhere. Then the struct becomes plain words.
        if new != ty && !self.has_same_offsets(ty, new) {
            let size = self.module.size_of(ty).map(|size| size.allocated);
            let size = size.filter(|size| size % 4 == 0 && !ty.holds(Type::is_pointer));
            new = size.map_or(ty, |size| ty.integer(32).array_of(size / 4));
        }
        self.known.insert(ty, new);
        new
    }

    fn has_same_offsets(&self, old: Type, new: Type) -> bool {
        let size = |ty| self.module.size_of(ty).map(|size| size.allocated);
        let offsets =
            |ty: Type| (0..ty.member_count()).map(move |field| self.module.member_offset(ty, field));
        size(new) == size(old) && (!old.is_struct() || offsets(new).eq(offsets(old)))
    }
}

/// Gives a slot, a global or a GEP another type, and a global the initializer that goes with it.
pub fn redeclare(session: &Session, value: Value, ty: Type, initializer: Option<Value>) {
    session.retype().set_inner_type(value, ty);
    if let Some(initializer) = initializer {
        session.set_initializer(value, initializer);
    }
}
