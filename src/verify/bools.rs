//! `verify<gpu-bools>`: an `i1` is only ever in a register, or in a signature that is fixed.

use rustc_hash::FxHashSet;

use crate::dialects::signatures::KeptSignatures;
use crate::ir::{Error, Function, Inst, Kind, Opcode, Result, Session, Type, Value, bail};

pub fn verify(session: &Session, signatures: &KeptSignatures) -> Result {
    let mut check = Check {
        signatures,
        clean_types: FxHashSet::default(),
        clean_constants: FxHashSet::default(),
        bordering: FxHashSet::default(),
    };
    for global in session.module().globals() {
        let function = global.as_function();
        let aliased = std::iter::successors(Some(global), |value| {
            value.operands().next().filter(|_| !value.is_variable())
        });
        let is_exempt =
            aliased.take(16).find_map(Value::as_function).is_some_and(|function| signatures.keeps(function));
        if !is_exempt
            && (check.declares_bool(global)
                || global.operands().any(|operand| check.computes_with_bool(operand)))
        {
            let message = format!("{} holds or passes an i1", session.name_of(global));
            return Err(function.map_or(Error::general(&message), |function| Error::at(function, &message)));
        }
        if let Some(inst) = function.into_iter().flat_map(Function::insts).find(|&inst| check.is_wrong(inst))
        {
            bail!(inst, "an i1 is in this {} in {}", inst.mnemonic(), session.name_of(inst.block()));
        }
    }
    Ok(())
}

struct Check<'a> {
    signatures: &'a KeptSignatures<'a>,
    clean_types: FxHashSet<Type>,
    clean_constants: FxHashSet<Value>,
    /// The `insertvalue`s that are known to feed only fixed signatures.
    bordering: FxHashSet<Inst>,
}

impl Check<'_> {
    fn holds_bool(&mut self, ty: Type) -> bool {
        let mut work = vec![ty];
        let mut seen = FxHashSet::default();
        while let Some(ty) = work.pop() {
            if ty.integer_width() == Some(1) {
                return true;
            } else if !self.clean_types.contains(&ty) && seen.insert(ty) {
                work.extend(ty.subtypes());
            }
        }
        self.clean_types.extend(seen);
        false
    }

    fn declares_bool(&mut self, value: Value) -> bool {
        let mut types: Vec<Type> = value.inner_type().into_iter().collect();
        if value.as_function().is_some() || value.as_inst().is_some_and(Inst::is_call) {
            value.visit_attribute_types(|ty| types.push(ty));
        }
        types.into_iter().any(|ty| self.holds_bool(ty))
    }

    /// Whether a GEP anywhere in the constant steps through a bool.
    fn computes_with_bool(&mut self, constant: Value) -> bool {
        let mut work = vec![constant];
        while let Some(part) = work.pop() {
            if matches!(part.kind(), Kind::Expression | Kind::Aggregate) && self.clean_constants.insert(part)
            {
                if self.declares_bool(part) {
                    return true;
                }
                work.extend(part.constant_parts());
            }
        }
        false
    }

    fn is_fixed(&self, inst: Inst) -> bool {
        inst.opcode() == Opcode::AtomicCmpXchg
            || inst.callee().is_some_and(|callee| self.signatures.keeps(callee))
    }

    /// An aggregate must be taken apart after a fixed call, and put together before one.
    fn borders_fixed(&mut self, inst: Inst) -> bool {
        let is_step = |inst: Inst| inst.opcode() == Opcode::InsertValue;
        let mut work = vec![inst];
        if inst.opcode() == Opcode::ExtractValue {
            let inner = |inst: &Inst| {
                if inst.opcode() == Opcode::ExtractValue { inst.operand(0).as_inst() } else { None }
            };
            let root = std::iter::successors(Some(inst), inner).last().expect("it comes first");
            let is_kept_argument =
                || root.operand(0).kind() == Kind::Argument && self.signatures.keeps(inst.function());
            return if root.opcode() == Opcode::ExtractValue {
                is_kept_argument()
            } else {
                self.is_fixed(root)
            };
        }
        let mut seen = FxHashSet::default();
        while let Some(inst) = work.pop() {
            let returns_from_kept = inst.opcode() == Opcode::Return && self.signatures.keeps(inst.function());
            if self.bordering.contains(&inst) {
                seen.insert(inst);
            } else if is_step(inst) {
                work.extend(inst.users().filter(|&user| seen.insert(user)));
            } else if !self.is_fixed(inst) && !returns_from_kept {
                return false;
            }
        }
        let is_used = !seen.is_empty();
        self.bordering.extend(seen.into_iter().filter(|&inst| is_step(inst)));
        is_used
    }

    fn is_wrong(&mut self, inst: Inst) -> bool {
        let holds = match inst.opcode() {
            _ if self.is_fixed(inst) => false,
            _ if inst.is_call() => {
                self.declares_bool(inst.value())
                    || inst.arguments().any(|argument| self.holds_bool(argument.ty()))
            }
            Opcode::Alloca | Opcode::GetElementPtr => self.declares_bool(inst.value()),
            Opcode::Load | Opcode::Phi | Opcode::VAArg => self.holds_bool(inst.ty()),
            Opcode::Store => self.holds_bool(inst.operand(0).ty()),
            Opcode::ExtractValue | Opcode::InsertValue => {
                self.holds_bool(inst.operand(0).ty()) && !self.borders_fixed(inst)
            }
            _ => (inst.ty().is_struct() || inst.ty().is_array()) && self.holds_bool(inst.ty()),
        };
        holds || inst.operands().any(|operand| self.computes_with_bool(operand))
    }
}
