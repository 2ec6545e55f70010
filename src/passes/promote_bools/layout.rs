//! For `vectors=widen`: follows each pointer into an object whose layout changes, with its offset before
//! and after, and refuses any access that would no longer reach what it did.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::inventory::Inventory;
use crate::analysis::calls::followed_callee;
use crate::analysis::slots;
use crate::dialects::intrinsics::{self, Effect};
use crate::ir::{Error, Function, Inst, Kind, Module, Opcode, Result, Session, Type, Value};

/// A pointer that moves in a loop is followed to this many offsets.
const MAX_PLACES: usize = 16;

pub enum Fix {
    Alignment(Inst, u64),
    /// The size in a lifetime marker.
    Size(Inst, u64),
    /// A parameter may no longer say which bytes it `initializes`.
    Parameter(Function, usize),
}

impl Fix {
    pub fn apply(&self, session: &Session) {
        let edit = |inst: Inst| session.edit_at(inst);
        match *self {
            Self::Alignment(inst, most) => edit(inst).set_alignment(inst, most.min(inst.alignment())),
            Self::Size(inst, size) => edit(inst).set_operand(inst, 0, inst.operand(0).ty().constant(size)),
            Self::Parameter(function, index) => {
                session.retype().drop_attribute(function.value(), index, "initializes")
            }
        }
    }
}

/// An offset into an array of `object`, in both layouts.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Pointee {
    object: Type,
    old: i64,
    new: i64,
    /// All bits in which the strides of run-time indices differ.
    drift: u64,
}

struct Check<'a> {
    session: &'a Session,
    module: Module,
    inventory: &'a Inventory<'a>,
    /// The types that hold a vector of several bools, and not just a pointer to one.
    widened: FxHashSet<Type>,
    places: FxHashMap<Value, SmallVec<[Pointee; 1]>>,
    fixes: Vec<Fix>,
}

pub fn check(session: &Session, inventory: &Inventory) -> Result<Vec<Fix>> {
    let module = session.module();
    let mut widened = FxHashSet::default();
    for &ty in inventory.types.affected() {
        if (ty.is_bool() && ty.member_count() > 1)
            || ty.members().iter().any(|member| widened.contains(member))
        {
            widened.insert(ty);
        }
    }
    if widened.is_empty() {
        return Ok(Vec::new());
    }
    let mut check =
        Check { session, module, inventory, widened, places: FxHashMap::default(), fixes: Vec::new() };
    let slots = module.insts_of(Opcode::Alloca).into_iter().map(Inst::value);
    for object in module.globals().filter(|global| global.is_variable()).chain(slots) {
        check.follow(object, object.inner_type().expect("an object has a type"), 0)?;
    }
    // Any other pointer is taken to lead to what it is first seen used as.
    for inst in module.insts() {
        let Some((pointer, ty)) = inst.addressed() else { continue };
        let pointer = pointer.casts().take_while(|value| value.ty().is_pointer()).last().unwrap_or(pointer);
        if check.widened.contains(&ty) && !check.places.contains_key(&pointer) && !pointer.is_constant() {
            // What lies beside it, at other offsets from the same base, must not be overwritten.
            let offset = (pointer.opcode() == Some(Opcode::GetElementPtr))
                .then(|| module.offset_of(pointer))
                .flatten()
                .filter(|offset| offset.terms.is_empty());
            match offset.filter(|_| pointer.inner_type().is_some_and(|ty| !check.widened.contains(&ty))) {
                Some(offset) => check.follow(pointer.first_operand(), ty, offset.constant.wrapping_neg())?,
                None => check.follow(pointer, ty, 0)?,
            }
        }
    }
    Ok(check.fixes)
}

impl Check<'_> {
    fn follow(&mut self, start: Value, object: Type, offset: i64) -> Result {
        let mut work = vec![(start, Pointee { object, old: offset, new: offset, drift: 0 })];
        while let Some((pointer, place)) = work.pop() {
            let known = self.places.entry(pointer).or_default();
            if known.len() == MAX_PLACES || known.contains(&place) {
                continue;
            }
            known.push(place);
            if let Some(function) =
                pointer.owner().filter(|_| pointer.kind() == Kind::Argument && self.widened.contains(&object))
            {
                let index = function.arguments().position(|argument| argument == pointer);
                self.fixes.extend(index.map(|index| Fix::Parameter(function, index)));
            }
            for user in pointer.users() {
                match user.opcode() {
                    Some(Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Phi | Opcode::Select) => {
                        work.push((user, place))
                    }
                    Some(Opcode::GetElementPtr) => {
                        work.extend(self.step(user, place)?.map(|place| (user, place)))
                    }
                    Some(Opcode::PtrToInt)
                        if user.users().iter().any(|user| user.opcode() == Some(Opcode::Add))
                            && self.widened.contains(&object) =>
                    {
                        return Err(self.fault(user, "arithmetic on this address"));
                    }
                    None if user.kind() == Kind::Global && !user.is_variable() => work.push((user, place)),
                    None | Some(Opcode::Store | Opcode::Call | Opcode::Invoke | Opcode::Return)
                        if !self.keeps_its_target(place) =>
                    {
                        return Err(self.fault(user, "the offset of this address"));
                    }
                    _ => {}
                }
            }
            for usage in pointer.uses() {
                self.access(usage.user, usage.operand, place)?;
                let parameter =
                    followed_callee(usage.user).and_then(|callee| callee.arguments().nth(usage.operand));
                work.extend(parameter.map(|parameter| (parameter, place)));
                if let slots::AddressUse::Spill(loads) = slots::AddressUse::of(usage) {
                    work.extend(loads.into_iter().map(|load| (load.value(), place)));
                }
            }
        }
        Ok(())
    }

    fn fault(&self, value: Value, what: &str) -> Error {
        let message = format!("vectors=widen moves or resizes a vector of bools, so {what} would be wrong");
        match value.as_inst() {
            Some(inst) => Error::at(inst, message),
            None => Error::general(format!("{message}: {}", self.session.name_of(value))),
        }
    }

    fn step(&self, gep: Value, place: Pointee) -> Result<Option<Pointee>> {
        let ty = gep.inner_type().expect("a GEP has a type");
        let [Some(old), Some(new)] = [ty, self.inventory.types.stored(ty)]
            .map(|ty| self.module.offset_through(ty, gep.operands().skip(1)))
        else {
            return Ok(None);
        };
        let is_concerned = self.widened.contains(&ty) || self.widened.contains(&place.object);
        // A run-time index is right if it steps through a type that is really there.
        if is_concerned && !old.terms.is_empty() && !self.holds(place, ty) {
            return Err(self.fault(gep, "this run-time offset"));
        }
        // A lane has no address in the old layout, so there the vector's own stands for it.
        if self.inventory.steps_into_bools(ty, &gep.operands().skip(1).collect::<Vec<_>>()) {
            return Ok(None);
        }
        let drift =
            old.terms.iter().zip(&new.terms).fold(place.drift, |drift, (old, new)| drift | (old.1 ^ new.1));
        Ok(Some(Pointee {
            old: place.old.wrapping_add(old.constant),
            new: place.new.wrapping_add(new.constant),
            drift,
            ..place
        }))
    }

    fn access(&mut self, inst: Inst, operand: usize, place: Pointee) -> Result {
        let is_widened = self.widened.contains(&place.object);
        let ty = match (inst.opcode(), operand, intrinsics::effect(inst)) {
            (Opcode::Load, ..) => inst.ty(),
            (Opcode::Store, 1, _) => inst.operand(0).ty(),
            (Opcode::AtomicRMW | Opcode::AtomicCmpXchg, 0, _) => inst.operand(1).ty(),
            (_, _, Some(Effect::Copy | Effect::Fill)) if is_widened => {
                let is_right = inst.integer_argument(2).is_some_and(|length| self.keeps_bytes(place, length));
                return is_right
                    .then_some(())
                    .ok_or_else(|| self.fault(inst.value(), "the size or offset of this copy or fill"));
            }
            (_, 1, Some(Effect::Lifetime)) if is_widened && inst.operand(0).as_signed() != Some(-1) => {
                let sizes = self.sizes(place.object).zip(inst.integer_argument(0));
                self.fixes
                    .extend(sizes.map(|((old, new), marked)| Fix::Size(inst, marked.div_ceil(old) * new)));
                return Ok(());
            }
            _ if is_widened
                && inst.is_call()
                && self.inventory.calls_kept(inst)
                && self.has_packed_vectors(inst) =>
            {
                return Err(
                    self.fault(inst.value(), "what this call, whose signature is kept, reads or writes")
                );
            }
            _ if operand < inst.argument_count() => match inst.value().passing(Some(operand)).by_value() {
                Some(ty) => ty,
                None => return Ok(()),
            },
            _ => return Ok(()),
        };
        let is_right = if self.widened.contains(&ty) {
            self.holds(place, ty)
        } else {
            !is_widened
                || self.holds(place, ty)
                || self.module.size_of(ty).is_some_and(|size| self.keeps_plain_bytes(place, size.stored))
        };
        let moved = place.new.wrapping_sub(place.old) as u64 | place.drift;
        if moved != 0 && matches!(inst.opcode(), Opcode::Load | Opcode::Store) {
            self.fixes.push(Fix::Alignment(inst, 1 << moved.trailing_zeros().min(30)));
        }
        is_right.then_some(()).ok_or_else(|| self.fault(inst.value(), "the size or offset of this access"))
    }

    fn has_packed_vectors(&self, call: Inst) -> bool {
        let mut types = vec![call.ty()];
        types.extend(call.arguments().take(1).map(Value::ty));
        call.value().visit_attribute_types(|ty| types.push(ty));
        types.iter().any(|ty| self.widened.contains(ty))
    }

    /// Whether a pointer that is handed on still points at what it did.
    fn keeps_its_target(&self, place: Pointee) -> bool {
        !self.widened.contains(&place.object)
            || self
                .path(place.object, place.old)
                .any(|found| (found.old, found.new) == (place.old, place.new))
            || self.keeps_plain_bytes(place, 1)
    }

    fn sizes(&self, ty: Type) -> Option<(u64, u64)> {
        let size = |ty| self.module.size_of(ty).map(|size| size.allocated).filter(|&size| size > 0);
        size(ty).zip(size(self.inventory.types.stored(ty)))
    }

    /// The types that hold the byte at an old offset, from the outside in, each with where it starts in both layouts.
    fn path(&self, object: Type, offset: i64) -> impl Iterator<Item = Pointee> {
        let first = self.sizes(object).map(|(old, new)| {
            let index = offset.div_euclid(old as i64);
            Pointee { object, old: index * old as i64, new: index.wrapping_mul(new as i64), drift: 0 }
        });
        std::iter::successors(first, move |&Pointee { object, old, new, drift }| {
            let index = self.module.member_at(object, (offset - old) as u64)?;
            let [before, after] =
                [object, self.inventory.types.stored(object)].map(|ty| self.module.member_offset(ty, index));
            Some(Pointee {
                object: object.member(index)?,
                old: old + before? as i64,
                new: new.wrapping_add(after? as i64),
                drift,
            })
        })
    }

    /// Whether a `ty`, or an array of what is there, starts at this place in both layouts.
    fn holds(&self, place: Pointee, ty: Type) -> bool {
        let elements = || {
            std::iter::successors(Some(ty), |ty| {
                ty.member(0).filter(|_| ty.is_array() || ty.member_count() == 1)
            })
        };
        self.path(place.object, place.old).any(|found| {
            (found.old, found.new) == (place.old, place.new) && elements().any(|ty| ty == found.object)
        })
    }

    /// How far the byte at an old offset moves. `None` in a vector of bools.
    fn shift(&self, object: Type, offset: i64) -> Option<i64> {
        let innermost = self.path(object, offset).last()?;
        (!self.widened.contains(&innermost.object)).then(|| innermost.new.wrapping_sub(innermost.old))
    }

    fn keeps_plain_bytes(&self, place: Pointee, length: u64) -> bool {
        let expected = Some(place.new.wrapping_sub(place.old));
        // A longer access is no scalar, and is judged by its first bytes and its last.
        (0..length.min(64))
            .chain(length.checked_sub(1))
            .all(|byte| self.shift(place.object, place.old.wrapping_add(byte as i64)) == expected)
    }

    /// A copy may also cover whole members, if padding absorbs what they grow by.
    fn keeps_bytes(&self, place: Pointee, length: u64) -> bool {
        let is_whole = |found: Pointee| {
            (found.old, found.new) == (place.old, place.new)
                && self.sizes(found.object).is_some_and(|(old, new)| old == new && old == length)
        };
        self.path(place.object, place.old).any(is_whole) || self.keeps_plain_bytes(place, length)
    }
}
