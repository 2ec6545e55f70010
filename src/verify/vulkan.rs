//! `verify<gpu-vulkan>`: what LLVM's SPIR-V back end would crash on or miscompile is an error instead.

use rustc_hash::FxHashMap;

use super::{pointers, types};
use crate::analysis::calls::CallGraph;
use crate::dialects::handles::{self, is_handle};
use crate::dialects::triple::Target;
use crate::dialects::types::TypeRules;
use crate::dialects::{convergence, hlsl, kernels, triple, vulkan};
use crate::ir::{Cfg, Error, Function, Inst, Kind, Opcode, Result, Session, Type, Value, bail};

pub fn verify(session: &Session) -> Result {
    let module = session.module();
    let defined = || module.definitions();
    let recursive = CallGraph::new(module).callees_first(defined()).1;
    if let Some(function) = defined().find(|function| recursive.contains(function)) {
        bail!(function, "it calls itself, and a shader cannot; write a loop instead");
    }
    if let Some(function) = kernels::first_constructor(module) {
        let message = "it initializes a library's globals, and Vulkan runs nothing before an entry point; compile each entry point by its own profile";
        bail!(function, "{message}");
    }
    let constant_buffers: Vec<Value> =
        hlsl::constant_buffers(module).iter().map(|buffer| buffer.handle).collect();
    let is_vertex_shader =
        |function: &Function| function.attribute("hlsl.shader").is_some_and(|stage| stage == "vertex");
    let vertex_code = CallGraph::new(module).with_callees(defined().filter(is_vertex_shader));
    let lacks_waves = triple::is_before_spirv(module, 3);
    let mut checker = Checker {
        session,
        constant_buffers,
        bindings: FxHashMap::default(),
        is_vertex_code: false,
        lacks_waves,
    };
    defined().try_for_each(|function| {
        checker.is_vertex_code = vertex_code.contains(&function);
        match checker.problem(function).map(|(inst, problem)| (inst.located(), problem)) {
            Some((inst, problem)) if inst.has_location() => Err(Error::at(inst, problem)),
            Some((inst, problem)) => {
                Err(Error::at(inst, format!("{problem} (with -g, this error names the line)")))
            }
            None => Ok(()),
        }
    })
}

struct Checker<'a> {
    session: &'a Session,
    /// The globals that the handles of constant buffers are stored in. The back end removes those stores.
    constant_buffers: Vec<Value>,
    /// The first call that made a handle of each name.
    bindings: FxHashMap<String, Inst>,
    /// Whether a vertex shader runs the function that is being checked.
    is_vertex_code: bool,
    lacks_waves: bool,
}

impl Checker<'_> {
    fn problem(&mut self, function: Function) -> Option<(Inst, String)> {
        let cfg = Cfg::new(function);
        let with = |way_out: &'static str| move |(inst, problem)| (inst, format!("{problem}; {way_out}"));
        let own = cfg.reachable().find_map(|inst| Some((inst, self.inst_problem(inst)?)));
        own.or_else(|| self.irreducible_cycle(&cfg))
            .or_else(|| {
                types::problem(TypeRules::of(function.module(), Target::Vulkan), function, |_| false)
                    .map(with("use scalars and vectors of up to 4 lanes and 64 bits, and simpler operations"))
            })
            .or_else(|| {
                pointers::problem(self.session, function)
                    .map(with("access each variable by its name, and run gpu-legalize"))
            })
    }

    fn irreducible_cycle(&self, cfg: &Cfg) -> Option<(Inst, String)> {
        let dominators = self.session.dominators(cfg);
        let side_entry =
            |block| cfg.retreating(block).iter().find(|&&from| !dominators.contains(block, from));
        let &from = cfg.ids().find_map(side_entry)?;
        Some((cfg.terminator(from), "this closes a loop that has two entries; run gpu-legalize".to_owned()))
    }

    fn inst_problem(&mut self, inst: Inst) -> Option<String> {
        let stores_buffer =
            inst.opcode() == Opcode::Store && self.constant_buffers.contains(&inst.operand(1));
        let moves =
            |test: fn(Type) -> bool| !stores_buffer && inst.accessed_type().is_some_and(|ty| ty.holds(test));
        let is_initialized_shared = |operand: Value| {
            operand.ty().address_space() == Some(vulkan::WORKGROUP)
                && operand.initializer().is_some_and(|initializer| initializer.kind() != Kind::Undefined)
        };
        let is_bool_between_stages = |operand: Value| {
            matches!(operand.ty().address_space(), Some(vulkan::INPUT | vulkan::OUTPUT))
                && operand.inner_type().is_some_and(|ty| operand.is_variable() && ty.holds(Type::is_bool))
                && !["SV_", "gl_"].iter().any(|built_in| operand.name().starts_with(built_in))
        };
        let problem = match inst.opcode() {
            Opcode::Phi | Opcode::Select if is_handle(inst.ty()) => {
                "a resource is chosen at run time, which Vulkan cannot do; access each in its own branch, or index an array of resources"
            }
            _ if moves(is_handle) => {
                "a resource is kept in memory, which Vulkan cannot do; use it by its name, or index a global array of resources"
            }
            _ if moves(Type::is_pointer) => {
                "a pointer is kept in memory, which Vulkan cannot do; keep an index instead"
            }
            _ if inst.operands().any(|operand| is_handle(operand.ty()) && operand.is_constant()) => {
                "a resource is used that was never bound, or clang has lost it with an array passed whole; use a global resource by its name"
            }
            _ if inst.operands().any(is_initialized_shared) => {
                "a groupshared variable has an initializer, which Vulkan forbids; store the value, and then pass a barrier"
            }
            _ if inst.operands().any(is_bool_between_stages) => {
                "Vulkan cannot pass a bool from one stage to the next; declare it as a uint"
            }
            _ if inst.convergence_operand().is_some_and(Value::is_constant) => {
                "the optimizer has removed the loop that this wave operation was in; load the plugin where the shader is optimized"
            }
            Opcode::Alloca if !inst.operand(0).is_constant() => {
                "an array has a run-time size; give it a fixed one"
            }
            Opcode::Call if inst.callee().is_none() => {
                "a shader cannot call through a pointer or run assembly; name the function"
            }
            Opcode::Call if inst.callee().is_some_and(lacks_body) => {
                let callee = inst.callee()?;
                let name = callee.demangled_name().unwrap_or_else(|| callee.name());
                return Some(format!("it calls '{name}', which has no body; define it in this file"));
            }
            _ if self.is_vertex_code && convergence::is_derivative(inst) => {
                "a vertex shader has no derivatives; use SampleLevel, and keep ddx, ddy and fwidth out of its helpers"
            }
            _ if self.lacks_waves && convergence::is_wave_operation(inst) => {
                "Vulkan 1.0 has no wave operations; compile with -fspv-target-env=vulkan1.1 or later"
            }
            _ if inst.calls("llvm.dx.") => {
                "clang has only DirectX's form of this operation, as for a Load with a status; do without it"
            }
            _ if handles::is_resource_intrinsic(inst)
                && inst
                    .operands()
                    .filter_map(|operand| vulkan::channel_type(operand.ty()))
                    .any(|ty| !vulkan::has_channel_type(ty)) =>
            {
                "Vulkan has no typed buffer of 16-bit numbers or of doubles; declare it with float, int or uint, or as a structured buffer"
            }
            _ => return self.name_clash(inst),
        };
        Some(problem.to_owned())
    }

    /// The back end keeps one variable for each name, so two resources of one name would silently be one.
    fn name_clash(&mut self, inst: Inst) -> Option<String> {
        let handles::Creation::Indexed { index, .. } = handles::creation(inst)? else { return None };
        let name = handles::resource_name(inst)?;
        let first = *self.bindings.entry(name.clone()).or_insert(inst);
        let is_same = first.called() == inst.called()
            && first.arguments().zip(inst.arguments()).take(index).all(|(a, b)| a == b);
        (!is_same).then(|| {
            format!("two resources are named '{name}', and the back end would make them one; rename either")
        })
    }
}

/// Only a library may import a function. An intrinsic, a stand-in or a builtin of the back end needs no body.
fn lacks_body(callee: Function) -> bool {
    let name = callee.name();
    let is_built_in = ["llvm.", "gpu.", "spirv.", "__hlsl_"].iter().any(|prefix| name.starts_with(prefix))
        || name.contains("__spirv_");
    !callee.is_defined()
        && (callee.value().is_hidden() || !(is_built_in || triple::is_library(callee.module())))
}
