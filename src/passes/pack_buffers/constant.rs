//! Turns the globals that clang makes for a `cbuffer`'s members into accesses of the buffer itself.

use std::cell::OnceCell;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::buffers::{Declarations, Packed};
use super::guess;
use super::mapping::Mapping;
use crate::dialects::hlsl::{self, ConstantBuffer};
use crate::dialects::language::Language;
use crate::dialects::layout::Kind;
use crate::dialects::shapes::{Field, Shape, Struct};
use crate::dialects::{convergence, handles, vulkan};
use crate::ir::{Builder, Editor, Inst, Module, Opcode, Result, Session, Type, Value, bail};
use crate::utils::access_chains::Moved;
use crate::utils::access_chains::location::{Location, Root};
use crate::utils::same_layout;

/// A buffer that has a member in use.
struct Buffer {
    /// The call that makes its handle.
    creation: Inst,
    packed: Packed,
}

pub struct ConstantBuffers {
    declared: Vec<ConstantBuffer>,
    buffers: Vec<Buffer>,
    /// For the global that clang declares for a member: the index of its buffer, its offset, and its mapping.
    members: FxHashMap<Value, (usize, i64, Mapping)>,
}

/// The handles of the buffers in one function, each made when it is first needed.
pub struct Handles<'a> {
    all: &'a ConstantBuffers,
    editor: &'a Editor<'a>,
    handles: Vec<OnceCell<Value>>,
}

impl ConstantBuffers {
    pub fn new(module: Module, declarations: &Declarations) -> Result<Self> {
        let mut all = Self { declared: Vec::new(), buffers: Vec::new(), members: FxHashMap::default() };
        for declared in hlsl::constant_buffers(module) {
            if declared.members.iter().flatten().any(|member| member.is_used()) {
                all.add(module, declarations, &declared)?;
            }
            all.declared.push(declared);
        }
        Ok(all)
    }

    fn add(&mut self, module: Module, declarations: &Declarations, declared: &ConstantBuffer) -> Result {
        let old = declared.handle.inner_type().and_then(vulkan::buffer_contents).filter(|ty| ty.is_struct());
        let (Some(old), Some(creation)) = (old, only_creation(declared.handle)) else {
            bail!(
                "{} is a constant buffer in a form that is neither clang 22's nor clang 23's",
                declared.handle.name()
            );
        };
        let guess = || {
            let Shape::Struct(whole) = guess::shape(module, old, true)? else {
                unreachable!("it is a struct")
            };
            let offsets = guess::packoffsets(module, old)
                .into_iter()
                .flatten()
                .map(Some)
                .chain(std::iter::repeat(None));
            let fields =
                whole.fields.iter().zip(offsets).map(|(field, offset)| Field { offset, ..field.clone() });
            Ok(Shape::Struct(Rc::new(Struct { name: String::new(), fields: fields.collect() })))
        };
        let name = handles::resource_name(creation).unwrap_or_default();
        let packed = declarations.pack(Some(name), old, true, guess)?;

        let Kind::Struct { members, .. } = &packed.layout.kind else { return Err(packed.mismatch()) };
        if members.len() != declared.members.len() {
            return Err(packed.mismatch());
        }
        // clang lists the members that have an offset first, in the order of those.
        let mut members: Vec<_> = members.iter().collect();
        members.sort_by_key(|member| member.field.offset.unwrap_or(u32::MAX));
        for (member, global) in members.into_iter().zip(&declared.members) {
            let Some((global, ty)) =
                global.filter(|global| global.is_used()).and_then(|it| Some((it, it.inner_type()?)))
            else {
                continue;
            };
            let (offset, mapping) = Mapping::member(module, ty, member).ok_or_else(|| packed.mismatch())?;
            self.members.insert(global, (self.buffers.len(), offset, mapping));
        }
        self.buffers.push(Buffer { creation, packed });
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.declared.is_empty()
    }

    pub fn has_member(&self, global: Value) -> bool {
        self.members.contains_key(&global)
    }

    pub fn packed(&self) -> impl Iterator<Item = &Packed> {
        self.buffers.iter().map(|buffer| &buffer.packed)
    }

    pub fn handles_in<'a>(&'a self, editor: &'a Editor<'a>) -> Handles<'a> {
        Handles { all: self, editor, handles: vec![OnceCell::new(); self.buffers.len()] }
    }

    pub fn remove_globals(&self, session: &Session) {
        if self.is_empty() {
            return;
        }
        session.remove_named_metadata(hlsl::CONSTANT_BUFFERS);
        // clang 23 lists the handles as used, so that they outlive the optimizer.
        let globals = self.declared.iter().flat_map(|it| it.members.iter().flatten().chain([&it.handle]));
        unlist(session, &globals.copied().collect());
        for ConstantBuffer { handle, members } in &self.declared {
            for store in handle.user_insts() {
                let editor = session.edit_at(store);
                let creation = store.operand(0).as_inst();
                editor.remove(store);
                // The creation of an unused buffer stays, to take its turn among the back end's implicit bindings.
                let is_replaced = members.iter().flatten().any(|&member| self.has_member(member));
                if let Some(creation) = creation.filter(|it| is_replaced && !it.value().is_used()) {
                    editor.remove(creation);
                }
            }
            members.iter().flatten().chain([handle]).for_each(|&global| session.remove_global(global));
        }
    }
}

impl Handles<'_> {
    pub fn relocate(&self, build: Builder, at: &Location) -> Option<Moved> {
        let Root::Variable(global) = at.root else { return None };
        let &(number, start, ref mapping) = self.all.members.get(&global)?;
        let Buffer { creation, packed } = &self.all.buffers[number];
        let module = build.module();

        // The original call may be in another function, or after the first use of a member.
        let handle_type: Type = creation.ty().with_type_parameter(packed.declared);
        let handle = *self.handles[number].get_or_init(|| {
            let entry = self.editor.before(convergence::start_of(self.editor.function().entry()));
            let again = entry.copy_as(*creation, handle_type, &creation.arguments().collect::<Vec<Value>>());
            self.editor.set_metadata(again, module.metadata_kind("dbg"), None);
            again.value()
        });
        let getter = vulkan::get_pointer(self.editor, global.ty(), handle_type);
        let root = Root::Resource { getter, handle, original: None };
        Some(mapping.offset(build, &at.place.steps).map(|offset| {
            let offset = offset.shifted(start).plus(&at.place.offset);
            Location::in_resource(module, Language::Hlsl, root, packed.declared, module.i32(0), offset)
        }))
    }
}

/// Takes these globals out of `@llvm.used` and `@llvm.compiler.used`. A list that is then empty goes.
fn unlist(session: &Session, globals: &FxHashSet<Value>) {
    for list in ["llvm.used", "llvm.compiler.used"].into_iter().filter_map(|it| session.module().global(it)) {
        let entries = list.initializer().into_iter().flat_map(Value::operands);
        let kept: Vec<Value> =
            entries.filter(|entry| !entry.casts().any(|it| globals.contains(&it))).collect();
        let Some(first) = kept.first() else {
            session.remove_global(list);
            continue;
        };
        let ty = first.ty().array_of(kept.len() as u64);
        same_layout::redeclare(session, list, ty, Some(ty.aggregate(&kept)));
    }
}

/// The call whose handle is stored in the global, if all instructions that use the global are stores of handles with
/// constant arguments.
fn only_creation(global: Value) -> Option<Inst> {
    let stored = |user: Inst| {
        let creation = Some(user).filter(|user| user.opcode() == Opcode::Store)?.operand(0).as_inst()?;
        handles::creation(creation).filter(|_| creation.arguments().all(Value::is_constant)).map(|_| creation)
    };
    global.user_insts().map(stored).collect::<Option<Vec<Inst>>>()?.pop()
}
