//! Turns each access through a pointer to a texel into a read or a write of its image.
//!
//! This comes before the optimizer, which would merge such pointers and split their accesses as if they were memory.

use gpu_spirv_fixups::spirv::{ImageOperands, Op};

use crate::analysis::memory::addresses::known_channels;
use crate::dialects::pattern::{self, Pattern::Named};
use crate::dialects::stand_ins::Effect;
use crate::dialects::{shapes, vulkan};
use crate::ir::{Builder, Inst, Opcode, Result, Session, Type, Value, bail};
use crate::utils::stand_ins::{instruction, statement};

/// The attribute of a `getpointer` that says how many channels its texel has, from one to four.
const CHANNELS: [&str; 4] = ["gpu-channels-1", "gpu-channels-2", "gpu-channels-3", "gpu-channels-4"];

pub fn is_texel_pointer(inst: Inst) -> bool {
    pattern::matches(&[Named(vulkan::GET_POINTER)], inst)
        && vulkan::channel_type(inst.operand(0).ty()).is_some()
}

pub fn note_channels(session: &Session) {
    for pointer in session.module().insts_where(|&inst| is_texel_pointer(inst)) {
        let method = pointer.function();
        let bits = vulkan::channel_type(pointer.operand(0).ty()).and_then(Type::bits).map_or(32, u64::from);
        let call = method.calls().pop().filter(|call| call.ty().is_pointer());
        let count = call.map_or(0, |call| 8 * call.dereferenceable_bytes() / bits);
        if let Some(attribute) =
            CHANNELS.get((count as usize).wrapping_sub(1)).filter(|it| !pointer.has_attribute(it))
        {
            session.edit(method).add_attribute(pointer, attribute);
        }
    }
}

pub fn channels(pointer: Inst) -> u64 {
    let noted = CHANNELS.iter().position(|attribute| pointer.has_attribute(attribute));
    noted.map(|index| index as u64 + 1).or_else(|| known_channels(pointer)).unwrap_or(4)
}

pub fn lower(session: &Session) -> Result {
    let module = session.module();
    let has_bindings = module.note(shapes::BUFFERS).is_some();
    for pointer in module.insts_where(|&inst| is_texel_pointer(inst)) {
        // `gpu-lower-pointers` and the back end can do more with a typed buffer, and give it an implicit binding.
        let is_typed_buffer = vulkan::is_typed_buffer(pointer.operand(0).ty());
        let Some(accesses) = accesses(pointer).filter(|_| has_bindings || !is_typed_buffer) else {
            if is_typed_buffer {
                continue;
            }
            bail!(pointer, "a texel is copied or passed on as memory; read it into a vector first");
        };
        let editor = session.edit_at(pointer);
        for (access, gep) in accesses {
            let texel = Texel { build: editor.before(access), pointer, is_volatile: access.is_volatile() };
            let first = gep.map_or(module.i32(0), |gep| texel.channel_at(gep));
            if access.opcode() == Opcode::Load {
                editor.replace(access, texel.load(first, access.ty()));
            } else {
                texel.store(first, access.operand(0));
                editor.remove(access);
            }
        }
        pointer.users().for_each(|gep| editor.remove(gep));
        editor.remove(pointer);
    }
    Ok(())
}

/// Each load and store of the texel's channels, with the GEP that it goes through. `None` if it has other uses.
fn accesses(pointer: Inst) -> Option<Vec<(Inst, Option<Inst>)>> {
    let channel =
        vulkan::channel_type(pointer.operand(0).ty()).filter(|ty| ty.bits() != Some(64) || !ty.is_float())?;
    let is_access = |user: Inst| user.accessed_type().is_some_and(|ty| ty.scalar() == channel);
    let mut accesses = Vec::new();
    for user in pointer.users() {
        match user.opcode() {
            Opcode::GetElementPtr => accesses.extend(user.users().map(|access| (access, Some(user)))),
            _ => accesses.push((user, None)),
        }
    }
    accesses.iter().all(|&(access, _)| is_access(access)).then_some(accesses)
}

struct Texel<'a> {
    build: Builder<'a>,
    pointer: Inst,
    is_volatile: bool,
}

impl Texel<'_> {
    fn image(&self) -> Value {
        self.pointer.operand(0)
    }

    /// The type of a channel in the source, and in the image, where it has at least 32 bits.
    fn channel_types(&self) -> (Type, Type) {
        let module = self.build.module();
        let own = vulkan::channel_type(self.image().ty()).expect("it is an image");
        match own.bits() {
            Some(16) if own.is_float() => (own, module.float_of_width(32)),
            Some(16) => (own, module.int_type(32)),
            _ => (own, own),
        }
    }

    fn channel_at(&self, gep: Inst) -> Value {
        let build = self.build;
        let word = self.build.module().int_type(32);
        let offset = build.module().offset_of(gep.value()).expect("it steps through numbers");
        let bytes = self.channel_types().0.bits().map_or(4, |bits| u64::from(bits / 8));
        offset.terms.iter().fold(word.constant(offset.constant as u64 / bytes), |sum, &(index, scale)| {
            let term =
                build.binary(Opcode::Mul, build.resize(index, word, false), word.constant(scale / bytes));
            build.binary(Opcode::Add, sum, term)
        })
    }

    /// All four channels, as the source's type.
    fn read(&self) -> Value {
        let module = self.build.module();
        let (own, stored) = self.channel_types();
        let image = self.image().ty();
        let mut operands = vec![self.image(), self.pointer.operand(1)];
        let (opcode, effect) = if vulkan::is_sampled(image) {
            (Op::ImageFetch, Effect::Pure)
        } else {
            (Op::ImageRead, if self.is_volatile { Effect::Writes } else { Effect::Reads })
        };
        if opcode == Op::ImageFetch && !vulkan::is_typed_buffer(image) {
            operands.extend([module.i32(ImageOperands::LOD.bits()), module.i32(0)]);
        }
        let texel = instruction(self.build, opcode, effect, stored.vector_of(4), &operands, 0b100);
        let narrow = if own.is_float() { Opcode::FPTrunc } else { Opcode::Trunc };
        self.build.cast(narrow, texel, own.vector_of(4))
    }

    fn channel(&self, first: Value, lane: u64) -> Value {
        self.build.binary(Opcode::Add, first, first.ty().constant(lane))
    }

    fn load(&self, first: Value, ty: Type) -> Value {
        let texel = self.read();
        let lanes: Vec<Value> =
            (0..ty.lanes()).map(|lane| self.build.extract_lane(texel, self.channel(first, lane))).collect();
        if ty.is_vector() { self.build.vector(&lanes) } else { lanes[0] }
    }

    /// A write sets all channels, so a store to some reads the others first.
    fn store(&self, first: Value, value: Value) {
        let build = self.build;
        let (own, stored) = self.channel_types();
        let count = channels(self.pointer);
        let mut lanes = build.lanes(value);
        // clang 22 promises 16 bytes for a `float3`, which has no format.
        let may_be_three = lanes.len() == 3 && !vulkan::has_format(self.image().ty());
        if !(first.is_zero() && (lanes.len() as u64 >= count || may_be_three)) {
            let insert = |texel, (lane, &value)| build.insert_lane(texel, self.channel(first, lane), value);
            lanes = build.lanes((0..).zip(&lanes).fold(self.read(), insert));
            lanes.truncate(count as usize);
        }
        // No format has three channels of one width, and Vulkan wants a number for each that the image has (VUID 08795).
        // As with dxc, the source does not say which.
        if lanes.len() == 3 {
            lanes.push(own.undef());
        }
        let texel = build.join(&lanes);
        let wide = texel.ty().with_scalar(stored);
        let texel = if own.is_float() {
            build.cast(Opcode::FPExt, texel, wide)
        } else {
            build.resize(texel, wide, self.image().ty().name() == "spirv.SignedImage")
        };
        let operands = [self.image(), self.pointer.operand(1), texel];
        statement(build, Op::ImageWrite, &operands, 0);
    }
}
