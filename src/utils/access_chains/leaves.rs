//! Accesses the one scalar or vector that a walk has arrived at, with the type that it was declared with.

use super::emitter::Emitter;
use super::location::{Location, Root, evaluate};
use super::request::Request;
use crate::analysis::memory::place::{Step, stored_size};
use crate::dialects::language::Language;
use crate::dialects::{intrinsics, vulkan};
use crate::ir::{AtomicRMWBinOp, Builder, Inst, Opcode, Type, Value};
use crate::utils::bits::{self, Part};

/// What the optimizer has noted on an access, and is still true of each of its pieces.
const KEPT_METADATA: [&str; 2] = ["nontemporal", "invariant.load"];

const RACE: &str = "this stores to part of a number that invocations share, and would race with stores to the rest; \
                    store all of it, or declare the memory with integers of 32 bits";

/// A scalar or a vector in memory. A channel of a texel has no pointer of its own.
#[derive(Clone, Copy)]
struct Leaf {
    pointer: Value,
    /// What the pointer points to.
    ty: Type,
    channel: Option<Value>,
}

impl Emitter<'_> {
    pub(super) fn access_leaf(&self, build: Builder, at: &Location, request: Request) -> Option<Value> {
        let leaf = self.leaf(build, at);
        let declared = at.place.ty;
        let is_whole = stored_size(self.module, declared) == stored_size(self.module, request.ty());
        // For an access of part of the leaf, the position of its lowest bit.
        let shift = |bits: Value| build.resize(evaluate(build, &at.place.offset.times(8)), bits.ty(), false);
        match request {
            Request::Load(ty, like) if is_whole => Some(convert(build, self.read(build, leaf, like), ty)),
            Request::Load(ty, like) => {
                let bits = Part::of(build, self.read(build, leaf, like)).value;
                Some(convert(build, build.binary(Opcode::LShr, bits, shift(bits)), ty))
            }
            Request::Store(value, like) if is_whole => {
                self.write(build, leaf, convert(build, value, declared), like)
            }
            Request::Store(value, like) => {
                let word = self.module.int_type(bits::width_of(declared));
                let placed = |bits| build.binary(Opcode::Shl, convert(build, bits, word), shift(word.zero()));
                let covered =
                    self.module.int_type(8 * stored_size(self.module, value.ty()) as u32).all_ones();
                let mask = build.binary(Opcode::Xor, placed(covered), word.all_ones());
                let new = placed(value);
                // Other invocations may own the rest of the word.
                if let Some(scope) = leaf.pointer.ty().address_space().and_then(vulkan::shared_within) {
                    if leaf.ty.integer_width() == Some(32) && !at.is_texel() {
                        build.atomic_update(AtomicRMWBinOp::And, leaf.pointer, mask, scope);
                        build.atomic_update(AtomicRMWBinOp::Or, leaf.pointer, new, scope);
                        return None;
                    }
                    // HLSL cannot name part of any other number, so there this is a case that no index reaches.
                    if self.accesses.language != Language::Hlsl {
                        self.editor.refuse(like, RACE);
                    }
                }
                let kept =
                    build.binary(Opcode::And, Part::of(build, self.read(build, leaf, like)).value, mask);
                self.write(build, leaf, convert(build, build.binary(Opcode::Or, kept, new), declared), like)
            }
            Request::Atomic(inst, operand) => {
                let mut operands: Vec<Value> = inst.operands().collect();
                operands[operand] = leaf.pointer;
                Some(build.copy_as(inst, inst.ty(), &operands).value())
                    .filter(|result| !result.ty().is_void())
            }
        }
    }

    /// Builds the access chain.
    fn leaf(&self, build: Builder, at: &Location) -> Leaf {
        let index = |step: &Step| match step {
            Step::Field(field) => self.module.i32(*field as u32),
            Step::Element(index) => evaluate(build, index),
        };
        let member = |ty: Type, step: &Step| match (step, vulkan::padded_array(ty)) {
            (_, Some(array)) => array.element,
            (Step::Field(field), _) => ty.member(*field).expect("the field exists"),
            (Step::Element(_), _) => ty.member(0).expect("it has elements"),
        };
        let mut steps = at.place.steps.iter();
        let (mut pointer, mut ty) = match at.root {
            Root::Variable(variable) => (variable, at.declared),
            Root::Resource { getter, handle, original } => {
                let first = steps.next().expect("a resource is never a leaf");
                let arguments = [handle, index(first)];
                let call = original.filter(|call| call.arguments().eq(arguments));
                (call.unwrap_or_else(|| build.call(getter, &arguments)).value(), member(at.declared, first))
            }
        };
        if at.is_texel() {
            return Leaf { pointer, ty, channel: steps.next().map(index) };
        }

        let zero = self.module.i32(0);
        let mut source = ty;
        let mut indices = vec![zero];
        let chain = |source, pointer, indices: &[Value]| match indices.len() {
            1 => pointer,
            _ => build.access_chain(source, pointer, indices),
        };
        for step in steps {
            match vulkan::padded_array(ty) {
                // The back end understands a padded array only as a GEP of its own, whose first index picks the row.
                Some(array) => {
                    pointer = chain(source, pointer, &indices);
                    (source, indices) = (array.row, vec![index(step), zero]);
                }
                None => indices.push(index(step)),
            }
            ty = member(ty, step);
        }
        Leaf { pointer: chain(source, pointer, &indices), ty, channel: None }
    }

    fn read(&self, build: Builder, leaf: Leaf, like: Inst) -> Value {
        let whole = build.load(leaf.ty, leaf.pointer);
        self.mark(whole.as_inst().expect("loads are not folded"), leaf.ty, like);
        leaf.channel.map_or(whole, |channel| build.extract_lane(whole, channel))
    }

    /// Stores the value. It returns `None`, since a store has no result.
    fn write(&self, build: Builder, leaf: Leaf, value: Value, like: Inst) -> Option<Value> {
        let texel = || self.read(build, Leaf { channel: None, ..leaf }, like);
        let whole = leaf.channel.map_or(value, |channel| build.insert_lane(texel(), channel, value));
        self.mark(build.store(whole, leaf.pointer), leaf.ty, like);
        None
    }

    fn mark(&self, access: Inst, ty: Type, like: Inst) {
        // HLSL aligns a vector only like its lanes.
        let natural = self.module.size_of(ty.scalar()).expect("it was accessed").alignment;
        self.editor.set_alignment(access, natural);
        self.editor.set_volatile(access, intrinsics::is_volatile(like));
        for kind in KEPT_METADATA.map(|name| self.module.metadata_kind(name)) {
            self.editor.set_metadata(access, kind, like.metadata(kind));
        }
    }
}

/// The lowest bits of a value as another type. Bits that the value lacks are zero.
fn convert(build: Builder, value: Value, ty: Type) -> Value {
    if value.ty() == ty {
        value
    } else if bits::width_of(value.ty()) == bits::width_of(ty) {
        build.cast(Opcode::BitCast, value, ty)
    } else {
        bits::reinterpret(build, &[Part::of(build, value)], 0, ty)
    }
}
