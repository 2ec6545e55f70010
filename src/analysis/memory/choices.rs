//! Which objects each phi or select of pointers can point into, and at which offsets.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::addresses::{Address, Addresses, Base, Object};
use super::linear::{Linear, gcd};
use crate::analysis::pointer_uses::is_chosen;
use crate::dialects::handles::{self, Creation};
use crate::ir::{Cfg, Inst, Interval, Kind, Value};

/// Each access through a choice is copied once for each object.
pub const MAX_OBJECTS: usize = 256;
/// A range that has grown this often belongs to a pointer that walks, and is given up.
const MAX_GROWTH: u8 = 3;

/// One object that a choice can give. The offset into it is `phase` plus a multiple of `step`.
#[derive(Clone, Copy, PartialEq)]
pub struct Alternative {
    /// An index into [`Choices::objects`].
    pub object: usize,
    pub phase: i64,
    pub step: i64,
    pub range: Interval,
}

#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    /// In rising order of their objects.
    pub alternatives: Vec<Alternative>,
    /// Whether it may also be a pointer that is no object's, or has too many objects.
    pub is_open: bool,
}

#[derive(Default)]
pub struct Choices {
    /// The phis and selects, in reverse postorder, with the address of each operand. Dead edges have none.
    pub insts: Vec<(Inst, Vec<Option<Address>>)>,
    pub of: FxHashMap<Inst, Choice>,
    /// An object for each variable, and one for all the elements of a resource or of an array of resources.
    pub objects: Vec<Object>,
    by_identity: FxHashMap<Vec<Option<Value>>, usize>,
    by_pointer: FxHashMap<Value, usize>,
}

impl Choices {
    pub fn new(cfg: &Cfg, addresses: &mut Addresses) -> Self {
        let mut choices = Self::default();
        let mut users: FxHashMap<Inst, Vec<usize>> = FxHashMap::default();
        for inst in cfg.reachable().filter(|inst| is_chosen(inst.value())) {
            let is_live =
                |index| if inst.is_phi() { cfg.id(inst.incoming_block(index)).is_some() } else { index > 0 };
            let inputs: Vec<Option<Address>> = (0..inst.operand_count())
                .map(|index| is_live(index).then(|| addresses.of(inst.operand(index))))
                .collect();
            for input in inputs.iter().flatten() {
                if let Base::Choice(used) = input.base {
                    users.entry(used).or_default().push(choices.insts.len());
                }
            }
            choices.of.insert(inst, Choice::default());
            choices.insts.push((inst, inputs));
        }

        let mut work: VecDeque<usize> = (0..choices.insts.len()).collect();
        let mut queued = vec![true; work.len()];
        let mut growth = vec![0u8; work.len()];
        while let Some(index) = work.pop_front() {
            queued[index] = false;
            let (inst, inputs) = choices.insts[index].clone();
            let mut joined = choices.of[&inst].clone();
            inputs.iter().flatten().for_each(|input| choices.join(&mut joined, input));
            if joined == choices.of[&inst] {
                continue;
            }
            growth[index] = growth[index].saturating_add(1);
            if growth[index] > MAX_GROWTH {
                joined.alternatives.iter_mut().for_each(|alternative| alternative.range = Interval::ALL);
            }
            choices.of.insert(inst, joined);
            let dependents = users.get(&inst).into_iter().flatten();
            work.extend(dependents.filter(|&&user| !std::mem::replace(&mut queued[user], true)));
        }
        choices
    }

    /// The number of an object that some choice has as an alternative.
    pub fn number(&self, object: Object) -> usize {
        self.by_pointer[&object.pointer()]
    }

    fn join(&mut self, into: &mut Choice, input: &Address) {
        let Choice { alternatives, is_open } = match input.base {
            Base::Object(object) => self.only(object),
            Base::Choice(inst) => self.of[&inst].clone(),
            Base::Undefined => Choice::default(),
            Base::Unknown(_) => Choice { alternatives: Vec::new(), is_open: true },
        };
        for new in alternatives.into_iter().map(|alternative| alternative.moved_by(&input.offset)) {
            match into.alternatives.binary_search_by_key(&new.object, |old| old.object) {
                Ok(index) => into.alternatives[index].widen(new),
                Err(index) => into.alternatives.insert(index, new),
            }
        }
        if into.is_open || is_open || into.alternatives.len() > MAX_OBJECTS {
            *into = Choice { alternatives: Vec::new(), is_open: true };
        }
    }

    fn only(&mut self, object: Object) -> Choice {
        let number = identity(object).map(|identity| {
            *self.by_identity.entry(identity).or_insert_with(|| {
                self.objects.push(object);
                self.objects.len() - 1
            })
        });
        self.by_pointer.extend(number.map(|number| (object.pointer(), number)));
        let at_start = |object| Alternative { object, phase: 0, step: 0, range: Interval::below(1) };
        Choice { alternatives: number.map(at_start).into_iter().collect(), is_open: number.is_none() }
    }
}

impl Alternative {
    fn moved_by(self, offset: &Linear) -> Self {
        let by = offset.range();
        Self {
            phase: self.phase.wrapping_add(offset.constant),
            step: gcd([self.step, offset.step()]),
            range: Interval {
                least: self.range.least.saturating_add(by.least),
                most: self.range.most.saturating_add(by.most),
            },
            ..self
        }
    }

    fn widen(&mut self, other: Self) {
        self.step = gcd([self.step, other.step, self.phase.wrapping_sub(other.phase)]);
        self.range.least = self.range.least.min(other.range.least);
        self.range.most = self.range.most.max(other.range.most);
    }
}

/// The call that makes a `getpointer`'s handle, and which of its arguments indexes an array of resources.
pub fn binding(call: Inst) -> Option<(Inst, usize)> {
    let creation = call.operand(0).as_inst()?;
    let Creation::Indexed { index, .. } = handles::creation(creation)? else { return None };
    let is_fixed = creation
        .arguments()
        .enumerate()
        .all(|(position, argument)| position == index || argument.is_constant());
    is_fixed.then_some((creation, index))
}

/// Whether both are elements of one structured buffer.
pub fn are_one_buffer(a: Object, b: Object) -> bool {
    let Object::Resource(call, contents) = a else { return false };
    let is_fixed = binding(call).is_none_or(|(creation, index)| creation.operand(index).is_constant());
    contents.is_array()
        && !a.is_texel()
        && is_fixed
        && identity(a).is_some_and(|own| Some(own) == identity(b))
}

/// What two objects must share to be one, apart from run-time indices. `None` if the object cannot be
/// named again further on, because its handle can neither be made again nor is sure to dominate.
fn identity(object: Object) -> Option<Vec<Option<Value>>> {
    let Object::Resource(call, contents) = object else {
        let is_everywhere = object.pointer().as_inst().is_none_or(is_in_entry);
        return is_everywhere.then(|| vec![Some(object.pointer())]);
    };
    let handle = call.operand(0);
    let mut identity = vec![Some(call.called()), contents.is_struct().then(|| call.operand(1))];
    if let Some((creation, _)) = binding(call) {
        identity.extend(creation.operands().map(|operand| operand.is_constant().then_some(operand)));
    } else if handle.kind() == Kind::Argument || handle.as_inst().is_some_and(is_in_entry) {
        identity.push(Some(handle));
    } else {
        return None;
    }
    Some(identity)
}

fn is_in_entry(inst: Inst) -> bool {
    inst.block() == inst.function().entry()
}
