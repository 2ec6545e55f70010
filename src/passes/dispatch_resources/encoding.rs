//! The code of a choice is the number of its resource, and above that the index into an array of resources.

use std::ffi::CStr;

use super::families::{Families, Family};
use crate::ir::{Builder, Inst, Opcode, Value};
use crate::utils::handles::codes::Encoding;
use crate::utils::handles::resources::Index;
use crate::utils::handles::sources::Source;
use crate::utils::handles::web::{Flow, NodeId};

impl Family {
    /// How many of a code's low bits hold the number, if an index lies above them.
    fn shift(&self) -> u32 {
        self.numbers.len().next_power_of_two().trailing_zeros()
    }

    pub fn number_in(&self, build: Builder, code: Value) -> Value {
        if self.has_index {
            build.binary(Opcode::And, code, build.module().i32((1 << self.shift()) - 1))
        } else {
            code
        }
    }

    /// The index of a source that is bound, where the code names that source.
    fn index_in(&self, build: Builder, code: Value, source: Source) -> Value {
        self.numbers[&source]
            .index
            .unwrap_or_else(|| build.binary(Opcode::LShr, code, build.module().i32(self.shift())))
    }

    fn code(&self, build: Builder, source: Source, index: impl FnOnce() -> Value) -> Value {
        let number = build.module().i32(self.numbers[&source].number);
        if !self.varies(source) {
            return number;
        }
        build.binary(Opcode::Or, build.binary(Opcode::Shl, index(), build.module().i32(self.shift())), number)
    }

    /// Whether the source is an element of an array that is chosen at run time.
    pub fn varies(&self, source: Source) -> bool {
        matches!(source, Source::Bound(_)) && self.numbers[&source].index.is_none()
    }
}

impl Encoding for &Families {
    const NAME: &'static CStr = c"resource";

    fn is_direct(&self, id: NodeId) -> bool {
        matches!(self.web.nodes[id].flow, Flow::Leaf(_) | Flow::Undefined)
    }

    fn direct(&self, build: Builder, user: NodeId, id: NodeId) -> Value {
        match self.sources.at[id].first() {
            Some(leaf) => {
                self.family(user).code(build, leaf.source, || leaf.index.expect("it is bound").value)
            }
            None => build.module().i32(0),
        }
    }

    /// A derived handle is a resource of its own, so its code has another number.
    fn combine(&mut self, build: Builder, id: NodeId, inputs: &[Value]) -> Value {
        let family = self.family(id);
        let number = family.number_in(build, inputs[0]);
        let mut result = build.module().i32(0);
        for inner in self.sources.of(self.web.nodes[id].inputs[0]) {
            let code = family
                .code(build, self.sources.derived[&(id, inner)], || family.index_in(build, inputs[0], inner));
            let is_it = build.equals(number, build.module().i32(family.numbers[&inner].number));
            result = build.select(is_it, code, result, Self::NAME);
        }
        result
    }

    fn address(&mut self, _: Builder, access: Inst) -> Value {
        access.operand(access.operand_count() - 1)
    }
}

impl Families {
    /// Makes the handle that a choice gives where its code names `source`.
    pub fn make_handle(&self, build: Builder, choice: NodeId, code: Value, source: Source) -> Value {
        let family = self.family(choice);
        let handle = match source {
            Source::Bound(resource) => {
                // Lanes may have chosen differently, and neither SPIR-V nor DXIL gives LLVM a uniformity analysis.
                let index = Index {
                    value: family.index_in(build, code, source),
                    is_non_uniform: family.varies(source),
                };
                self.sources.resources.make(build, resource, index)
            }
            Source::Copied(inst) => copy(build, inst.value()),
            Source::Fixed(value) => value,
        };
        match self.value(choice).ty() {
            ty if ty == handle.ty() => handle,
            ty if ty.is_struct() => build.insert(ty.undef(), 0, handle),
            _ => build.extract(handle, 0),
        }
    }
}

/// Computes a value again. It recurses over the few instructions of a [`Source::Copied`].
fn copy(build: Builder, value: Value) -> Value {
    let Some(inst) = value.as_inst() else { return value };
    let operands: Vec<Value> = inst.operands().map(|operand| copy(build, operand)).collect();
    build.rematerialize(inst, operands.into_iter().enumerate()).value()
}
