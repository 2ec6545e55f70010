//! The slots and globals that hold handles, and can hold their codes instead.
//!
//! A code takes the first four bytes of its handle's place. Nothing moves, so copies and byte offsets keep working.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::pointer_uses::{self, is_derived_or_chosen};
use crate::dialects::handles::{self, is_handle};
use crate::dialects::intrinsics::{self, Effect};
use crate::ir::{Cfg, Function, Inst, Kind, Module, Opcode, Session, Type, Value};
use crate::utils::handles::web::unwrapped;
use crate::utils::same_layout::{self, SameLayout, first_that_fits};

const ESCAPES: &str = "the address of its variable is taken";

/// Variables between which a handle may be copied as bytes, or that one pointer may be into.
#[derive(Default)]
pub struct Class {
    pub variables: Vec<Value>,
    /// The loads and stores of handles.
    pub loads: Vec<Inst>,
    pub stores: Vec<Inst>,
    geps: Vec<Inst>,
    /// Whether a constant, such as another global's initializer, holds the address of one.
    is_in_constant: bool,
    /// Why it has to go on holding handles, and where that shows.
    pub problem: Option<(Inst, &'static str)>,
}

#[derive(Default)]
pub struct Variables {
    pub classes: Vec<Class>,
    /// The class of each load and store of a handle.
    pub class_of: FxHashMap<Inst, usize>,
}

/// What joins variables into a class.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Link {
    Pointer(Value),
    /// A function that copies some of their bytes. Where each copy ends is not followed.
    Bytes(Function),
}

impl Variables {
    pub fn find(module: Module, cfgs: &[Cfg]) -> Self {
        let insts = || cfgs.iter().flat_map(Cfg::reachable);
        let declared =
            module.globals().chain(insts().map(Inst::value)).filter(|&value| is_own_variable(value));
        let pointers = insts().filter_map(Inst::accessed).filter(|&(_, ty)| is_handle(ty));
        let accessed = pointers.map(|(pointer, _)| pointer.underlying_object());
        let accessed = accessed.chain(variables_with_unwrapped_handles(insts()));
        let holds_handle = |variable: &Value| variable.inner_type().is_some_and(|ty| ty.holds(is_handle));
        let roots: Vec<Value> =
            declared.filter(holds_handle).chain(accessed.filter(|&object| is_own_variable(object))).collect();

        let mut classifier = Classifier {
            module,
            roots: roots.iter().copied().collect(),
            copying: FxHashMap::default(),
            seen: FxHashSet::default(),
        };
        for &root in &roots {
            classifier.note_copies(root);
        }
        let mut variables = Self::default();
        for root in roots {
            let class = classifier.class(root);
            let accesses = class.loads.iter().chain(&class.stores);
            variables.class_of.extend(accesses.map(|&access| (access, variables.classes.len())));
            if !class.variables.is_empty() {
                variables.classes.push(class);
            }
        }
        variables
    }
}

/// The memory that the pointer inside one of DXIL's handles passes through. The optimizer may declare that as `ptr`.
fn variables_with_unwrapped_handles(insts: impl Iterator<Item = Inst>) -> Vec<Value> {
    let inside =
        |inst: Inst| unwrapped(inst).map(|other| if is_handle(inst.ty()) { other } else { inst.value() });
    let mut work: Vec<Value> = insts.filter_map(inside).collect();
    let mut seen = FxHashSet::default();
    let mut holders = Vec::new();
    while let Some(value) = work.pop() {
        if value.as_inst().is_none() || !value.ty().is_pointer() || !seen.insert(value) {
            continue;
        }
        for inst in value.user_insts().chain(value.as_inst()) {
            let holder = match inst.opcode() {
                Opcode::Load if inst.value() == value => inst.operand(0).underlying_object(),
                Opcode::Store if inst.operand(0) == value => inst.operand(1).underlying_object(),
                Opcode::Phi | Opcode::Select => {
                    work.extend(inst.operands().chain([inst.value()]));
                    continue;
                }
                _ => continue,
            };
            if is_own_variable(holder) && seen.insert(holder) {
                holders.push(holder);
                work.extend(accesses_of(holder).into_iter().filter_map(|access| match access.opcode() {
                    Opcode::Load => Some(access.value()),
                    Opcode::Store => Some(access.operand(0)),
                    _ => None,
                }));
            }
        }
    }
    holders
}

/// The instructions that use a pointer into the variable, other than to compute another.
fn accesses_of(variable: Value) -> Vec<Inst> {
    pointer_uses::ends(variable, is_derived_or_chosen).filter_map(|usage| usage.user.as_inst()).collect()
}

/// Whether it is a slot, or a global that no other module sees.
pub fn is_own_variable(value: Value) -> bool {
    value.opcode() == Some(Opcode::Alloca) || (value.is_variable() && value.is_internal())
}

struct Classifier {
    module: Module,
    roots: FxHashSet<Value>,
    /// For each function, the variables whose bytes it copies.
    copying: FxHashMap<Function, Vec<Value>>,
    seen: FxHashSet<Link>,
}

impl Classifier {
    fn note_copies(&mut self, variable: Value) {
        for access in accesses_of(variable) {
            if self.copies_bytes(access) {
                self.copying.entry(access.function()).or_default().push(variable);
            }
        }
    }

    /// The optimizer turns the copy of a small struct into a load and a store of an integer.
    fn copies_bytes(&self, inst: Inst) -> bool {
        let is_as_wide = |ty: Type| {
            let handle = self.module.size_of(ty.pointer_in(0)).map(|size| size.stored);
            ty.scalar().integer_width().is_some() && self.module.size_of(ty).map(|size| size.stored) >= handle
        };
        match inst.opcode() {
            Opcode::Load => is_as_wide(inst.ty()),
            Opcode::Store => is_as_wide(inst.operand(0).ty()) && !inst.operand(0).is_constant(),
            _ => intrinsics::effect(inst) == Some(Effect::Copy),
        }
    }

    fn class(&mut self, root: Value) -> Class {
        let mut class = Class::default();
        let mut work = vec![Link::Pointer(root)];
        let mut foreign = None;
        while let Some(link) = work.pop() {
            match link {
                _ if !self.seen.insert(link) => {}
                Link::Bytes(function) => {
                    work.extend(self.copying.get(&function).into_iter().flatten().copied().map(Link::Pointer))
                }
                Link::Pointer(pointer) => {
                    if self.roots.contains(&pointer) {
                        class.variables.push(pointer);
                    } else if is_derived_or_chosen(pointer) {
                        let sources = pointer
                            .operands()
                            .filter(|source| source.ty().is_pointer() && source.kind() != Kind::Undefined);
                        for source in sources {
                            let is_known = self.roots.contains(&source) || is_derived_or_chosen(source);
                            if is_known {
                                work.push(Link::Pointer(source));
                            }
                            foreign = foreign.or(pointer.as_inst().filter(|_| !is_known));
                        }
                        class.geps.extend(pointer.as_inst_of(Opcode::GetElementPtr));
                    }
                    pointer
                        .users()
                        .into_iter()
                        .for_each(|user| self.add_use(&mut class, &mut work, pointer, user));
                }
            }
        }
        let first = class.loads.first().or(class.stores.first()).copied();
        let undeclarable =
            first.filter(|_| !class.variables.iter().all(|&variable| can_redeclare(self.module, variable)));
        class.problem = (class.problem)
            .or(first.filter(|_| class.is_in_constant).map(|access| (access, ESCAPES)))
            .or(foreign.map(|choice| (choice, "a pointer may be into its variable or into other memory")))
            .or(undeclarable.map(|access| (access, "its variable has a typed pointer or an initializer")));
        class
    }

    fn add_use(&self, class: &mut Class, work: &mut Vec<Link>, pointer: Value, user: Value) {
        if is_derived_or_chosen(user) {
            return work.push(Link::Pointer(user));
        }
        let Some(user) = user.as_inst() else {
            return class.is_in_constant |= !user.is_dead_constant();
        };
        let other_side = |pointers: &[Value]| {
            pointers.iter().any(|pointer| !self.is_known_memory(pointer.underlying_object()))
        };
        let problem = match user.opcode() {
            _ if user.is_volatile() => Some("an access of its variable is volatile"),
            Opcode::Store if user.operand(0) == pointer => Some(ESCAPES),
            Opcode::Load if is_resource(user.ty()) => return class.loads.push(user),
            Opcode::Store if is_resource(user.operand(0).ty()) => return class.stores.push(user),
            Opcode::Load if user.ty().holds(is_handle) => {
                Some("its variable is too large to be loaded by members")
            }
            Opcode::Store if user.operand(0).ty().holds(is_handle) => {
                Some("its variable is too large to be stored by members")
            }
            Opcode::Load | Opcode::Store | Opcode::ICmp => None,
            _ => match intrinsics::effect(user) {
                Some(Effect::Copy) if other_side(&[user.operand(0), user.operand(1)]) => {
                    Some("its variable is copied to or from memory that we cannot see")
                }
                Some(Effect::Copy | Effect::Fill | Effect::Lifetime | Effect::Nothing) => None,
                _ => Some(ESCAPES),
            },
        };
        class.problem = class.problem.or(problem.map(|problem| (user, problem)));
        if self.copies_bytes(user) {
            work.push(Link::Bytes(user.function()));
        }
    }

    /// Whether it holds either codes, or no handle at all.
    fn is_known_memory(&self, object: Value) -> bool {
        self.roots.contains(&object)
            || object
                .as_inst()
                .is_some_and(|inst| handles::gives_pointer(inst) || is_derived_or_chosen(object))
            || ((object.is_variable() || is_own_variable(object))
                && object.inner_type().is_some_and(|ty| !ty.holds(is_handle)))
    }
}

fn can_redeclare(module: Module, variable: Value) -> bool {
    let is_blank = |initializer: Value| initializer.kind() == Kind::Undefined || initializer.is_zero();
    let new = variable.inner_type().map(|ty| SameLayout::new(module, |ty| code_type(module, ty)).of(ty));
    variable.ty().pointee().is_none()
        && variable.initializer().is_none_or(is_blank)
        && new.is_some_and(|new| !new.holds(is_resource))
}

/// A pointer may be the inside of one of DXIL's handles. If it is used as anything else, its family is refused.
fn is_resource(ty: Type) -> bool {
    is_handle(ty) || ty.is_pointer()
}

/// The type with room for a code that takes the place of a handle.
fn code_type(module: Module, ty: Type) -> Option<Type> {
    let word = module.int_type(32);
    let candidates = [word, word.vector_of(2), module.int_type(64)];
    let code = first_that_fits(module, Some(ty).filter(|&ty| is_resource(ty))?, candidates)?;
    // A GEP may step into DXIL's struct.
    Some(if ty.is_struct() { module.struct_type(&[code], false) } else { code })
}

impl Class {
    /// Removes the loads and stores that codes have replaced, and declares the variables with room for codes.
    pub fn drop_handles(&self, session: &Session) {
        for &access in self.loads.iter().chain(&self.stores) {
            session.remove(access);
        }
        let module = session.module();
        let mut types = SameLayout::new(module, |ty| code_type(module, ty));
        for typed in self.variables.iter().copied().chain(self.geps.iter().map(|gep| gep.value())) {
            let ty = types.of(typed.inner_type().expect("it is a variable or a GEP"));
            let initializer =
                typed.initializer().map(|old| if old.is_zero() { ty.zero() } else { ty.undef() });
            same_layout::redeclare(session, typed, ty, initializer);
        }
    }
}
