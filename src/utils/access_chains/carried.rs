//! Replaces each phi or select of pointers by phis or selects of the integers that describe it.

use rustc_hash::FxHashMap;

use super::location::{Location, Root, evaluate};
use crate::analysis::memory::accesses::Accesses;
use crate::analysis::memory::addresses::{Address, Base, Object};
use crate::analysis::memory::choices::{Alternative, Choices, binding};
use crate::analysis::memory::linear::Linear;
use crate::dialects::handles;
use crate::ir::{Builder, Editor, Inst, Interval, Opcode, Value};
use crate::utils::merges::{self, Parts, Split};

const NAMES: [&std::ffi::CStr; 4] = [c"object", c"offset", c"element", c"binding"];
// A pointer that a phi or a select chooses is described by four integers. These are their positions.
/// The number of the object that the pointer is into.
const OBJECT: usize = 0;
/// The offset into that object, in bytes.
const OFFSET: usize = 1;
/// The index of a resource's element.
const ELEMENT: usize = 2;
/// The index into an array of resources.
const BINDING: usize = 3;

/// The four integers of every choice. Any that no access needs are swept away later.
pub struct Carried<'a> {
    accesses: &'a Accesses,
    integers: Split,
}

impl<'a> Carried<'a> {
    pub fn build(editor: &Editor, accesses: &'a Accesses) -> Self {
        let choices = &accesses.choices;
        let closed = || choices.insts.iter().filter(|(inst, _)| !choices.of[inst].is_open);
        let inputs: FxHashMap<Inst, &[Option<Address>]> =
            closed().map(|(inst, inputs)| (*inst, &inputs[..])).collect();
        let merges: Vec<Inst> = closed().map(|&(inst, _)| inst).collect();
        let layout = |_| NAMES.map(|name| (editor.module().int_type(32), name));
        let integers = merges::split(editor, &merges, layout, |integers, build, usage| {
            describe(choices, integers, build, inputs[&usage.user][usage.operand].as_ref())
        });
        Self { accesses, integers }
    }

    pub fn selector(&self, choice: Inst) -> Value {
        self.integers[&choice.value()][OBJECT]
    }

    /// The whole offset of an address into its one variable or structured buffer.
    pub fn bytes(&self, build: Builder, address: &Address) -> Value {
        let within = bytes(&self.integers, build, address);
        let [Object::Resource(call, contents)] = self.accesses.objects(address)[..] else { return within };
        let element = match address.base {
            Base::Choice(choice) => self.integers[&choice.value()][ELEMENT],
            _ => call.operand(1),
        };
        let stride = build.module().member_offset(contents, 1).expect("its elements have a size");
        build.binary(Opcode::Add, build.binary(Opcode::Mul, element, element.ty().constant(stride)), within)
    }

    /// The offset of the chosen pointer, on the paths where it points into this alternative's object.
    pub fn offset(&self, build: Builder, choice: Inst, alternative: &Alternative) -> Linear {
        let &Alternative { phase, step, range, .. } = alternative;
        if step == 0 {
            return phase.into();
        }
        let bytes = self.integers[&choice.value()][OFFSET];
        let phase = phase.rem_euclid(step);
        let from_phase = build.binary(Opcode::Sub, bytes, bytes.ty().constant(phase as u64));
        let steps = match step.count_ones() {
            1 => build.binary(Opcode::AShr, from_phase, bytes.ty().constant(step.trailing_zeros().into())),
            _ => build.binary(Opcode::SDiv, from_phase, bytes.ty().constant(step as u64)),
        };
        let range = Interval { least: range.least.div_euclid(step), most: range.most.div_euclid(step) };
        Linear::of(steps, range).times(step).shifted(phase)
    }

    pub fn locate(
        &self,
        build: Builder,
        choice: Inst,
        alternative: &Alternative,
        offset: Linear,
    ) -> Location {
        let (call, contents) = match self.accesses.choices.objects[alternative.object] {
            Object::Variable(variable, ty) => {
                return Location::in_variable(build.module(), variable, ty, offset);
            }
            Object::Resource(call, contents) => (call, contents),
        };
        let integers = &self.integers[&choice.value()];
        let handle = binding(call).map_or(call.operand(0), |(creation, index)| {
            let is_fixed = creation.operand(index).is_constant();
            // Lanes that chose differently may now name different resources in one instruction.
            let marker = handles::non_uniform_marker(creation);
            let marked = (!is_fixed && build.module().knows_intrinsic(marker))
                .then(|| build.call(build.editor().intrinsic(marker, &[]), &[integers[BINDING]]).value());
            let chosen = (!is_fixed).then(|| (index, marked.unwrap_or(integers[BINDING])));
            build.rematerialize(creation, chosen).value()
        });
        let root =
            Root::Resource { getter: call.callee().expect("it calls getpointer"), handle, original: None };
        let index = if contents.is_struct() { call.operand(1) } else { integers[ELEMENT] };
        Location::in_resource(build.module(), self.accesses.language, root, contents, index, offset)
    }
}

/// The four integers of an operand. A dead edge has no address.
fn describe(choices: &Choices, known: &Split, build: Builder, address: Option<&Address>) -> Parts {
    let mut integers = Parts::from_elem(build.module().i32(0), 4);
    let Some(address) = address else { return integers };
    match address.base {
        Base::Choice(inst) => integers = known[&inst.value()].clone(),
        Base::Object(object) => {
            integers[OBJECT] = build.module().i32(choices.number(object) as u32);
            if let Object::Resource(call, _) = object {
                integers[ELEMENT] = call.operand(1);
                if let Some((creation, index)) = binding(call) {
                    let index = creation.operand(index);
                    integers[BINDING] = handles::marked_non_uniform(index).unwrap_or(index);
                }
            }
        }
        Base::Undefined | Base::Unknown(_) => {}
    }
    integers[OFFSET] = bytes(known, build, address);
    integers
}

fn bytes(known: &Split, build: Builder, address: &Address) -> Value {
    let start = match address.base {
        Base::Choice(inst) => Linear::of(known[&inst.value()][OFFSET], Interval::ALL),
        _ => Linear::default(),
    };
    evaluate(build, &start.plus(&address.offset))
}
