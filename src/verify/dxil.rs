//! `verify<gpu-dxil>`: what Microsoft's validator rejects of all that LLVM's passes can do to a shader.
//!
//! Each message ends in the name of the validator's rule. Resources, signatures and the types of operations are not
//! checked, since no pass changes them.

use crate::analysis::pointer_uses::derivation;
use crate::dialects::dxil::{self, flag};
use crate::dialects::handles::is_handle;
use crate::dialects::intrinsics::{Effect, effect, is_one_of};
use crate::dialects::pattern::DXIL_PREFIX;
use crate::ir::{Cfg, Error, Function, Inst, Kind, Module, Opcode, Result, Session, Type, Value, bail};

/// What is wrong, and the rule that says so.
type Problem = Option<(String, &'static str)>;

pub fn verify(session: &Session) -> Result {
    let module = session.module();
    if !dxil::is_finished(module) {
        bail!("the module has no !dx.version, so no back end has made DXIL of it yet");
    }
    let describe = |(problem, rule): (String, &str)| format!("{problem} ({rule})");
    for function in module.definitions() {
        let cfg = Cfg::new(function);
        if !cfg.is_reducible(&session.dominators(&cfg)) {
            bail!(function, "a cycle has several entries (Flow.Reducible)");
        }
        let checks: [fn(Module, Inst) -> Problem; 6] =
            [instruction, operands, types, pointer, call, metadata];
        for inst in function.insts() {
            if let Some(problem) = checks.iter().find_map(|check| check(module, inst)) {
                return Err(Error::at(inst, describe(problem)));
            }
        }
    }
    module
        .globals()
        .find_map(global)
        .or_else(|| flags(module))
        .map_or(Ok(()), |it| Err(Error::general(describe(it))))
}

fn instruction(module: Module, inst: Inst) -> Problem {
    use Opcode::*;
    let is_allowed = match inst.opcode() {
        Freeze | FNeg | InsertValue | PtrToInt | IntToPtr | Invoke | IndirectBr | VAArg => false,
        ExtractElement | InsertElement | ShuffleVector => {
            dxil::has_vectors(module) || dxil::has_payloads(module)
        }
        Unreachable => dxil::may_be_unreachable(inst),
        ExtractValue => {
            let whole = inst.operand(0);
            dxil::is_own_struct(whole.ty()) || whole.opcode() == Some(AtomicCmpXchg)
        }
        _ => true,
    };
    (!is_allowed).then(|| (format!("DXIL has no such {}", inst.mnemonic()), "Instr.Allowed"))
}

fn operands(_: Module, inst: Inst) -> Problem {
    let is_undefined = |(index, operand): (usize, Value)| {
        operand.kind() == Kind::Undefined && !dxil::may_be_undefined(inst, index)
    };
    if inst.operands().enumerate().any(is_undefined) {
        return Some(("it reads an undefined value".to_owned(), "Instr.NoReadingUninitialized"));
    }
    let operand = dxil::immediates(inst).find(|&operand| !inst.operand(operand).is_constant())?;
    Some((format!("its operand {operand} is no constant"), "Instr.OpConst"))
}

fn types(module: Module, inst: Inst) -> Problem {
    if inst.is_merge() && is_handle(inst.ty()) {
        return Some(("it chooses between handles".to_owned(), "Instr.HandleNotFromCreateHandle"));
    }
    let stored = if inst.opcode() == Opcode::Alloca { inst.inner_type() } else { inst.accessed_type() };
    let is_forbidden = |ty: Type| {
        (dxil::is_own_struct(ty) && !dxil::is_opaque_struct(ty))
            || (ty.is_vector() && !dxil::has_vectors(module))
    };
    let is_payload = inst.opcode() == Opcode::Alloca && dxil::has_payloads(module);
    if let Some(ty) = stored.filter(|ty| ty.is_pointer() || (ty.holds(is_forbidden) && !is_payload)) {
        return Some((format!("DXIL cannot keep {ty} in memory"), "Types.Defined"));
    }
    let is_odd = |ty: &Type| ty.integer_width().is_some_and(|bits| !matches!(bits, 1 | 16 | 32 | 64));
    let ty = inst.operands().map(Value::ty).chain([inst.ty()]).find(is_odd).filter(|_| !inst.is_call())?;
    Some((format!("DXIL has no {ty}"), "Types.IntWidth"))
}

fn pointer(module: Module, inst: Inst) -> Problem {
    if inst.ty().address_space() == Some(dxil::GROUP_SHARED)
        && !derivation(inst.value()).any(Value::is_variable)
    {
        return Some((
            "this pointer names no one groupshared variable".to_owned(),
            "Instr.FailToResloveTGSMPointer",
        ));
    }
    let is_for_lifetime = || inst.users().all(|user| effect(user) == Some(Effect::Lifetime));
    (dxil::changes_size(module, inst.value()) && !is_for_lifetime())
        .then(|| ("it casts a pointer to a type of another size".to_owned(), "Instr.PtrBitCast"))
}

fn call(module: Module, inst: Inst) -> Problem {
    if let Some(resource) = dxil::library_resource(inst) {
        let is_loaded = resource.as_inst().is_some_and(|it| it.opcode() == Opcode::Load || it.is_call())
            || resource.kind() == Kind::Argument;
        return (!is_loaded).then(|| ("its resource is not loaded whole".to_owned(), "Instr.ResourceUser"));
    }
    let callee = inst.callee().filter(|callee| !callee.is_defined())?;
    let is_allowed = match effect(inst) {
        Some(Effect::Lifetime) => dxil::shader_model(module) >= (6, 6),
        _ if callee.name_starts_with("llvm.") => is_one_of(inst, &["dbg"]),
        _ => {
            callee.name_starts_with(DXIL_PREFIX)
                || (dxil::is_library(module) && !callee.name_starts_with("gpu."))
        }
    };
    (!is_allowed).then(|| (format!("{} is no operation of DXIL", callee.name()), "Decl.DxilFnExtern"))
}

fn metadata(module: Module, inst: Inst) -> Problem {
    if inst.metadata(module.metadata_kind("llvm.loop")).is_some_and(|node| !dxil::is_loop_metadata(node)) {
        return Some(("its loop has a property other than one for unrolling".to_owned(), "Meta.WellFormed"));
    }
    let is_known = |kind| dxil::INSTRUCTION_METADATA.iter().any(|name| module.metadata_kind(name) == kind);
    (!inst.metadata_kinds().into_iter().all(is_known))
        .then(|| ("it has metadata that DXIL lacks".to_owned(), "Meta.Used"))
}

fn global(global: Value) -> Problem {
    let is_declaration = global.as_function().is_some_and(|function: Function| !function.is_defined());
    if !global.is_used() && (is_declaration || (global.is_variable() && global.is_internal())) {
        Some((format!("nothing uses {}", global.name()), "Decl.UsedExternalFunction, Decl.UsedInternal"))
    } else {
        (global.is_variable() && global.is_private())
            .then(|| (format!("{} is private", global.name()), "Decl.NotUsedExternal"))
    }
}

fn flags(module: Module) -> Problem {
    let needed = module.insts().into_iter().map(dxil::flags_of).fold(0, |all, some| all | some);
    let declared = dxil::flags(module) & flag::OF_INSTRUCTIONS;
    (needed != declared).then(|| {
        (format!("the shader declares the flags {declared:#x}, and needs {needed:#x}"), "Meta.FlagsUsage")
    })
}
