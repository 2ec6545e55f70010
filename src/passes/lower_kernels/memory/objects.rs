//! The objects of a module, and which of them each pointer may be into.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::pointer_uses::{self, PointerUse, is_derived, is_derived_or_chosen};
use crate::dialects::vulkan::WORKGROUP;
use crate::ir::{Function, Inst, Kind, Opcode, Result, Value, bail};
use crate::passes::lower_kernels::interface::Interface;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Buffer,
    /// A `local` variable, or a `local` pointer argument.
    Workgroup,
    /// A global variable that each invocation can have its own copy of.
    Private,
    Slot,
}

#[derive(Default)]
pub struct Objects {
    /// By the argument, the global or the `alloca` that points to each.
    pub all: IndexMap<Value, Storage>,
    /// The objects that each phi or select of pointers can give.
    chosen: FxHashMap<Value, Vec<usize>>,
    /// The pointers that may come from an integer, each with the `inttoptr` that makes it.
    decoded: FxHashMap<Value, Inst>,
    /// The objects whose addresses a kernel has as integers. Those under `None` are in initializers.
    exposed: FxHashMap<Option<Function>, Vec<usize>>,
}

/// The number of the object that has this index. The null pointer has 0.
pub fn number(index: usize) -> u32 {
    index as u32 + 1
}

impl Objects {
    pub fn find(kernels: &[Function], globals: &[Value], interface: &Interface) -> Result<Self> {
        let insts = || kernels.iter().flat_map(|kernel| kernel.insts());
        if let Some(slot) = insts().find(|it| it.opcode() == Opcode::Alloca && !it.operand(0).is_constant()) {
            bail!(slot.located(), "an array has a run-time size; give it a fixed one");
        }
        let storage = |pointer: Value| match pointer.ty().address_space() {
            _ if interface.buffers.contains_key(&pointer) => Storage::Buffer,
            _ if pointer.kind() == Kind::Inst => Storage::Slot,
            Some(WORKGROUP) => Storage::Workgroup,
            _ => Storage::Private,
        };
        let arguments =
            kernels.iter().flat_map(|kernel| kernel.arguments()).filter(|it| it.ty().is_pointer());
        let slots = insts().filter(|inst| inst.opcode() == Opcode::Alloca).map(Inst::value);
        let variables = globals.iter().copied().filter(|global| global.is_variable());
        let all =
            arguments.chain(variables).chain(slots).map(|pointer| (pointer, storage(pointer))).collect();

        let mut objects = Self { all, ..Self::default() };
        for (index, &pointer) in objects.all.keys().enumerate() {
            let mut seen = FxHashSet::default();
            for PointerUse { user, .. } in pointer_uses::walk(pointer, is_derived_or_chosen) {
                if pointer_uses::is_chosen(user) && seen.insert(Some(user)) {
                    objects.chosen.entry(user).or_default().push(index);
                } else if is_exposing(user) && seen.insert(user.owner().map(Function::value)) {
                    objects.exposed.entry(user.owner()).or_default().push(index);
                }
            }
        }
        for cast in insts().filter(|inst| inst.opcode() == Opcode::IntToPtr) {
            objects.decoded.insert(cast.value(), cast);
            // A walk from an earlier cast has covered all that follows a choice which it marked.
            let mut work = vec![cast.value()];
            while let Some(pointer) = work.pop() {
                let users = pointer.users().into_iter().filter(|&user| is_derived_or_chosen(user));
                work.extend(users.filter(|&user| objects.decoded.insert(user, cast).is_none()));
            }
        }
        Ok(objects)
    }

    /// The objects that one operand of an access may be into.
    pub fn targets(&self, access: Inst, operand: usize, writes: bool) -> Result<Vec<usize>> {
        let root = pointer_uses::derivation(access.operand(operand)).last().expect("it holds the pointer");
        let mut targets = self.chosen.get(&root).cloned().unwrap_or_default();
        targets.extend(self.all.get_index_of(&root));
        if let Some(&cast) = self.decoded.get(&root) {
            let kernel = access.function();
            if kernel.module().size_of(cast.ty()).is_some_and(|size| size.stored < 8) {
                let problem = "this pointer comes from memory or from an integer, and has too few bits to name its object; \
                               compile for a target of 64 bits, or keep an index instead";
                bail!(access.located(), "{problem}");
            }
            let exposed =
                [None, Some(kernel)].into_iter().filter_map(|owner| self.exposed.get(&owner)).flatten();
            // Only OpenCL's global, constant and local spaces are sure to be apart.
            let space = access.operand(operand).ty().address_space().filter(|space| (1..=3).contains(space));
            let is_in_space = |&index: &usize| {
                let own = self.pointer(index).ty().address_space();
                space.is_none() || own == space || matches!(own, Some(0 | 4..))
            };
            targets.extend(exposed.copied().filter(is_in_space));
            if targets.is_empty() {
                let problem = "this pointer comes from a number or from the host, and Vulkan's buffers have no addresses; \
                               pass its buffer as an argument, and keep an index instead";
                bail!(access.located(), "{problem}");
            }
        }
        targets.retain(|&index| !(writes && self.pointer(index).is_constant_variable()));
        targets.sort_unstable();
        targets.dedup();
        Ok(targets)
    }

    pub fn pointer(&self, index: usize) -> Value {
        *self.all.get_index(index).expect("it is an object").0
    }
}

/// Whether this user of a pointer makes an integer of it, or is an initializer.
fn is_exposing(user: Value) -> bool {
    match user.kind() {
        Kind::Inst => user.opcode() == Some(Opcode::PtrToInt),
        _ => !is_derived(user) && !user.is_dead_constant(),
    }
}
