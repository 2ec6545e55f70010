//! Computes the two integers of a pointer: the number of its object, and its offset.
//!
//! As one integer of 64 bits, a pointer has the number in its high word. Its low word is the offset plus a start that
//! depends on the number, so that objects differ in that word too, and no pointer into one is null. Any integer stands
//! for a pointer, and comes back unchanged.

use IntPredicate::*;
use rustc_hash::FxHashMap;

use super::objects::{self, Objects};
use crate::analysis::memory::linear::Linear;
use crate::analysis::pointer_uses::{is_chosen, is_derived};
use crate::ir::{Builder, Cfg, Editor, Inst, IntPredicate, Interval, Module, Opcode, Value};
use crate::utils::access_chains::location::evaluate;
use crate::utils::bits;
use crate::utils::formula::Number;
use crate::utils::merges::{self, Parts, Split};

/// Each object starts at its number, shifted left by this.
const START_SHIFT: u32 = 16;
/// The number of every function. A kernel can hold its address, but not call through it.
const FUNCTIONS: u32 = 0x7fff;

pub struct Address {
    pub number: Value,
    offset: Linear,
}

impl Address {
    /// The offset in units of `grain` bytes, which the access promises to be a whole number.
    pub fn offset_in(&self, build: Builder, grain: u64) -> Value {
        match self.offset.divide(grain as i64) {
            (quotient, rest) if rest.as_constant() == Some(0) => evaluate(build, &quotient),
            _ => (Number { build, value: evaluate(build, &self.offset) } >> grain.trailing_zeros()).value,
        }
    }

    /// The high and the low word.
    fn words<'e>(&self, build: Builder<'e>) -> [Number<'e>; 2] {
        let number = Number { build, value: self.number };
        [number, (number << START_SHIFT) + evaluate(build, &self.offset)]
    }
}

/// The address of a constant pointer, as one integer.
pub fn of_constant(module: Module, objects: &Objects, mut pointer: Value) -> Option<u64> {
    let mut offset = 0i64;
    while is_derived(pointer) {
        if pointer.opcode() == Some(Opcode::GetElementPtr) {
            offset =
                offset.wrapping_add(module.offset_of(pointer).filter(|it| it.terms.is_empty())?.constant);
        }
        pointer = pointer.first_operand();
    }
    let number = match objects.all.get_index_of(&pointer) {
        Some(index) => objects::number(index),
        None if pointer.opcode() == Some(Opcode::IntToPtr) => {
            return Some(pointer.first_operand().as_integer()?.wrapping_add_signed(offset));
        }
        None if pointer.as_function().is_some() => FUNCTIONS,
        None => 0,
    };
    Some(u64::from(number) << 32 | u64::from((number << START_SHIFT).wrapping_add(offset as u32)))
}

/// Replaces each constant `ptrtoint`, as of a null pointer that is cast to another address space.
pub fn fold_constants(editor: &Editor, objects: &Objects) {
    for inst in editor.function().insts() {
        for (index, cast) in inst.operands().enumerate() {
            if cast.is_constant()
                && cast.opcode() == Some(Opcode::PtrToInt)
                && let Some(address) = of_constant(editor.module(), objects, cast.first_operand())
            {
                let address = cast.ty().integer(64).constant(address);
                editor.set_operand(inst, index, editor.before(inst).resize(address, cast.ty(), false));
            }
        }
    }
}

pub struct Pointers<'a> {
    objects: &'a Objects,
    /// The number and the offset of each phi and select.
    merged: Split,
    /// The root of each derived pointer, and its offset from that.
    derived: FxHashMap<Value, (Value, Linear)>,
}

impl<'a> Pointers<'a> {
    pub fn new(editor: &Editor, objects: &'a Objects) -> Self {
        let mut pointers = Self { objects, merged: Split::default(), derived: FxHashMap::default() };
        let merges: Vec<Inst> =
            Cfg::new(editor.function()).reachable().filter(|inst| is_chosen(inst.value())).collect();
        let word = editor.module().int_type(32);
        pointers.merged = merges::split(
            editor,
            &merges,
            |_| [(word, c"object"), (word, c"offset")],
            |merged, build, usage| {
                let address = pointers.address_among(merged, build, usage.value());
                Parts::from_slice(&[address.number, evaluate(build, &address.offset)])
            },
        );
        pointers
    }

    pub fn address(&mut self, build: Builder, pointer: Value) -> Address {
        let merged = std::mem::take(&mut self.merged);
        let address = self.address_among(&merged, build, pointer);
        self.merged = merged;
        address
    }

    fn address_among(&mut self, merged: &Split, build: Builder, pointer: Value) -> Address {
        let module = build.module();
        let (root, offset) = self.follow(module, pointer);
        let (number, start) = if let Some(parts) = merged.get(&root) {
            (parts[0], parts[1])
        } else if let Some(index) = self.objects.all.get_index_of(&root) {
            (module.i32(objects::number(index)), module.i32(0))
        } else {
            let value = match root.as_inst() {
                Some(cast) if cast.opcode() == Opcode::IntToPtr => cast.operand(0),
                _ => module.int_type(64).constant(of_constant(module, self.objects, root).unwrap_or(0)),
            };
            let whole = Number { build, value }.resize(64, false);
            let number = (whole >> 32).resize(32, false);
            (number.value, (whole.resize(32, false) - (number << START_SHIFT)).value)
        };
        Address { number, offset: Linear::of(start, Interval::ALL).plus(&offset) }
    }

    fn follow(&mut self, module: Module, mut pointer: Value) -> (Value, Linear) {
        let mut steps = Vec::new();
        while is_derived(pointer) && !self.derived.contains_key(&pointer) {
            steps.push(pointer);
            pointer = pointer.first_operand();
        }
        let (root, mut offset) = self.derived.get(&pointer).cloned().unwrap_or((pointer, Linear::default()));
        for step in steps.into_iter().rev() {
            if let Some(added) =
                module.offset_of(step).filter(|_| step.opcode() == Some(Opcode::GetElementPtr))
            {
                let terms = added
                    .terms
                    .iter()
                    .map(|&(index, scale)| Linear::of_bytes(module, index).times(scale as i64));
                offset = terms.fold(offset.shifted(added.constant), |sum, term| sum.plus(&term));
            }
            self.derived.insert(step, (root, offset.clone()));
        }
        (root, offset)
    }

    /// Builds what replaces each `icmp` and `ptrtoint` of a pointer.
    pub fn lower_comparisons_and_casts(&mut self, editor: &Editor) -> Vec<(Inst, Option<Value>)> {
        let is_wanted = |inst: &Inst| {
            matches!(inst.opcode(), Opcode::ICmp | Opcode::PtrToInt) && inst.operand(0).ty().is_pointer()
        };
        let mut replaced = Vec::new();
        for inst in editor.function().insts_where(is_wanted) {
            let build = editor.before(inst);
            let [high, low] = self.address(build, inst.operand(0)).words(build);
            let result = match inst.predicate() {
                Some(predicate) => {
                    let [other_high, other_low] = self.address(build, inst.operand(1)).words(build);
                    let within = low.is(bits::unsigned(predicate), other_low);
                    if high.value == other_high.value {
                        within
                    } else {
                        high.is(EQ, other_high).select(within, high.is(predicate, other_high))
                    }
                }
                None => match inst.ty().bits().expect("it is an integer") {
                    width @ ..=32 => low.resize(width, false),
                    width => (high.resize(width, false) << 32) | low.resize(width, false),
                },
            };
            replaced.push((inst, Some(result.value)));
        }
        replaced
    }
}
