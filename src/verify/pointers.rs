//! `verify<gpu-pointers>`: every access follows the declared type of its variable or buffer.

use rustc_hash::FxHashMap;

use crate::dialects::intrinsics::{self, Effect};
use crate::dialects::vulkan;
use crate::ir::{Cfg, Error, Function, Inst, Kind, Opcode, Result, Session, Type, Value};

/// What a pointer points to.
#[derive(Clone, Copy)]
enum Pointee {
    Member(Type),
    /// A whole texel with channels of this type.
    Texel(Type),
    /// An argument's, whose type is what the first GEP or access says.
    Open,
}

pub fn verify(session: &Session, function: Function) -> Result {
    problem(session, function).map_or(Ok(()), |(inst, problem)| Err(Error::at(inst, problem)))
}

pub fn problem(session: &Session, function: Function) -> Option<(Inst, String)> {
    let mut pointees = FxHashMap::default();
    // In reverse postorder, a GEP comes after its base.
    Cfg::new(function).reachable().find_map(|inst| Some((inst, check(session, inst, &mut pointees).err()?)))
}

fn check(
    session: &Session,
    inst: Inst,
    pointees: &mut FxHashMap<Value, Pointee>,
) -> std::result::Result<(), String> {
    let name = |value: Value| session.name_of(value);
    if let Some(constant) =
        inst.operands().find(|operand| operand.ty().is_pointer() && operand.kind() == Kind::Expression)
    {
        return Err(format!("the address {} is folded into a constant", name(constant)));
    }
    let pointee = |pointer: Value| {
        let known = pointees.get(&pointer).copied().or_else(|| declared(pointer));
        known.ok_or_else(|| format!("{} points into no variable or buffer that can be told", name(pointer)))
    };
    let access = |pointer: Value, ty: Type| match pointee(pointer)? {
        Pointee::Member(member) if member != ty => {
            Err(format!("{} points to {member}, but is accessed as {ty}", name(pointer)))
        }
        Pointee::Texel(channel) if channel != ty.scalar() => {
            Err(format!("a texel of {channel} is accessed as {ty}"))
        }
        _ => Ok(()),
    };
    match inst.opcode() {
        Opcode::Load | Opcode::Store => inst.accessed().map_or(Ok(()), |(pointer, ty)| access(pointer, ty)),
        Opcode::AtomicRMW | Opcode::AtomicCmpXchg => access(inst.operand(0), inst.operand(1).ty()),
        Opcode::GetElementPtr => {
            let reached = follow(inst, pointee(inst.operand(0))?);
            let reached = reached.ok_or_else(|| {
                format!("{} does not follow the type that its base was declared with", name(inst.value()))
            })?;
            pointees.insert(inst.value(), Pointee::Member(reached));
            Ok(())
        }
        Opcode::Phi | Opcode::Select | Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::IntToPtr
            if inst.ty().is_pointer() =>
        {
            Err(format!("{} is a pointer made by {}", name(inst.value()), inst.mnemonic()))
        }
        Opcode::PtrToInt | Opcode::ICmp if inst.operand(0).ty().is_pointer() => {
            Err(format!("{} reads a pointer as a number", name(inst.value())))
        }
        _ if matches!(intrinsics::effect(inst), Some(Effect::Copy | Effect::Fill)) => {
            Err(format!("{} copies or fills bytes", name(inst.called())))
        }
        _ => Ok(()),
    }
}

fn declared(pointer: Value) -> Option<Pointee> {
    if pointer.is_variable() || pointer.opcode() == Some(Opcode::Alloca) {
        return pointer.inner_type().map(Pointee::Member);
    } else if pointer.kind() == Kind::Argument {
        return Some(Pointee::Open);
    }
    let call = pointer.as_inst().filter(|&inst| vulkan::is_get_pointer(inst))?;
    let handle = call.operand(0).ty();
    match vulkan::buffer_contents(handle) {
        Some(contents) if contents.is_struct() => {
            contents.member(call.integer_argument(1)?).map(Pointee::Member)
        }
        Some(contents) if contents.is_array() => contents.member(0).map(Pointee::Member),
        // The back end reads the members of any other form from the type's own parameters.
        Some(_) => Some(Pointee::Open),
        None => vulkan::channel_type(handle).map(Pointee::Texel),
    }
}

/// The type that a GEP arrives at, if it only steps into members of its base.
fn follow(gep: Inst, base: Pointee) -> Option<Type> {
    let source = gep.inner_type()?;
    let stays_inside = gep.operands().nth(1)?.is_zero();
    let is_typed = match base {
        Pointee::Member(member) => {
            vulkan::padded_array(member).map_or(member == source && stays_inside, |array| array.row == source)
        }
        Pointee::Open => stays_inside,
        Pointee::Texel(_) => false,
    };
    let step = |ty: Type, index: Value| {
        ty.member(index.as_integer().unwrap_or(0)).filter(|_| vulkan::padded_array(ty).is_none())
    };
    gep.operands().skip(2).try_fold(Some(source).filter(|_| is_typed)?, step)
}
