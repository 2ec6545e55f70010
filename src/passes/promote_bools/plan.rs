//! Reads from the old types what each instruction of a function makes, and what each use wants.

use super::inventory::Inventory;
use crate::ir::{Error, Function, Inst, Opcode, Result, Type, Use, Value, bail};

/// How a value is held.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Form {
    pub ty: Type,
    /// Whether true is all ones, as `signext` passes it, and not 1.
    pub is_signed: bool,
}

impl Form {
    pub fn plain(ty: Type) -> Self {
        Self { ty, is_signed: false }
    }
}

/// A value whose type changes.
pub struct Made {
    pub value: Value,
    pub old: Type,
    pub form: Form,
}

pub struct Want {
    pub usage: Use,
    pub old: Type,
    pub form: Form,
}

pub struct FunctionPlan {
    pub function: Function,
    pub made: Vec<Made>,
    pub wants: Vec<Want>,
    /// Slots, GEPs and calls, with their old inner type.
    pub inner: Vec<(Inst, Type)>,
}

pub fn function(inventory: &Inventory, function: Function) -> Result<FunctionPlan> {
    let types = &inventory.types;
    let mut plan = FunctionPlan { function, made: Vec::new(), wants: Vec::new(), inner: Vec::new() };
    let is_kept = inventory.kept.contains(&function);
    for (index, value) in
        function.arguments().enumerate().filter(|(_, value)| !is_kept && types.is_affected(value.ty()))
    {
        let form = passed(inventory, value.ty(), function.value(), Some(index));
        plan.made.push(Made { value, old: value.ty(), form });
    }
    for inst in function.insts() {
        let value = inst.value();

        let calls_kept = inst.is_call() && inventory.calls_kept(inst);
        if inst.is_must_tail_call() {
            refuse_unlike_tail_call(inventory, inst, calls_kept != is_kept)?;
        }
        let inner = value.inner_type().filter(|_| !calls_kept);
        plan.inner.extend(inner.filter(|&ty| inst.is_call() || types.is_affected(ty)).map(|ty| (inst, ty)));
        if let Some(ty) = inst.accessed_type().or(inner).filter(|&ty| types.is_affected(ty) && ty.is_bool()) {
            types.carrier(ty).map_err(|problem| Error::at(inst, problem))?;
        }

        let old = inst.ty();
        if let Some(form) =
            types.is_affected(old).then(|| made(inventory, inst, calls_kept)).filter(|form| form.ty != old)
        {
            plan.made.push(Made { value, old, form });
        }
        for (operand, value) in value.operands().enumerate() {
            let usage = Use { user: inst, operand };
            let old = value.ty();
            if types.is_affected(old) || inventory.changes(value) {
                let form = wanted(inventory, usage, calls_kept, is_kept);
                plan.wants.push(Want { usage, old, form });
            }
        }
    }
    Ok(plan)
}

/// Caller and callee must agree, and no conversion may follow.
fn refuse_unlike_tail_call(inventory: &Inventory, call: Inst, keeps_only_one: bool) -> Result {
    let function = call.function();
    let mut is_affected = inventory.types.is_affected(function.signature());
    function.value().visit_attribute_types(|ty| is_affected |= inventory.types.is_affected(ty));
    if keeps_only_one && is_affected {
        bail!(call, "a musttail call joins a promoted function and one that keeps its signature");
    }
    let [own, called] =
        [function.value(), call.value()].map(|owner| passed(inventory, call.ty(), owner, None).is_signed);
    if own != called {
        bail!(call, "a musttail call and its caller differ in signext");
    }
    Ok(())
}

/// The form in which a call or a function passes an argument, or with `None` its result.
pub fn passed(inventory: &Inventory, ty: Type, owner: Value, argument: Option<usize>) -> Form {
    // A call through an alias need not repeat its callee's attributes.
    let has_it = |callee: &Function| argument.is_none_or(|index| index < callee.arguments().len());
    let callee = || owner.as_inst().and_then(Inst::callee).filter(has_it).map(Function::value);
    let is_signed = ty.is_bool()
        && [Some(owner), callee()].into_iter().flatten().any(|owner| owner.passing(argument).sign_extended);
    Form { ty: inventory.types.passed(ty), is_signed }
}

fn made(inventory: &Inventory, inst: Inst, calls_kept: bool) -> Form {
    let types = &inventory.types;
    let old = inst.ty();
    Form::plain(match inst.opcode() {
        _ if calls_kept => old,
        Opcode::InsertValue | Opcode::BitCast if inventory.is_fixed(inst.value()) => old,
        _ if inst.is_call() => return passed(inventory, old, inst.value(), None),
        Opcode::Load => types.accessed(old),
        Opcode::Phi | Opcode::VAArg => types.passed(old),
        Opcode::ExtractValue if !inventory.is_fixed(inst.value()) => types.stored(old),
        Opcode::ExtractValue if inst.operand(0).opcode() != Some(Opcode::AtomicCmpXchg) => old,
        // Its flag stays an `i1`, but it may exchange a typed pointer.
        Opcode::AtomicCmpXchg => old.map_members(|member| types.in_register(member)),
        _ => types.in_register(old),
    })
}

fn wanted(inventory: &Inventory, usage: Use, calls_kept: bool, in_kept: bool) -> Form {
    let types = &inventory.types;
    let Use { user, operand } = usage;
    let old = usage.value().ty();
    let is_argument = operand < user.argument_count();
    Form::plain(match (user.opcode(), operand) {
        _ if calls_kept && (is_argument || operand + 1 == user.operand_count()) => old,
        _ if is_argument => return passed(inventory, old, user.value(), Some(operand)),
        (Opcode::Return, _) if in_kept => old,
        (Opcode::Return, _) => return passed(inventory, old, user.function().value(), None),
        (Opcode::Store, 0) => types.accessed(old),
        (Opcode::Phi, _) => types.passed(old),
        (Opcode::InsertValue, _) if inventory.is_fixed(user.value()) => old,
        (Opcode::InsertValue, _) => types.stored(old),
        (Opcode::ExtractValue, _) if inventory.is_fixed(user.value()) => {
            let maker = usage.value().as_inst();
            return maker.map_or(Form::plain(old), |maker| made(inventory, maker, maker.is_call()));
        }
        _ => types.in_register(old),
    })
}
