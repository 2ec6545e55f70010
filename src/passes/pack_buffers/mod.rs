//! `gpu-pack-buffers`: each member of a buffer lies where HLSL puts it.
//!
//! ```text
//! ./gpu-opt -passes=gpu-pack-buffers -S examples/buffers.ll
//! ```
//!
//! The back end takes offsets from LLVM's data layout, where a `float3` fills 16 bytes. So a buffer gets
//! a new type in which that layout gives HLSL's offsets. Each access is followed down the old type to
//! its member, as in `gpu-lower-pointers`, and then goes to that member's new place.
//!
//! | File | Says |
//! |---|---|
//! | [`crate::dialects::layout`] | where each member lies |
//! | [`guess`] | what the members are, if the source is not known |
//! | [`mapping`] | which member of clang's type is which |
//! | [`storage`] | the new type |
//! | [`buffers`] | all of that for one buffer |
//! | [`constant`] | what becomes of the globals of a `cbuffer` |

mod buffers;
mod constant;
mod guess;
mod mapping;
mod storage;

use std::collections::hash_map::Entry;
use std::ffi::CStr;

use buffers::{Declarations, Packed};
use constant::ConstantBuffers;
use mapping::Mapping;
use rustc_hash::FxHashMap;

use crate::analysis::memory::accesses::Accesses;
use crate::analysis::memory::addresses::Object;
use crate::analysis::memory::place::Step;
use crate::dialects::language::Language;
use crate::dialects::layout::Kind;
use crate::dialects::shapes::Rules;
use crate::dialects::stand_ins::STRIDE;
use crate::dialects::{handles, shapes, vulkan};
use crate::ir::{
    Builder, Cfg, Function, Inst, LLVM_VERSION, Module, Opcode, Remark, Result, Session, Type, Value, bail,
};
use crate::utils::access_chains::location::{Location, Root, evaluate};
use crate::utils::access_chains::{self, Moved};
use crate::utils::retype::retype;
use crate::utils::stand_ins;

/// A module has this note once its buffers have their layout.
const IS_PACKED: &CStr = c"gpu.packed";

struct Repacking {
    buffers: Vec<(Packed, Mapping)>,
    /// The buffer of each handle that changes its type, and of the push constants.
    buffer_of: FxHashMap<Value, usize>,
    /// The buffer of each pair of an old and a new type of contents, for the handles that the rewrite makes.
    by_types: FxHashMap<(Type, Type), usize>,
    push_constants: Option<Value>,
    constant: ConstantBuffers,
    /// Each call that asks for a stride, with the answer.
    strides: Vec<(Inst, u64)>,
}

/// `rules` defaults to those that the module names, or else to `dx`.
pub fn run(session: &Session, rules: Option<Rules>, language: Language) -> Result {
    let module = session.module();
    if module.note(IS_PACKED).is_some() {
        return Ok(());
    }
    let declarations = Declarations::new(module, rules);
    let plan = Repacking::new(module, &declarations)?;
    let mut work = Vec::new();
    for function in module.functions().filter(|&function| plan.concerns(function)) {
        plan.check_handles(function)?;
        let accesses = Accesses::find(session, &Cfg::new(function), language, &|object| plan.moves(object));
        if let Some((inst, problem)) = accesses.problems.first() {
            bail!(*inst, "a buffer cannot get HLSL's layout beside this {}: {problem}", inst.mnemonic());
        }
        work.push((function, accesses));
    }

    for &(query, stride) in &plan.strides {
        session.edit_at(query).replace(query, module.i32(stride as u32));
    }
    for (function, accesses) in &work {
        session.remark(Remark::Passed, "Packed", *function, || "gave its buffers HLSL's layout".to_owned());
        let editor = session.edit(*function);
        retype(&editor, |value| plan.new_handle_type(value), |_| None);
        let constant = plan.constant.handles_in(&editor);
        access_chains::rewrite(&editor, accesses, &|build, at| {
            constant.relocate(build, at).or_else(|| plan.relocate(build, at))
        });
    }
    if let Some(variable) = plan.push_constants {
        session.retype().set_inner_type(variable, plan.buffers[plan.buffer_of[&variable]].0.declared);
    }
    plan.constant.remove_globals(session);
    if declarations.knows_source() {
        session.remove_named_metadata(shapes::BUFFERS);
        let packed = plan.buffers.iter().map(|(packed, _)| packed).chain(plan.constant.packed());
        stand_ins::add_fixups(session, |fixups| {
            fixups.variables.extend(packed.filter_map(|it| it.description.clone()))
        });
    }
    if session.changed() {
        session.set_note(IS_PACKED, "");
    }
    Ok(())
}

impl Repacking {
    fn new(module: Module, declarations: &Declarations) -> Result<Self> {
        let mut plan = Self {
            buffers: Vec::new(),
            buffer_of: FxHashMap::default(),
            by_types: FxHashMap::default(),
            push_constants: None,
            constant: ConstantBuffers::new(module, declarations)?,
            strides: Vec::new(),
        };
        let mut known: FxHashMap<(Option<String>, Type), Option<usize>> = FxHashMap::default();
        for handle in module.functions().flat_map(Function::insts) {
            let Some(contents) = vulkan::buffer_contents(handle.ty()) else { continue };
            let name = handles::creation(handle).and_then(|_| handles::resource_name(handle));
            // A `ConstantBuffer<T>` is a struct of one field, as a `cbuffer` is once it has its layout.
            let old = match vulkan::is_constant_buffer(handle.ty()) {
                true if !handle.users().any(vulkan::is_get_pointer) => {
                    continue;
                }
                true => contents.member(0).filter(|_| name.is_some() && declarations.is_declared(&name)),
                false => Some(contents).filter(|ty| ty.is_array()),
            };
            let Some(old) = old else { continue };
            let name = name.filter(|_| declarations.knows_source()).or(Some(String::new()));
            let number = match known.entry((name.clone(), old)) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    *new.insert(plan.add(module, declarations, name, old, !old.is_array())?)
                }
            };
            plan.by_types.extend(number.map(|number| ((contents, plan.buffers[number].0.declared), number)));
            plan.buffer_of.extend(number.map(|number| (handle.value(), number)));
            let stride = match number.map(|number| &plan.buffers[number].0.layout.kind) {
                Some(Kind::Array { stride, .. }) => *stride,
                _ => module.member_offset(old, 1).unwrap_or(0),
            };
            let queries = handle.users().filter(|user| user.calls(STRIDE));
            plan.strides.extend(queries.map(|query| (query, stride)));
        }

        let is_pushed = |global: &Value| {
            global.is_variable()
                && global.ty().address_space() == Some(vulkan::PUSH_CONSTANT)
                && global.is_used()
        };
        if let Some(variable) =
            module.globals().find(is_pushed).filter(|variable| variable.initializer().is_none())
            && let Some(number) =
                plan.add(module, declarations, None, variable.inner_type().expect("it is a variable"), false)?
        {
            plan.push_constants = Some(variable);
            plan.buffer_of.insert(variable, number);
        }
        let has_work = !plan.by_types.is_empty() || !plan.constant.is_empty();
        if has_work && !module.knows_intrinsic(vulkan::GET_POINTER) {
            bail!("LLVM {LLVM_VERSION} lacks the intrinsics for Vulkan's buffers");
        }
        Ok(plan)
    }

    /// The number of the new buffer. `None` if the source is not known, and the type is right as it is.
    fn add(
        &mut self,
        module: Module,
        declarations: &Declarations,
        name: Option<String>,
        old: Type,
        is_uniform: bool,
    ) -> Result<Option<usize>> {
        // Padding is written out only by a front end that has laid the type out itself.
        let is_declared = declarations.is_declared(&name);
        if !is_declared && old.holds(vulkan::is_padding) {
            return Ok(None);
        }
        let (packed, mapping) = declarations.pack_whole(name, old, is_uniform)?;
        // The back end lays types out by LLVM's default rules, not the module's, and those align an `i64` to 4 bytes.
        let is_right = mapping.is_identity(module, old)
            && packed.layout.standard_alignment(false).is_some()
            && !old.holds(|member| {
                member.is_struct() && member.holds(|inner| inner.integer_width() == Some(64))
            });
        if is_right && !is_declared {
            return Ok(None);
        }
        self.buffers.push((packed, mapping));
        Ok(Some(self.buffers.len() - 1))
    }

    fn new_handle_type(&self, value: Value) -> Option<Type> {
        let &number = self.buffer_of.get(&value).filter(|_| !value.is_variable())?;
        Some(value.ty().with_type_parameter(self.buffers[number].0.declared))
    }

    fn moves(&self, object: Object) -> bool {
        match object {
            Object::Variable(variable, _) => self.is_moving(variable),
            Object::Resource(call, _) => self.is_moving(call.operand(0)),
        }
    }

    fn is_moving(&self, value: Value) -> bool {
        self.buffer_of.contains_key(&value) || self.constant.has_member(value)
    }

    fn concerns(&self, function: Function) -> bool {
        let is_moving = |operand: Value| {
            std::iter::successors(Some(operand), |part| part.constant_parts().next())
                .any(|part| self.is_moving(part))
        };
        function.insts().any(|inst| inst.operands().chain([inst.value()]).any(is_moving))
    }

    /// A handle changes its type in place, so it must go straight from its creation to its uses.
    fn check_handles(&self, function: Function) -> Result {
        let new_type = |value: Value| self.new_handle_type(value);
        for inst in function
            .insts_where(|inst| inst.operands().chain([inst.value()]).any(|it| new_type(it).is_some()))
        {
            let is_plain = match inst.opcode() {
                Opcode::Phi | Opcode::Select => {
                    let mut handles = inst.operands().filter(|operand| handles::is_handle(operand.ty()));
                    handles.all(|handle| new_type(handle) == new_type(inst.value()))
                }
                _ => inst
                    .callee()
                    .is_some_and(|it| it.has_overload(it.signature()) || it.name_starts_with(STRIDE)),
            };
            if !is_plain {
                let message = "a buffer cannot get HLSL's layout while its handle is in memory, is chosen at run time or is \
                               passed to a helper; use the buffer by its name, or run gpu-inline-helpers and \
                               gpu-dispatch-resources first";
                bail!(inst, "{message}");
            }
        }
        Ok(())
    }

    fn relocate(&self, build: Builder, at: &Location) -> Option<Moved> {
        let module = build.module();
        let number = match at.root {
            Root::Variable(variable) => self.buffer_of.get(&variable),
            Root::Resource { handle, .. } => {
                self.by_types.get(&(at.declared, vulkan::buffer_contents(handle.ty())?))
            }
        };
        let (Packed { declared, .. }, mapping) = &self.buffers[*number?];
        let (index, mapping, steps) = match (at.root, mapping, &at.place.steps[..]) {
            (Root::Variable(_), _, steps) => (module.i32(0), mapping, steps),
            (_, Mapping::Elements { element, .. }, [Step::Element(index), steps @ ..]) => {
                (evaluate(build, index), &**element, steps)
            }
            (_, _, steps) => (module.i32(0), mapping, &steps[1..]),
        };
        Some(mapping.offset(build, steps).map(|offset| {
            let offset = offset.plus(&at.place.offset);
            match at.root {
                Root::Variable(variable) => Location::in_variable(module, variable, *declared, offset),
                root => Location::in_resource(module, Language::Hlsl, root, *declared, index, offset),
            }
        }))
    }
}
