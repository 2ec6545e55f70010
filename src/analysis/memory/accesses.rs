//! Finds the instructions of a function that are no typed access chains yet.

use rustc_hash::FxHashSet;

use super::addresses::{self, Address, Addresses, Base, Object};
use super::choices::{self, Choices, MAX_OBJECTS};
use super::linear::Linear;
use super::place::{Interior, Next, Place, stored_size};
use super::type_facts::{MAX_DEPTH, MAX_LEAVES, TypeFacts};
use crate::analysis::pointer_uses::{derivation, is_derived, is_derived_or_chosen};
use crate::dialects::intrinsics::{self, Effect};
use crate::dialects::language::Language;
use crate::ir::{Cfg, Inst, Interval, Kind, Opcode, Session, Type, Value};

/// How far before a store to look for the load of the aggregate that it stores.
const COPY_WINDOW: usize = 32;

pub enum Operation {
    Load,
    Store,
    /// An atomic of any kind, whose pointer is this operand.
    Atomic(usize),
    Copy {
        source: Address,
        length: Linear,
        may_overlap: bool,
    },
    /// Sets every byte to the call's second argument, or for a store to zero.
    Fill {
        length: Linear,
    },
    /// An `icmp` with a pointer into the same variable.
    Compare(Address),
    /// A lifetime marker or the like, which only helps the optimizer.
    Hint,
}

pub struct Access {
    pub inst: Inst,
    pub address: Address,
    pub operation: Operation,
}

pub struct Accesses {
    pub language: Language,
    /// In reverse postorder.
    pub untyped: Vec<Access>,
    pub choices: Choices,
    /// The instructions that cannot be given a typed access chain, and why not.
    pub problems: Vec<(Inst, String)>,
    /// Whether a byte offset, a cast or a choice is left that no access uses.
    pub has_leftovers: bool,
}

impl Accesses {
    /// Typed accesses count as well where their object `is_moving`.
    pub fn find(
        session: &Session,
        cfg: &Cfg,
        language: Language,
        is_moving: &dyn Fn(Object) -> bool,
    ) -> Self {
        let mut addresses = Addresses::new(session.module(), language);
        let choices = Choices::new(cfg, &mut addresses);
        let found =
            Self { language, untyped: Vec::new(), choices, problems: Vec::new(), has_leftovers: false };
        let mut finder = AccessFinder { session, addresses, facts: TypeFacts::default(), is_moving, found };
        let copied: FxHashSet<Inst> = cfg.reachable().filter_map(copied_load).collect();
        for inst in cfg.reachable().filter(|inst| !copied.contains(inst)) {
            if let Err(problem) = finder.visit(inst) {
                finder.found.problems.push((inst, problem));
            }
        }
        finder.found
    }

    /// The objects that an address may be in.
    pub fn objects(&self, address: &Address) -> Vec<Object> {
        match address.base {
            Base::Object(object) => vec![object],
            Base::Choice(inst) => self.choices.of[&inst]
                .alternatives
                .iter()
                .map(|way| self.choices.objects[way.object])
                .collect(),
            Base::Undefined | Base::Unknown(_) => Vec::new(),
        }
    }
}

struct AccessFinder<'a> {
    session: &'a Session,
    addresses: Addresses,
    facts: TypeFacts,
    is_moving: &'a dyn Fn(Object) -> bool,
    found: Accesses,
}

type Checked<T = ()> = Result<T, String>;

impl AccessFinder<'_> {
    fn visit(&mut self, inst: Inst) -> Checked {
        let module = self.session.module();
        let bytes = |ty| Linear::from(stored_size(module, ty));
        let length = || Linear::of_bytes(module, inst.operand(2));
        match (inst.opcode(), intrinsics::effect(inst)) {
            (Opcode::Load, _) => self.single(inst, 0, inst.ty(), Operation::Load),
            (Opcode::Store, _) => {
                let value = inst.operand(0);
                if let Some(load) = copied_load(inst) {
                    self.copy(inst, [inst.operand(1), load.operand(0)], bytes(value.ty()), true)
                } else if value.ty().is_aggregate() && value.is_zero() && !inst.is_volatile() {
                    let address = self.bulk(inst, inst.operand(1))?;
                    self.add(inst, address, Operation::Fill { length: bytes(value.ty()) })
                } else {
                    self.single(inst, 1, value.ty(), Operation::Store)?;
                    self.escapes(value)
                }
            }
            (Opcode::AtomicRMW | Opcode::AtomicCmpXchg, _) => {
                self.single(inst, 0, inst.operand(1).ty(), Operation::Atomic(0))
            }
            (_, Some(Effect::Copy)) => {
                let may_overlap = inst.calls("llvm.memmove");
                self.copy(inst, [inst.operand(0), inst.operand(1)], length(), may_overlap)
            }
            (_, Some(Effect::Fill)) => {
                let address = self.bulk(inst, inst.operand(0))?;
                self.add(inst, address, Operation::Fill { length: length() })
            }
            (_, Some(effect @ (Effect::Lifetime | Effect::Nothing))) => self.hint(inst, effect),
            (Opcode::ICmp, _) if inst.operand(0).ty().is_pointer() => self.compare(inst),
            _ if is_derived_or_chosen(inst.value()) => {
                let address = self.addresses.of(inst.value());
                self.found.has_leftovers |=
                    address.pointee.is_none() && !matches!(address.base, Base::Unknown(_));
                Ok(())
            }
            (Opcode::IntToPtr, _) => Err("it makes a pointer of a number".to_owned()),
            _ => inst.operands().try_for_each(|operand| self.escapes(operand)),
        }
    }

    fn add(&mut self, inst: Inst, address: Address, operation: Operation) -> Checked {
        self.found.untyped.push(Access { inst, address, operation });
        Ok(())
    }

    /// A load, a store or an atomic of one value.
    fn single(&mut self, inst: Inst, operand: usize, ty: Type, operation: Operation) -> Checked {
        let pointer = inst.operand(operand);
        let mut address = self.addresses.of(pointer);
        let is_done = match address.base {
            Base::Object(object) if (self.is_moving)(object) => false,
            Base::Object(object @ Object::Resource(call, _)) if object.is_texel() => {
                pointer == call.value() && covers_texel(call, object.ty(), inst, ty)
            }
            Base::Unknown(base) => base.kind() == Kind::Argument && follows_types(pointer),
            _ => address.pointee == Some(ty) && !ty.is_aggregate(),
        };
        if is_done {
            return Ok(());
        }
        self.check_base(&address)?;
        self.narrow_ranges(&mut address, inst);
        let facts = self.facts.of(ty);
        if facts.depth > MAX_DEPTH || facts.leaves > MAX_LEAVES {
            return Err(format!("{ty} has over {MAX_LEAVES} members, or nests over {MAX_DEPTH} deep"));
        }
        for object in self.found.objects(&address) {
            let is_exact_only = inst.is_atomic() || facts.is_opaque || self.facts.of(object.ty()).is_opaque;
            if is_exact_only && !self.is_exact(object, &address, ty) {
                return Err(format!(
                    "it accesses {} as {ty}, where no such member is sure to be",
                    self.name(object)
                ));
            }
        }
        self.add(inst, address, if inst.is_atomic() { Operation::Atomic(operand) } else { operation })
    }

    /// Whether the address is that of a member of type `ty`, whatever its run-time terms are.
    fn is_exact(&self, object: Object, address: &Address, ty: Type) -> bool {
        let module = self.session.module();
        let mut offset = address.offset.clone();
        // Only the steps of a run-time term matter here, so any value can stand for one.
        let any_multiple = |step| Linear::of(object.pointer(), Interval::ALL).times(step);
        if let Base::Choice(choice) = address.base {
            let number = self.found.choices.number(object);
            let way = self.found.choices.of[&choice].alternatives.iter().find(|way| way.object == number);
            offset =
                way.map_or(offset.clone(), |way| offset.shifted(way.phase).plus(&any_multiple(way.step)));
        }
        let in_any_element = match object {
            Object::Resource(_, contents) if contents.is_array() => module
                .member_offset(contents, 1)
                .map(|stride| Place::new(module, contents, offset.plus(&any_multiple(stride as i64)))),
            _ => None,
        };
        let mut starts = [Place::new(module, object.ty(), offset)].into_iter().chain(in_any_element);
        !object.is_texel() && starts.any(|start| self.arrives_at(start, ty, &any_multiple))
    }

    /// Whether every way down from a place ends at a member of type `ty`.
    fn arrives_at(&self, start: Place, ty: Type, any_multiple: &dyn Fn(i64) -> Linear) -> bool {
        let module = self.session.module();
        let mut work = vec![start];
        while let Some(place) = work.pop() {
            match (place.next(module, stored_size(module, ty)), Interior::of(module, place.ty)) {
                (Next::Arrived, _) if place.ty == ty => {}
                (Next::Enter(inner), _) => work.push(inner),
                (Next::Choose(fields), _) => {
                    work.extend(fields.iter().map(|&field| place.enter_field(module, field)))
                }
                (Next::Divide(stride), Interior::Elements { element, .. }) => {
                    let step = super::linear::gcd([place.offset.step(), stride]);
                    work.push(Place::new(module, element, any_multiple(step).shifted(place.offset.constant)));
                }
                _ => return false,
            }
        }
        true
    }

    fn copy(&mut self, inst: Inst, [to, from]: [Value; 2], length: Linear, may_overlap: bool) -> Checked {
        let address = self.bulk(inst, to)?;
        let source = self.bulk(inst, from)?;
        self.add(inst, address, Operation::Copy { source, length, may_overlap })
    }

    /// The address of one side of a copy or a fill.
    fn bulk(&mut self, inst: Inst, pointer: Value) -> Checked<Address> {
        let mut address = self.addresses.of(pointer);
        self.check_base(&address)?;
        self.narrow_ranges(&mut address, inst);
        for object in self.found.objects(&address) {
            let facts = self.facts.of(object.ty());
            if facts.is_opaque {
                let name = self.name(object);
                return Err(format!(
                    "it copies or fills {name}, which holds pointers or handles or has no size"
                ));
            } else if facts.leaves_in_loops > MAX_LEAVES {
                return Err(format!(
                    "it copies or fills {}, which has over {MAX_LEAVES} members",
                    self.name(object)
                ));
            }
        }
        Ok(address)
    }

    fn compare(&mut self, inst: Inst) -> Checked {
        let [left, right] = [0, 1].map(|operand| self.addresses.of(inst.operand(operand)));
        match (&self.found.objects(&left)[..], &self.found.objects(&right)[..]) {
            ([a @ Object::Variable(..)], [b]) if a == b => self.add(inst, left, Operation::Compare(right)),
            (&[a], &[b]) if choices::are_one_buffer(a, b) => self.add(inst, left, Operation::Compare(right)),
            _ => Err("it compares pointers that may not be into one variable".to_owned()),
        }
    }

    /// Lifetime markers of a whole slot may stay. Other hints about pointers have no form in SPIR-V.
    fn hint(&mut self, inst: Inst, effect: Effect) -> Checked {
        let operands = inst.operands().take(inst.operand_count() - 1);
        let Some(pointer) = operands.filter(|operand| operand.ty().is_pointer()).last() else {
            return Ok(());
        };
        if effect == Effect::Lifetime && pointer.opcode() == Some(Opcode::Alloca) {
            return Ok(());
        }
        let address = self.addresses.of(pointer);
        self.add(inst, address, Operation::Hint)
    }

    /// Checks a value that is passed, returned or stored. A pointer must be typed already: nothing says
    /// which of the members that start at its address is meant.
    fn escapes(&mut self, value: Value) -> Checked {
        if !value.ty().is_pointer() || value.as_function().is_some() {
            return Ok(());
        }
        let address = self.addresses.of(value);
        let is_typed = match address.base {
            Base::Object(object) if (self.is_moving)(object) => false,
            Base::Unknown(_) | Base::Undefined => follows_types(value),
            _ => address.pointee.is_some(),
        };
        if is_typed {
            return Ok(());
        }
        Err("it hands on a pointer that cannot be followed further; inline the helper that takes it"
            .to_owned())
    }

    fn check_base(&mut self, address: &Address) -> Checked {
        let module = self.session.module();
        match address.base {
            Base::Unknown(base) => Err(format!(
                "its pointer comes from {}, which is no variable or buffer",
                self.session.name_of(base)
            )),
            Base::Choice(inst) if self.found.choices.of[&inst].is_open => Err(format!(
                "{} chooses among over {MAX_OBJECTS} pointers, or one that is into no variable or buffer",
                self.session.name_of(inst)
            )),
            _ => self.found.objects(address).into_iter().try_for_each(|object| {
                let is_sized = module.size_of(object.ty()).is_some() && module.is_little_endian();
                if is_sized && self.facts.of(object.ty()).depth <= MAX_DEPTH {
                    return Ok(());
                }
                Err(format!(
                    "{} has no size, is big-endian, or nests over {MAX_DEPTH} deep",
                    self.name(object)
                ))
            }),
        }
    }

    /// Asks LLVM for the range of each index that could reach from one member into the next.
    fn narrow_ranges(&self, address: &mut Address, at: Inst) {
        let stride = match address.base {
            Base::Object(object) => match Interior::of(self.session.module(), object.ty()) {
                Interior::Elements { stride, .. } => Some(stride),
                _ => None,
            },
            _ => None,
        };
        for term in &mut address.offset.terms {
            if term.range == Interval::ALL && stride.is_none_or(|stride| term.scale % stride != 0) {
                let range = self.session.range_at(term.value, at);
                term.range = Interval { least: range.least >> term.shift, most: range.most >> term.shift };
            }
        }
    }

    fn name(&self, object: Object) -> String {
        self.session.name_of(object.pointer())
    }
}

/// The load of an aggregate that this store only copies, if nothing is written between the two.
fn copied_load(store: Inst) -> Option<Inst> {
    let is_plain_store = store.opcode() == Opcode::Store && !store.is_volatile();
    let load = store.operands().next().filter(|_| is_plain_store)?.as_inst_of(Opcode::Load)?;
    let is_plain = load.ty().is_aggregate() && !load.is_volatile();
    let mut before = std::iter::successors(store.previous(), |inst| inst.previous()).take(COPY_WINDOW);
    (is_plain
        && load.value().uses().len() == 1
        && before.find(|&inst| inst == load || inst.may_write()) == Some(load))
    .then_some(load)
}

/// Whether the back end can make one image operation of the access. It reads any number of channels,
/// but a write sets them all.
fn covers_texel(call: Inst, texel: Type, access: Inst, ty: Type) -> bool {
    // A `float3` is promised 16 bytes, and has no format.
    let may_be_three =
        ty.lanes() == 3 && crate::dialects::vulkan::channel_count(call.operand(0).ty()).is_none();
    let is_whole = ty == texel || may_be_three || addresses::known_channels(call).is_none();
    ty.scalar() == texel.scalar() && (access.opcode() == Opcode::Load || is_whole)
}

/// Whether only GEPs with types lead to a pointer whose object is unknown.
fn follows_types(pointer: Value) -> bool {
    derivation(pointer).filter(|&step| is_derived(step)).all(|step| {
        step.opcode() == Some(Opcode::GetElementPtr) && step.operands().nth(1).is_some_and(Value::is_zero)
    })
}
