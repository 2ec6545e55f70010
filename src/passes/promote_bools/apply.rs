//! Changes the types, and gives each use the form that it wants.

use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::Constants;
use super::convert::Converter;
use super::inventory::Inventory;
use super::layout::Fix;
use super::plan::{Form, FunctionPlan, Made, Want};
use super::types::Types;
use crate::dialects::convergence::{in_place_of, start_of};
use crate::ir::{Block, Editor, Inst, Kind, Opcode, Retyper, Session, Type, Use, Value, reachable};

pub fn apply(session: &Session, inventory: &Inventory, plans: &[FunctionPlan], fixes: &[Fix]) {
    let retyper = session.retype();
    let types = &inventory.types;
    name_structs(&retyper, inventory);
    for &global in inventory.globals.iter().filter(|&&global| !inventory.is_kept(global)) {
        let old = global.inner_type().expect("a global has a type");
        if let Some(function) = global.as_function() {
            retype_attributes(&retyper, types, global, old, function.arguments().map(Value::ty).collect());
            function.arguments().for_each(|argument| retyper.set_type(argument, types.passed(argument.ty())));
        }
        retyper.set_inner_type(global, types.stored(old));
        retyper.set_type(global, types.stored(global.ty()));
    }
    let mut constants = Constants::new(inventory, &retyper);
    for &global in
        inventory.globals.iter().filter(|it| !inventory.is_kept(**it) || it.as_function().is_some())
    {
        for (index, old) in global.operands().enumerate().collect::<Vec<_>>() {
            let new = if global.is_variable() { constants.stored(old) } else { constants.get(old) };
            retyper.set_operand(global, index, new);
        }
    }
    for plan in plans {
        let editor = session.edit(plan.function);
        let made = plan.made.iter().map(|made| (made.value, made)).collect();
        let converted = FxHashMap::default();
        let body = Body { editor: &editor, retyper: &retyper, inventory, made, converted, spare: Vec::new() };
        body.apply(plan, &mut constants);
    }
    constants.finish();
    for fix in fixes {
        fix.apply(session);
    }
}

/// A new struct takes the name of the old one, unless a fixed signature or a target type still needs that.
fn name_structs(retyper: &Retyper, inventory: &Inventory) {
    let mut fixed = inventory.types.parameters.clone();
    for function in &inventory.kept {
        fixed.push(function.signature());
        function.value().visit_attribute_types(|ty| fixed.push(ty));
    }
    let parts = |ty: Type| [ty.subtypes(), ty.type_parameters()].concat();
    let still_used: FxHashSet<Type> = reachable(fixed, parts).collect();
    for &old in
        inventory.types.affected().iter().filter(|ty| ty.is_identified_struct() && !ty.name().is_empty())
    {
        let mut name = old.name();
        if still_used.contains(&old) {
            name += ".promoted";
        } else {
            retyper.rename_struct(old, &format!("{name}.unpromoted"));
        }
        retyper.rename_struct(inventory.types.stored(old), &name);
    }
}

/// Fits the attributes of a function or a call, given the old types of its signature and arguments.
fn retype_attributes(retyper: &Retyper, types: &Types, owner: Value, signature: Type, arguments: Vec<Type>) {
    retyper.map_attribute_types(owner, |ty| types.stored(ty));
    let result = (None, signature.subtypes()[0]);
    let positions = arguments.into_iter().enumerate().map(|(index, ty)| (Some(index), ty)).chain([result]);
    for (position, _) in positions.filter(|(_, ty)| ty.is_bool()) {
        let is_signed = owner.passing(position).sign_extended;
        retyper.widen_range(owner, position, types.unit.integer_width(), is_signed);
        if let Some(argument) = position.filter(|_| is_signed != owner.passing(None).sign_extended) {
            retyper.drop_attribute(owner, argument, "returned");
        }
    }
}

struct Body<'a> {
    editor: &'a Editor<'a>,
    retyper: &'a Retyper<'a>,
    inventory: &'a Inventory<'a>,
    made: FxHashMap<Value, &'a Made>,
    converted: FxHashMap<(Value, Form), Value>,
    /// Casts whose users may all have been served another way.
    spare: Vec<Inst>,
}

impl Body<'_> {
    fn apply(mut self, plan: &FunctionPlan, constants: &mut Constants) {
        let retyper = self.retyper;
        let types = &self.inventory.types;
        let of_calls = plan.wants.iter().filter(|want| want.usage.user.is_call());
        let old_types: FxHashMap<Use, Type> = of_calls.map(|want| (want.usage, want.old)).collect();
        let mut lane_addresses = Vec::new();
        for &(inst, old) in &plan.inner {
            if inst.is_call() {
                let old_type = |(operand, value): (usize, Value)| {
                    old_types.get(&Use { user: inst, operand }).copied().unwrap_or(value.ty())
                };
                let arguments = inst.arguments().enumerate().map(old_type).collect();
                retype_attributes(retyper, types, inst.value(), old, arguments);
            } else if inst.opcode() == Opcode::GetElementPtr
                && self.inventory.picks_packed_lane(old, &inst.operands().skip(1).collect::<Vec<_>>())
            {
                lane_addresses.push((inst, old));
                continue;
            }
            retyper.set_inner_type(inst.value(), types.stored(old));
        }
        for made in &plan.made {
            retyper.set_type(made.value, made.form.ty);
            if made.old.is_bool() && made.value.opcode() == Some(Opcode::Load) {
                let ty = made.form.ty;
                let bits = ty.scalar().integer_width().filter(|_| Converter::has_lanes(ty, made.old));
                retyper.widen_range(made.value, None, bits, false);
            }
        }

        let mut redundant: Vec<Inst> = Vec::new();
        for want in &plan.wants {
            let Use { user, operand } = want.usage;
            let value = want.usage.value();
            let new = if let Some(direct) = self.extends_directly(want) {
                direct
            } else if value.kind() == Kind::Other || self.keeps_constant(want) {
                continue;
            } else if value.is_constant() {
                self.converter(want.usage).convert(constants.get(value), want.old, false, want.form)
            } else {
                self.in_form(value, want)
            };
            retyper.set_operand(user.value(), operand, new);
            if matches!(user.opcode(), Opcode::ZExt | Opcode::BitCast)
                && new.ty() == user.ty()
                && new != user.value()
            {
                redundant.push(user);
            }
        }
        self.unify_phi_entries(plan);
        lane_addresses.into_iter().for_each(|(gep, old)| self.split_lane_address(gep, old));
        for cast in redundant.into_iter().filter(|cast| cast.operand(0) != cast.value()) {
            self.editor.replace(cast, cast.operand(0));
        }
        let mut seen = FxHashSet::default();
        self.spare
            .iter()
            .filter(|&&cast| seen.insert(cast) && !cast.value().is_used())
            .for_each(|&cast| self.editor.remove(cast));
    }

    /// Whether a fixed signature takes a constant in the type that it has.
    fn keeps_constant(&self, want: &Want) -> bool {
        want.form.ty == want.old
            && self.inventory.types.stored(want.old) != want.old
            && !want.old.is_bool()
            && self.inventory.can_stay(want.usage.value())
    }

    /// Whether the other bits of its promoted bools may be anything.
    fn is_dirty(made: &Made) -> bool {
        !made.form.is_signed
            && made
                .value
                .as_inst()
                .is_some_and(|inst| inst.calls_assembly() || inst.opcode() == Opcode::Freeze)
    }

    /// The promoted operand of a `zext` or `bitcast` that can take it as it is.
    fn extends_directly(&self, want: &Want) -> Option<Value> {
        let user = want.usage.user;
        let value = want.usage.value();
        if user.opcode() == Opcode::BitCast && want.old.is_pointer() && !value.is_constant() {
            return Some(value);
        }
        let made = self
            .made
            .get(&value)
            .filter(|made| made.old.is_bool() && !made.form.is_signed && !Self::is_dirty(made))?;
        let width = |ty: Type| ty.scalar().integer_width();
        let fits = match user.opcode() {
            // A wider member has padding above its byte.
            Opcode::ZExt => {
                Converter::has_lanes(made.form.ty, made.old)
                    && width(made.form.ty) == Some(8)
                    && width(user.ty()) >= Some(8)
            }
            Opcode::BitCast => user.ty() == made.form.ty,
            _ => false,
        };
        fits.then_some(made.value)
    }

    fn in_form(&mut self, value: Value, want: &Want) -> Value {
        let made = self.made.get(&value).copied();
        let is_signed = made.is_some_and(|made| made.form.is_signed);
        let is_dirty = made.is_some_and(Self::is_dirty);
        if (value.ty(), is_signed, is_dirty) == (want.form.ty, want.form.is_signed, false) {
            return value;
        }
        if let Some(&known) = self.converted.get(&(value, want.form)) {
            return known;
        }
        let after = self.place_after(value);
        let source = self.truncated_from(value, want.form);
        let located = value.as_inst().filter(|inst| inst.has_location());
        let converter = match after {
            Some(before) => Converter { at: self.editor.before(before).like(located.unwrap_or(before)) },
            None => self.converter(want.usage),
        };
        let new = if let Some(source) = source {
            converter.low_bit(source)
        } else {
            let clean = if is_dirty && want.form.ty != want.old {
                converter.clean(value, want.old, &self.inventory.types)
            } else {
                value
            };
            converter.convert(clean, want.old, is_signed, want.form)
        };
        if after.is_some() {
            self.converted.insert((value, want.form), new);
        }
        new
    }

    /// The byte that a bool was cut from, if a byte is wanted again. A mask then does for two casts.
    fn truncated_from(&mut self, value: Value, wanted: Form) -> Option<Value> {
        let cast = value.as_inst_of(Opcode::Trunc).filter(|inst| inst.ty().is_bool())?;
        let fits = Form::plain(cast.operand(0).ty()) == wanted && !self.made.contains_key(&cast.operand(0));
        if fits {
            self.spare.push(cast);
        }
        fits.then(|| cast.operand(0))
    }

    /// `None` where no one place follows the definition, as after an `invoke`.
    fn place_after(&self, value: Value) -> Option<Inst> {
        let Some(inst) = value.as_inst() else { return Some(start_of(self.editor.function().entry())) };
        let place = if inst.is_phi() { in_place_of(self.editor, inst) } else { inst.next()? };
        match place.opcode() {
            Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad => place.next(),
            Opcode::CatchSwitch => None,
            _ => Some(place),
        }
    }

    /// One that inserts right before the use.
    fn converter(&self, usage: Use) -> Converter<'_> {
        let mut before = if usage.user.is_phi() { usage.block().terminator() } else { usage.user };
        if before.value() == usage.value() {
            before = self.split_edge(before, usage.user.block());
        }
        Converter { at: self.editor.before(before) }
    }

    /// Returns the new block's branch. Unlike LLVM's own splitting, it keeps each phi's entries in order.
    fn split_edge(&self, terminator: Inst, to: Block) -> Inst {
        let editor = self.editor;
        let from = terminator.block();
        let between = editor.append_block("result");
        editor.move_block_after(between, from);
        for (index, _) in terminator.successors().enumerate().filter(|&(_, target)| target == to).take(1) {
            editor.set_successor(terminator, index, between);
        }
        for phi in to.phis() {
            let first =
                phi.incoming().position(|entry| entry.1 == from).expect("a phi lists each predecessor");
            editor.set_incoming_block(phi, first, between);
        }
        editor.at_end(between).like(terminator).branch(to)
    }

    /// Entries for one predecessor must be one value, but each may have been converted on its own.
    fn unify_phi_entries(&self, plan: &FunctionPlan) {
        let by_user = plan.wants.chunk_by(|a, b| a.usage.user == b.usage.user);
        for wants in by_user.filter(|wants| wants[0].usage.user.is_phi()) {
            let mut by_block = FxHashMap::default();
            for Want { usage, .. } in wants {
                let first = *by_block.entry(usage.block()).or_insert(usage.value());
                self.retyper.set_operand(usage.user.value(), usage.operand, first);
            }
        }
    }

    /// Takes the last step of a GEP on its own: the packed vector has no lane to step to.
    fn split_lane_address(&self, gep: Inst, old: Type) {
        let at = self.editor.before(gep);
        let types = &self.inventory.types;
        let operands = gep.operands().collect::<Vec<_>>();
        let (lane, path) = operands[1..].split_last().expect("it has indices");
        let vector = at.gep(types.stored(old), operands[0], path);
        let base = if vector.ty().is_vector() == gep.ty().is_vector() {
            at.cast(Opcode::BitCast, vector, gep.ty())
        } else {
            vector
        };
        let new = at.gep(types.stored(self.editor.module().int_type(1)), base, &[*lane]);
        if let Some(new) = new.as_inst() {
            self.editor.take_name(new, gep);
            self.editor.copy_metadata(new, gep);
        }
        self.editor.replace(gep, new);
    }
}
