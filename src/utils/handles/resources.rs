//! Which resource a handle is of, and how to make one of it at another index.

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::slots::is_never_written;
use crate::dialects::handles::{self, ANNOTATE, Creation, NON_UNIFORM_METADATA};
use crate::dialects::pattern;
use crate::ir::{Builder, Function, Inst, Module, Opcode, Type, Use, Value};

/// A handle that is derived more often than this, as in a loop, is not made again.
const MAX_DERIVATIONS: usize = 4;

define_index_type! {
    pub struct ResourceId = u32;
}

/// All that says which resource a call names. Its index and its flag are left out.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    callee: Option<Function>,
    /// The constant of each argument. A library's global stands in the place of what is loaded from it.
    constants: SmallVec<[Option<Value>; 5]>,
    inner: Option<ResourceId>,
}

#[derive(Clone, Copy)]
pub struct Index {
    pub value: Value,
    pub is_non_uniform: bool,
}

pub struct Resources {
    module: Module,
    /// Each resource, with the first call that was seen to make it.
    known: IndexVec<ResourceId, (Identity, Inst)>,
    ids: FxHashMap<Identity, ResourceId>,
    /// Operands that are constants only by way of the tracker, as at `-O0`.
    traced: FxHashMap<Use, Value>,
    /// Whether each global can be loaded again later.
    read_only: FxHashMap<Value, bool>,
}

/// The arguments of a creation that must be constants.
pub fn naming_arguments(call: Inst, creation: Creation) -> impl Iterator<Item = Use> {
    let varies = move |operand: usize| match creation {
        Creation::Indexed { index, flag } => {
            operand == index || (operand == flag && call.operand(flag).ty().is_bool())
        }
        Creation::Library { resource: other } | Creation::Derived { inner: other } => operand == other,
    };
    (0..call.argument_count())
        .filter(move |&operand| !varies(operand))
        .map(move |operand| Use { user: call, operand })
}

/// Loads a library's resource of the type `ty` from a variable that is `held` as one, or as an array of them.
pub fn load_element(at: Builder, variable: Value, held: Type, ty: Type, index: Index) -> Value {
    let module = at.module();
    if held == ty {
        return at.load(ty, variable);
    }
    let pointer = at.gep(held, variable, &[module.i32(0), index.value]);
    if let Some(gep) = pointer.as_inst().filter(|_| index.is_non_uniform) {
        let one = module.metadata_node(&[module.metadata_i32(1)]);
        at.editor().set_metadata(gep, module.metadata_kind(NON_UNIFORM_METADATA), Some(one));
    }
    at.load(ty, pointer)
}

impl Resources {
    pub fn new(module: Module, traced: FxHashMap<Use, Value>) -> Self {
        let known = IndexVec::new();
        Self { module, known, ids: FxHashMap::default(), traced, read_only: FxHashMap::default() }
    }

    pub fn example(&self, resource: ResourceId) -> Inst {
        self.known[self.chain(resource).last().unwrap_or(resource)].1
    }

    /// The resource, what it is derived from, and so on.
    fn chain(&self, resource: ResourceId) -> impl Iterator<Item = ResourceId> {
        std::iter::successors(Some(resource), |&id| self.known[id].0.inner)
    }

    fn identity(&self, call: Inst, creation: Creation) -> Option<Identity> {
        let mut constants = SmallVec::from_elem(None, call.argument_count());
        for usage in naming_arguments(call, creation) {
            let own = Some(usage.value()).filter(|value| value.is_constant());
            constants[usage.operand] = Some(own.or_else(|| self.traced.get(&usage).copied())?);
        }
        Some(Identity { callee: call.callee(), constants, inner: None })
    }

    fn intern(&mut self, identity: Identity, call: Inst) -> ResourceId {
        *self.ids.entry(identity).or_insert_with_key(|identity| self.known.push((identity.clone(), call)))
    }

    /// `None` for a handle that cannot be made again.
    pub fn of_leaf(
        &mut self,
        handle: Value,
        original: impl Fn(Value) -> Value,
    ) -> Option<(ResourceId, Index)> {
        let call = handle.as_inst()?;
        let creation = handles::creation(call)?;
        let mut identity = self.identity(call, creation)?;
        let index = match creation {
            Creation::Indexed { index, flag } => {
                let marked = handles::marked_non_uniform(call.operand(index));
                let is_flagged =
                    call.argument(flag).is_some_and(|flag| flag.ty().is_bool() && !flag.is_zero());
                let is_non_uniform = is_flagged || marked.is_some();
                Index { value: marked.unwrap_or(call.operand(index)), is_non_uniform }
            }
            Creation::Library { resource } => {
                let (global, index) = self.element_of_global(original(call.operand(resource)), original)?;
                identity.constants[resource] = Some(global);
                index
            }
            Creation::Derived { .. } => return None,
        };
        Some((self.intern(identity, call), index))
    }

    /// Reads `load @global` or `load @global[index]`.
    fn element_of_global(
        &mut self,
        resource: Value,
        original: impl Fn(Value) -> Value,
    ) -> Option<(Value, Index)> {
        let load = resource.as_inst_of(Opcode::Load).filter(|it| !it.is_volatile() && !it.is_atomic())?;
        let pointer = original(load.operand(0));
        let (global, offset) = match pointer.opcode() {
            Some(Opcode::GetElementPtr) => (pointer.first_operand(), self.module.offset_of(pointer)?),
            _ => (pointer, Default::default()),
        };
        let held = global.inner_type().filter(|_| {
            global.is_variable() && *self.read_only.entry(global).or_insert_with(|| is_never_written(global))
        })?;
        let is_array = held.is_array() && held.member(0) == Some(load.ty());
        let size = self.module.size_of(load.ty())?.allocated;
        let value = match offset.terms[..] {
            [] if offset.constant == 0 && (is_array || held == load.ty()) => self.module.i32(0),
            [] if is_array && (offset.constant as u64).checked_rem(size) == Some(0) => {
                self.module.i32((offset.constant as u64 / size).try_into().ok()?)
            }
            [(index, scale)]
                if is_array
                    && (offset.constant, scale) == (0, size)
                    && index.ty().integer_width() == Some(32) =>
            {
                index
            }
            _ => return None,
        };
        let marker = self.module.metadata_kind(NON_UNIFORM_METADATA);
        let is_non_uniform = pointer.as_inst().is_some_and(|gep| gep.metadata(marker).is_some());
        Some((global, Index { value, is_non_uniform }))
    }

    pub fn derive(&mut self, call: Inst, mut inner: ResourceId) -> Option<ResourceId> {
        // A second annotation replaces the first.
        let is_annotation = |call| pattern::matches(&[ANNOTATE], call);
        if is_annotation(call) && is_annotation(self.known[inner].1) {
            inner = self.known[inner].0.inner?;
        }
        let identity = self
            .identity(call, handles::creation(call)?)
            .filter(|_| self.chain(inner).count() <= MAX_DERIVATIONS)?;
        Some(self.intern(Identity { inner: Some(inner), ..identity }, call))
    }

    /// Whether [`Self::make`] can mark the index as non-uniform.
    pub fn can_mark(&self, resource: ResourceId) -> bool {
        let call = self.example(resource);
        let index = self.module.int_type(32);
        self.flag(call).is_some()
            || self.module.can_declare(handles::non_uniform_marker(call), index.function_of(&[index]))
    }

    fn flag(&self, call: Inst) -> Option<usize> {
        let Creation::Indexed { flag, .. } = handles::creation(call)? else { return None };
        call.argument(flag)?.ty().is_bool().then_some(flag)
    }

    pub fn make(&self, at: Builder, resource: ResourceId, index: Index) -> Value {
        let mut handle = None;
        for id in self.chain(resource).collect::<SmallVec<[_; 4]>>().into_iter().rev() {
            let (Identity { constants, .. }, like) = &self.known[id];
            let mut arguments = constants.clone();
            match handles::creation(*like).expect("it was read as one") {
                Creation::Indexed { index: operand, .. } => {
                    arguments[operand] = Some(index.value);
                    if let Some(flag) = self.flag(*like) {
                        arguments[flag] = Some(self.module.bool(index.is_non_uniform));
                    } else if index.is_non_uniform {
                        let signature = index.value.ty().function_taking(&[index.value]);
                        let marker =
                            at.editor().declare(handles::non_uniform_marker(*like), signature, &["nounwind"]);
                        arguments[operand] = Some(at.call(marker, &[index.value]).value());
                    }
                }
                Creation::Library { resource } => {
                    let global = constants[resource].expect("it stands for the resource");
                    let held = global.inner_type().expect("a global has a type");
                    arguments[resource] =
                        Some(load_element(at, global, held, like.operand(resource).ty(), index));
                }
                Creation::Derived { inner } => arguments[inner] = handle,
            }
            let arguments = arguments
                .into_iter()
                .map(|argument| argument.expect("each argument is fixed or was just set"));
            handle = Some(at.rematerialize(*like, arguments.enumerate()).value());
        }
        handle.expect("a chain is not empty")
    }
}
