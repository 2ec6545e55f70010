//! Replaces each phi or select of pointers by phis or selects of the integers that describe it.

use rustc_hash::FxHashMap;

use super::location::{Location, Root, evaluate};
use crate::analysis::memory::addresses::{Address, Base, Object};
use crate::analysis::memory::choices::{Alternative, Choices, binding};
use crate::analysis::memory::linear::Linear;
use crate::ir::{Builder, Editor, Inst, Interval, Opcode, Value};
use crate::target::handles;

const NAMES: [&std::ffi::CStr; 4] = [c"object", c"offset", c"element", c"binding"];
// A pointer that a phi or a select chooses is described by four integers. These are their positions.
/// Which object it points into, by its number.
const OBJECT: usize = 0;
/// How many bytes into it.
const OFFSET: usize = 1;
/// The index of a resource's element.
const ELEMENT: usize = 2;
/// The index into an array of resources.
const BINDING: usize = 3;

/// All four are built for every choice. Those that no access needs are swept away later.
pub struct Carried<'a> {
    editor: &'a Editor<'a>,
    choices: &'a Choices,
    integers: FxHashMap<Inst, [Value; 4]>,
}

impl<'a> Carried<'a> {
    pub fn build(editor: &'a Editor<'a>, choices: &'a Choices) -> Self {
        let mut carried = Self { editor, choices, integers: FxHashMap::default() };
        let closed = || choices.insts.iter().filter(|(inst, _)| !choices.of[inst].is_open);
        for &(inst, ref inputs) in closed() {
            let integers = if inst.is_phi() {
                NAMES.map(|name| {
                    editor.add_phi(inst.block(), editor.module().int_type(32), inputs.len(), name).value()
                })
            } else {
                let build = editor.before(inst);
                let [yes, no] = [1, 2].map(|operand| carried.describe(build, inputs[operand].as_ref()));
                std::array::from_fn(|part| build.select(inst.operand(0), yes[part], no[part], NAMES[part]))
            };
            carried.integers.insert(inst, integers);
        }
        for (phi, inputs) in closed().filter(|(inst, _)| inst.is_phi()) {
            // All edges from one block must bring the same values.
            let mut described = FxHashMap::default();
            for ((_, from), input) in phi.incoming().zip(inputs) {
                described
                    .entry(from)
                    .or_insert_with(|| carried.describe(editor.before(from.terminator()), input.as_ref()));
            }
            for (part, new) in carried.integers[phi].iter().enumerate() {
                let entries = phi.incoming().map(|(_, from)| (described[&from][part], from));
                editor.set_incoming(new.as_inst().expect("it is a phi"), entries);
            }
        }
        carried
    }

    fn describe(&self, build: Builder, address: Option<&Address>) -> [Value; 4] {
        let mut integers = [build.module().i32(0); 4];
        let Some(address) = address else { return integers };
        match address.base {
            Base::Choice(inst) => integers = self.integers[&inst],
            Base::Object(object) => {
                integers[OBJECT] = build.module().i32(self.choices.number(object) as u32);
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
        integers[OFFSET] = self.bytes(build, address);
        integers
    }

    pub fn selector(&self, choice: Inst) -> Value {
        self.integers[&choice][OBJECT]
    }

    /// The whole offset of an address into its object.
    pub fn bytes(&self, build: Builder, address: &Address) -> Value {
        let start = match address.base {
            Base::Choice(inst) => Linear::of(self.integers[&inst][OFFSET], Interval::ALL),
            _ => Linear::default(),
        };
        evaluate(build, &start.plus(&address.offset))
    }

    /// The offset of the chosen pointer, on the paths where it points into this alternative's object.
    pub fn offset(&self, build: Builder, choice: Inst, alternative: &Alternative) -> Linear {
        let &Alternative { phase, step, range, .. } = alternative;
        if step == 0 {
            return phase.into();
        }
        let (bytes, phase) = (self.integers[&choice][OFFSET], phase.rem_euclid(step));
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
        let (call, contents) = match self.choices.objects[alternative.object] {
            Object::Variable(variable, ty) => {
                return Location::in_variable(build.module(), variable, ty, offset);
            }
            Object::Resource(call, contents) => (call, contents),
        };
        let integers = self.integers[&choice];
        let handle = binding(call).map_or(call.operand(0), |(creation, index)| {
            let is_fixed = creation.operand(index).is_constant();
            // Lanes that chose differently may now name different resources in one instruction.
            let marker = handles::non_uniform_marker(creation);
            let marked = (!is_fixed && build.module().knows_intrinsic(marker))
                .then(|| build.call(self.editor.intrinsic(marker, &[]), &[integers[BINDING]]).value());
            let chosen = (!is_fixed).then(|| (index, marked.unwrap_or(integers[BINDING])));
            build.rematerialize(creation, chosen).value()
        });
        let root =
            Root::Resource { getter: call.callee().expect("it calls getpointer"), handle, original: None };
        let index = if contents.is_struct() { call.operand(1) } else { integers[ELEMENT] };
        Location::in_resource(build.module(), root, contents, index, offset)
    }
}
