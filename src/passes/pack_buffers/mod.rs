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
//! | [`structured_layout`] | the layout of structured buffers and push constants |
//! | [`rows`] | the layout of constant buffers |
//! | [`constant`] | which constant buffers there are, and what becomes of their globals |

mod constant;
mod rows;

use rustc_hash::FxHashMap;

use crate::analysis::memory::accesses::Accesses;
use crate::analysis::memory::addresses::Object;
use crate::analysis::memory::place::Step;
use crate::ir::{Builder, Cfg, Editor, Error, Function, Inst, Opcode, Remark, Result, Session, Type, Value};
use crate::target::{handles, hlsl, vulkan};
use crate::utils::access_chains;
use crate::utils::access_chains::location::{Location, Root, evaluate};
use crate::utils::structured_layout::{self, Packed, Packer};
use constant::ConstantBuffers;

struct Plan {
    /// The new type of what a structured buffer or a push constant holds, by its old one.
    contents: FxHashMap<Type, Packed>,
    /// The new type of each handle that changes.
    handles: FxHashMap<Type, Type>,
    push_constants: Vec<Value>,
    constant: ConstantBuffers,
    warnings: Vec<(Inst, String)>,
}

pub fn run(session: &Session) -> Result {
    let module = session.module();
    if !hlsl::is_source_of(module) {
        return Ok(());
    }
    let plan = Plan::new(session)?;
    let mut work = Vec::new();
    for function in module.functions().filter(|&function| plan.concerns(function)) {
        plan.check_handles(function)?;
        let accesses = Accesses::find(session, &Cfg::new(function), &|object| plan.moves(object));
        if let Some((inst, problem)) = accesses.problems.first() {
            return Err(Error::at(
                *inst,
                format!("a buffer cannot get HLSL's layout beside this {}: {problem}", inst.mnemonic()),
            ));
        }
        work.push((function, accesses));
    }

    plan.warnings.iter().for_each(|(inst, warning)| session.warn(*inst, warning));
    for (function, accesses) in &work {
        session.remark(Remark::Passed, "Packed", *function, || "gave its buffers HLSL's layout".to_owned());
        let editor = session.edit(*function);
        plan.retype_handles(session, &editor);
        let constant = plan.constant.open(&editor);
        access_chains::rewrite(&editor, accesses, &|build, at| {
            constant.relocate(build, at).or_else(|| plan.relocate(build, at))
        });
    }
    for &variable in &plan.push_constants {
        session.retype().set_inner_type(
            variable,
            plan.contents[&variable.inner_type().expect("it is a variable")].declared,
        );
    }
    plan.constant.remove_globals(session);
    Ok(())
}

impl Plan {
    fn new(session: &Session) -> Result<Self> {
        let module = session.module();
        let (mut packer, mut warnings) = (Packer::new(module), Vec::new());
        let constant = ConstantBuffers::new(session, &mut warnings)?;
        let (mut contents, mut handles, mut push_constants) =
            (FxHashMap::default(), FxHashMap::default(), Vec::new());

        for getter in module.functions().filter(|function| function.name_starts_with("llvm.spv.resource.")) {
            let Some(&call) = getter.calls().last().filter(|call| call.argument_count() > 0) else {
                continue;
            };
            let handle = call.operand(0).ty();
            let Some(old) =
                vulkan::buffer_contents(handle).filter(|ty| ty.is_array() && !handles.contains_key(&handle))
            else {
                continue;
            };
            if let Some(new) = packer.repack(old).map_err(|problem| Error::at(call, problem))? {
                warnings.extend(structured_layout::doubt(old).map(|doubt| (call, doubt)));
                contents.insert(old, new);
                handles.insert(handle, handle.with_type_parameter(new.declared));
            }
        }
        for variable in
            module.globals().filter(|global| global.ty().address_space() == Some(vulkan::PUSH_CONSTANT))
        {
            let Some(old) =
                variable.inner_type().filter(|_| variable.is_variable() && variable.initializer().is_none())
            else {
                continue;
            };
            if let Some(new) = packer.repack(old).map_err(Error::general)? {
                contents.insert(old, new);
                push_constants.push(variable);
            }
        }
        handles.extend(constant.handle_types());
        if !handles.is_empty() && !module.knows_intrinsic(vulkan::GET_POINTER) {
            return Err(Error::general(format!(
                "LLVM {} lacks the intrinsics for Vulkan's buffers",
                module.llvm_version()
            )));
        }
        Ok(Self { contents, handles, push_constants, constant, warnings })
    }

    fn moves(&self, object: Object) -> bool {
        match object {
            Object::Variable(variable, _) => self.is_moving_global(variable),
            Object::Resource(call, _) => self.handles.contains_key(&call.operand(0).ty()),
        }
    }

    fn is_moving_global(&self, value: Value) -> bool {
        self.push_constants.contains(&value) || self.constant.has_member(value)
    }

    fn concerns(&self, function: Function) -> bool {
        let is_moving = |operand: Value| {
            let mut parts = std::iter::successors(Some(operand), |part| part.constant_parts().next());
            self.handles.contains_key(&operand.ty())
                || parts.any(|part| part.is_variable() && self.is_moving_global(part))
        };
        let has_work = !self.contents.is_empty() || !self.handles.is_empty();
        has_work && function.insts().any(|inst| inst.operands().chain([inst.value()]).any(is_moving))
    }

    /// A handle changes its type in place, so it must go straight from its creation to its uses.
    fn check_handles(&self, function: Function) -> Result {
        let is_changing = |ty: Type| ty.holds(|member| self.handles.contains_key(&member));
        for inst in function
            .insts()
            .filter(|inst| inst.operands().chain([inst.value()]).any(|value| is_changing(value.ty())))
        {
            let is_intrinsic = inst.callee().is_some_and(|callee| callee.has_overload(callee.signature()));
            let is_plain =
                inst.operands().chain([inst.value()]).filter(|value| is_changing(value.ty())).all(|value| {
                    handles::is_handle(value.ty()) && (value.as_inst().is_some() || value.is_constant())
                });
            if !is_plain
                || !(is_intrinsic || matches!(inst.opcode(), Opcode::Phi | Opcode::Select | Opcode::Store))
            {
                let message = "a buffer cannot get HLSL's layout while its handle is in memory or is passed to a helper; \
                               run gpu-inline-helpers and gpu-normalize-handles first";
                return Err(Error::at(inst, message));
            }
        }
        Ok(())
    }

    fn retype_handles(&self, session: &Session, editor: &Editor) {
        let (retyper, new_type) = (session.retype(), |value: Value| self.handles.get(&value.ty()).copied());
        let touches =
            |inst: &Inst| inst.operands().chain([inst.value()]).any(|value| new_type(value).is_some());
        let insts: Vec<Inst> = editor.function().insts().filter(touches).collect();
        for &inst in &insts {
            for (index, operand) in inst.operands().enumerate().filter(|(_, operand)| operand.is_constant()) {
                new_type(operand).inspect(|ty| retyper.set_operand(inst.value(), index, ty.undef()));
            }
            new_type(inst.value()).inspect(|&ty| retyper.set_type(inst.value(), ty));
        }
        insts.into_iter().filter(|inst| inst.is_call()).for_each(|call| editor.redeclare_callee(call));
    }

    fn relocate(&self, build: Builder, at: &Location) -> Option<Location> {
        let (module, &packed) = (build.module(), self.contents.get(&at.declared)?);
        let offset = |skipped| packed.offset(build, &at.place.steps, skipped).plus(&at.place.offset);
        match (at.root, at.place.steps.first()) {
            (Root::Variable(variable), _) if self.push_constants.contains(&variable) => {
                Some(Location::in_variable(module, variable, packed.declared, offset(0)))
            }
            (Root::Resource { .. }, Some(Step::Element(index))) if !at.is_texel() => Some(
                Location::in_resource(module, at.root, packed.declared, evaluate(build, index), offset(1)),
            ),
            _ => None,
        }
    }
}
