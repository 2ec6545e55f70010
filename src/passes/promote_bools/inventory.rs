//! Finds what holds a bool. It is all that runs on a module that has none, so it must be quick.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::types::Types;
use crate::ir::{Error, Function, Inst, Kind, Opcode, Result, Session, Type, Use, Value, bail};

/// How a constant changes. A bool does only if its parts do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    /// Where its old type is wanted, it can stay.
    Type,
    /// The constant steps through bools, or names a global whose type changes.
    Parts,
}

pub struct Inventory<'s> {
    session: &'s Session,
    options: &'s Options<'s>,
    pub types: Types,
    /// Functions with a bool in their signature or attributes that keep it.
    pub kept: FxHashSet<Function>,
    /// Globals whose type, attributes or operands change.
    pub globals: Vec<Value>,
    /// Functions whose body changes.
    pub functions: Vec<Function>,
    constants: FxHashMap<Value, Change>,
    /// With typed pointers, the constants that are built from a global whose type changes.
    pub on_retyped_globals: Vec<Value>,
    /// Instructions that keep their old types, because they only take apart what a fixed signature gives,
    /// or put together what it takes.
    fixed: FxHashMap<Inst, bool>,
    has_typed_pointers: bool,
    has_indirect_calls: bool,
    /// A bool constant that must be widened inside another, and cannot be.
    stubborn: Option<Value>,
}

impl<'s> Inventory<'s> {
    pub fn new(session: &'s Session, options: &'s Options) -> Result<Self> {
        let module = session.module();
        let mut inventory = Self {
            session,
            options,
            types: Types::new(module, options.widens_vectors),
            kept: FxHashSet::default(),
            globals: Vec::new(),
            functions: Vec::new(),
            constants: FxHashMap::default(),
            on_retyped_globals: Vec::new(),
            fixed: FxHashMap::default(),
            has_typed_pointers: module.globals().next().is_some_and(|global| global.ty().pointee().is_some()),
            has_indirect_calls: false,
            stubborn: None,
        };
        for function in module.functions() {
            if (inventory.holds_bool(function.value()) || function.signature().is_variadic())
                && options.signatures.keeps(function)
            {
                inventory.kept.insert(function);
            }
        }
        for global in module.globals() {
            let changes = !inventory.is_kept(global) && inventory.holds_bool(global);
            if changes && global.is_variable() {
                global.operands().for_each(|initializer| inventory.widen(initializer));
            }
            if global
                .operands()
                .fold(changes, |changes, operand| (inventory.constant(operand) != Change::None) | changes)
            {
                inventory.globals.push(global);
            }
        }
        for function in module.definitions() {
            let mut changes = !inventory.kept.contains(&function) && inventory.holds_bool(function.value());
            for block in function.blocks() {
                changes = block.insts().fold(changes, |changes, inst| inventory.inst_changes(inst) | changes);
            }
            if changes {
                inventory.functions.push(function);
            }
        }
        inventory.find_unused_constants();
        inventory.refuse_impossible()?;
        Ok(inventory)
    }

    /// Metadata may hold constants that nothing else does. With typed pointers they would be ill-typed.
    fn find_unused_constants(&mut self) {
        let mut work: Vec<Value> = if self.has_typed_pointers { self.globals.clone() } else { Vec::new() };
        let mut seen = FxHashSet::default();
        while let Some(value) = work.pop() {
            let users = value
                .users()
                .into_iter()
                .filter(|user| matches!(user.kind(), Kind::Expression | Kind::Aggregate));
            for user in users.filter(|&user| seen.insert(user)) {
                if self.constant(user) == Change::Parts {
                    self.on_retyped_globals.push(user);
                }
                work.push(user);
            }
        }
    }

    /// Whether the global is a kept function, or an alias of one.
    pub fn is_kept(&self, global: Value) -> bool {
        let target = |value: &Value| {
            if !value.is_variable() && value.as_function().is_none() { value.operands().next() } else { None }
        };
        !self.kept.is_empty()
            && std::iter::successors(Some(global), target)
                .take(16)
                .any(|value| value.as_function().is_some_and(|function| self.kept.contains(&function)))
    }

    pub fn calls_kept(&self, call: Inst) -> bool {
        call.callee().is_some_and(|callee| self.kept.contains(&callee))
    }

    pub fn is_fixed(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| self.fixed.get(&inst) == Some(&true))
    }

    pub fn changes(&self, constant: Value) -> bool {
        self.constants.get(&constant).is_some_and(|&change| change != Change::None)
    }

    /// Whether the constant is still right where its old type is wanted.
    pub fn can_stay(&self, constant: Value) -> bool {
        self.constants.get(&constant) == Some(&Change::Type)
    }

    /// Whether a GEP with these indices ends at a lane of a vector of bools.
    pub fn steps_into_bools(&self, ty: Type, indices: &[Value]) -> bool {
        let Some((_, [_, path @ ..])) = indices.split_last() else { return false };
        let field = |index: &Value| index.member(0).unwrap_or(*index).as_integer().unwrap_or(0);
        path.iter()
            .try_fold(ty, |ty, index| ty.member(field(index)))
            .is_some_and(|last| last.is_vector() && last.is_bool())
    }

    pub fn picks_packed_lane(&self, ty: Type, indices: &[Value]) -> bool {
        !self.options.widens_vectors && self.steps_into_bools(ty, indices)
    }

    /// Whether the types of a global or a call hold a bool.
    fn holds_bool(&mut self, value: Value) -> bool {
        let mut holds = value.inner_type().is_some_and(|ty| self.types.examine(ty));
        if self.has_typed_pointers {
            self.types.examine(value.ty());
        }
        if value.as_function().is_some() || value.as_inst().is_some() {
            value.visit_attribute_types(|ty| holds |= self.types.examine(ty));
        }
        holds
    }

    fn inst_changes(&mut self, inst: Inst) -> bool {
        let opcode = inst.opcode();
        let ty = inst.ty();
        let is_affected = self.types.examine(ty);
        let mut changes = match opcode {
            Opcode::Alloca | Opcode::GetElementPtr => {
                inst.inner_type().is_some_and(|ty| self.types.examine(ty)) || is_affected
            }
            Opcode::Load | Opcode::Phi | Opcode::VAArg => is_affected,
            Opcode::Store => self.types.examine(inst.operand(0).ty()),
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => self.call_changes(inst),
            Opcode::ExtractValue => self.types.examine(inst.operand(0).ty()) && !self.comes_fixed(inst),
            Opcode::AtomicCmpXchg => self.types.examine(inst.operand(1).ty()),
            Opcode::InsertValue | Opcode::BitCast if is_affected && !ty.is_bool() => !self.goes_fixed(inst),
            _ => is_affected && !ty.is_bool(),
        };
        for (index, operand) in inst.value().operands().enumerate() {
            let change = match operand.kind() {
                Kind::Expression | Kind::Aggregate => self.constant(operand),
                Kind::Literal | Kind::Undefined if self.types.examine(operand.ty()) => self.constant(operand),
                Kind::Global if self.has_typed_pointers => self.constant(operand),
                // Any other operand needs another form only where its maker or its user changes.
                _ => Change::None,
            };
            changes |= change == Change::Parts
                || (change == Change::Type && !self.takes_fixed(Use { user: inst, operand: index }));
        }
        changes
    }

    fn takes_fixed(&self, Use { user, operand }: Use) -> bool {
        match user.opcode() {
            Opcode::Return => self.kept.contains(&user.function()),
            Opcode::InsertValue | Opcode::BitCast => self.is_fixed(user.value()),
            _ => operand < user.argument_count() && self.calls_kept(user),
        }
    }

    /// Whether all that the instruction builds ends up in fixed signatures.
    fn goes_fixed(&mut self, inst: Inst) -> bool {
        let mut stack = vec![(inst, false)];
        while let Some((inst, users_done)) = stack.pop() {
            if users_done {
                let uses = inst.value().uses();
                self.fixed
                    .insert(inst, inst.value().is_used() && uses.into_iter().all(|it| self.takes_fixed(it)));
            } else if !self.kept.is_empty() && !self.fixed.contains_key(&inst) {
                self.fixed.insert(inst, false);
                stack.push((inst, true));
                let inserts = inst.users().filter(|user| user.opcode() == Opcode::InsertValue);
                stack.extend(inserts.map(|user| (user, false)));
            }
        }
        self.is_fixed(inst.value())
    }

    fn call_changes(&mut self, call: Inst) -> bool {
        let mut holds = self.holds_bool(call.value());
        if call.inner_type().is_some_and(Type::is_variadic) {
            holds = call.arguments().fold(holds, |holds, argument| self.types.examine(argument.ty()) | holds);
        }
        self.has_indirect_calls |= holds && call.callee().is_none() && !call.calls_assembly();
        if holds && !self.calls_kept(call) {
            // A fixed function may have no bool but in a call's attributes.
            match call.callee().filter(|&callee| {
                !self.types.is_affected(callee.signature()) && self.options.signatures.keeps(callee)
            }) {
                Some(callee) => drop(self.kept.insert(callee)),
                None => return true,
            }
        }
        false
    }

    /// Follows a chain of `extractvalue` to where its aggregate is made.
    fn comes_fixed(&mut self, mut extract: Inst) -> bool {
        let mut chain = Vec::new();
        let is_fixed = loop {
            if let Some(&known) = self.fixed.get(&extract) {
                break known;
            }
            chain.push(extract);
            match extract.operand(0).as_inst() {
                Some(inner) if inner.opcode() == Opcode::ExtractValue => extract = inner,
                Some(maker) => {
                    break (maker.is_call() && self.calls_kept(maker))
                        || maker.opcode() == Opcode::AtomicCmpXchg;
                }
                None => break extract.operand(0).owner().is_some_and(|owner| self.kept.contains(&owner)),
            }
        };
        self.fixed.extend(chain.into_iter().map(|link| (link, is_fixed)));
        is_fixed
    }

    fn constant(&mut self, constant: Value) -> Change {
        constant.visit_bottom_up(
            self,
            |this, part| this.constants.contains_key(&part),
            |this, part| {
                let ty = part.ty();
                let is_retyped = this.types.examine(ty)
                    && !ty.is_bool()
                    && !(part.kind() == Kind::Global && this.is_kept(part));
                let steps_through_bools = part.kind() == Kind::Expression
                    && part.inner_type().is_some_and(|ty| this.types.examine(ty));
                let of_part = |part: Value| match this.constants[&part] {
                    // A kept function's address, wherever it is not called, takes the type that all others have.
                    Change::None if part.kind() == Kind::Global && this.types.is_affected(part.ty()) => {
                        Change::Type
                    }
                    change => change,
                };
                let own = if steps_through_bools || (is_retyped && part.kind() == Kind::Global) {
                    Change::Parts
                } else if is_retyped {
                    Change::Type
                } else {
                    Change::None
                };
                let change = part.constant_parts().map(of_part).fold(own, Change::max);
                if is_retyped && part.kind() == Kind::Aggregate {
                    part.constant_parts().for_each(|member| this.widen(member));
                }
                this.constants.insert(part, change);
            },
        );
        self.constants[&constant]
    }

    /// Notes a constant that will have to be widened without an instruction.
    fn widen(&mut self, constant: Value) {
        let is_computed =
            constant.ty().is_bool() && matches!(constant.kind(), Kind::Expression | Kind::Aggregate);
        if is_computed
            && let Ok(carrier) = self.types.carrier(constant.ty())
            && self.session.module().widen_constant(constant, carrier, false).is_none()
        {
            self.stubborn = Some(constant);
        }
    }

    fn refuse_impossible(&self) -> Result {
        let session = self.session;
        let byte = self.types.unit;
        if self.globals.is_empty() && self.functions.is_empty() {
            return Ok(());
        }
        if let Some(constant) = self.stubborn {
            bail!("the constant {} cannot be widened", session.name_of(constant));
        }
        let compounds = self.types.affected().iter().filter(|ty| !ty.is_bool() && !ty.is_function());
        let members = compounds.flat_map(|ty| ty.subtypes());
        let held = self.globals.iter().filter_map(|global| global.inner_type());
        for ty in members.chain(held).filter(|ty| ty.is_bool()) {
            let carrier = self.types.carrier(ty).map_err(Error::general)?;
            if self.has_typed_pointers && !ty.is_vector() && carrier != byte {
                bail!("with typed pointers, the data layout must align i1 and i8 alike");
            }
        }
        let may_be_called = |function: &Function| self.has_indirect_calls && self.kept.contains(function);
        for function in session.module().functions().filter(may_be_called) {
            if self.types.is_affected(function.signature())
                && function.calls().len() < function.value().users().len()
            {
                let name = session.name_of(function);
                bail!("{name} keeps its signature, but its address is taken and indirect calls are promoted");
            }
        }
        Ok(())
    }
}
