//! Chooses the element of each object, and declares its array.

use rustc_hash::FxHashMap;

use super::objects::{Objects, Storage};
use super::{Access, addresses};
use crate::dialects::vulkan::{PRIVATE, WORKGROUP};
use crate::ir::{Inst, Kind, Module, Opcode, Result, Session, Type, Value, bail};
use crate::passes::lower_kernels::interface::Interface;

/// The length that a `local` argument's array has until the binary gets a specialization constant for it.
const OPEN_LENGTH: u64 = 1 << 24;
/// Each invocation has a copy of a constant or a slot.
const MAX_PRIVATE_BYTES: u64 = 1 << 22;

/// How the kernels access one object.
#[derive(Default)]
pub struct Usage {
    types: Vec<Type>,
    /// The least grain of an access.
    grain: Option<u64>,
    /// An atomic of each size.
    atomics: Vec<(u64, Inst)>,
    first: Option<Inst>,
    first_write: Option<Inst>,
}

impl Usage {
    pub fn add(&mut self, inst: Inst, access: &Access) {
        self.types.extend(access.ty.filter(|ty| !self.types.contains(ty)));
        self.grain = Some(self.grain.map_or(access.grain, |grain| grain.min(access.grain)));
        if inst.is_atomic() && self.atomics.iter().all(|&(size, _)| size != access.grain) {
            self.atomics.push((access.grain, inst));
        }
        self.first = self.first.or(Some(inst));
        self.first_write = self.first_write.or(Some(inst).filter(|_| access.writes));
    }

    /// In shared memory no access may cover part of an element, since another invocation may own the rest, and a buffer
    /// may end within it. Only an atomic needs a whole one. An invocation's own memory is always in words, so that it
    /// asks nothing of the device.
    fn element(&self, module: Module, is_shared: bool) -> Result<Type> {
        let grain = self.grain.expect("it is accessed");
        match self.atomics[..] {
            [(size, _)] if is_shared => return Ok(module.int_type(8 * size as u32)),
            [_, (_, atomic), ..] if is_shared => {
                let problem = "atomics of two sizes reach one buffer; give each size a buffer of its own";
                bail!(atomic.located(), "{problem}");
            }
            _ => {}
        }
        let fits = |ty: Type| {
            let is_plain = ty.scalar().bits() == Some(32)
                || (ty.scalar().bits() == Some(64) && (is_shared || ty.scalar().is_float()));
            let is_short = !ty.is_vector() || matches!(ty.lanes(), 2 | 4);
            is_plain && is_short && module.size_of(ty).is_some_and(|size| size.stored <= grain)
        };
        let of_all = |part: fn(Type) -> Type| {
            let first = part(*self.types.first()?);
            Some(first).filter(|&first| fits(first) && self.types.iter().all(|&ty| part(ty) == first))
        };
        let bytes = if is_shared { grain.min(4) } else { 4 };
        Ok(of_all(|ty| ty).or(of_all(Type::scalar)).unwrap_or(module.int_type(8 * bytes as u32)))
    }
}

pub struct Arrays {
    /// A pointer to the array of each object that is accessed, by the object's index.
    pub starts: FxHashMap<usize, Value>,
    pub has_wide_integers: bool,
}

pub fn declare(
    session: &Session,
    objects: &Objects,
    usages: &FxHashMap<usize, Usage>,
    interface: &mut Interface,
) -> Result<Arrays> {
    let module = session.module();
    let mut arrays = Arrays { starts: FxHashMap::default(), has_wide_integers: false };
    for (index, (&pointer, &storage)) in objects.all.iter().enumerate() {
        let Some(usage) = usages.get(&index) else { continue };
        let first = usage.first.expect("it is accessed");
        let name = || session.name_of(pointer);
        let element = usage.element(module, matches!(storage, Storage::Buffer | Storage::Workgroup))?;
        arrays.has_wide_integers |= element.scalar().integer_width() == Some(64);
        let stride = module.size_of(element).expect("it is a number").allocated;
        let bytes = size_of(module, pointer);
        let array = element.array_of(bytes.map_or(OPEN_LENGTH, |bytes| bytes.div_ceil(stride).max(1)));
        if matches!(storage, Storage::Private | Storage::Slot) && bytes > Some(MAX_PRIVATE_BYTES) {
            bail!(first.located(), "{} has over {MAX_PRIVATE_BYTES} bytes; pass it as a buffer", name());
        }
        let kernel = interface.buffers.get(&pointer).map_or(first.function(), |buffer| buffer.kernel);
        let editor = session.edit(kernel);
        let build = editor.before(kernel.entry().first_after_phis());
        let start = match storage {
            Storage::Buffer => interface.buffer_start(build, pointer, element, usage.first_write.is_some()),
            Storage::Slot => build.alloca(array, c""),
            Storage::Workgroup if pointer.kind() == Kind::Argument => {
                let variable =
                    session.add_variable(&format!("{}.local", kernel.name()), array.undef(), WORKGROUP);
                interface.describe_local(pointer, variable, stride as u32);
                variable
            }
            _ if pointer.initializer().is_none() => {
                let problem = "is not defined in this module; define it, or pass it as an argument";
                bail!(first.located(), "{} {problem}", name());
            }
            Storage::Workgroup => session.add_variable("", array.undef(), WORKGROUP),
            Storage::Private => {
                if let Some(write) = usage.first_write.filter(|_| !pointer.is_thread_local()) {
                    let problem = "may be written here, and Vulkan has no variable that all invocations share; \
                        make it const, or pass it as a buffer";
                    bail!(write.located(), "{} {problem}", name());
                }
                let Some(initializer) = flat_initializer(module, objects, pointer, array) else {
                    let problem = "starts with a value that only a linker knows; assign it in the kernel";
                    bail!(first.located(), "{} {problem}", name());
                };
                session.add_variable("", initializer, PRIVATE)
            }
        };
        if storage != Storage::Buffer && pointer.kind() != Kind::Argument {
            editor.take_name(start, pointer);
        }
        arrays.starts.insert(index, start);
    }
    Ok(arrays)
}

/// `None` for an argument.
fn size_of(module: Module, pointer: Value) -> Option<u64> {
    let count =
        if pointer.opcode() == Some(Opcode::Alloca) { pointer.first_operand().as_integer()? } else { 1 };
    Some(module.size_of(pointer.inner_type()?)?.allocated.saturating_mul(count))
}

/// The bytes that a variable starts with, as a constant of the type `array`. Padding is zero.
fn flat_initializer(module: Module, objects: &Objects, variable: Value, array: Type) -> Option<Value> {
    let byte = module.int_type(8);
    let mut bytes = vec![byte.zero(); module.size_of(array)?.allocated as usize];
    let mut work = vec![(variable.initializer()?, 0)];
    while let Some((constant, start)) = work.pop() {
        let ty = constant.ty();
        if constant.is_zero() || constant.kind() == Kind::Undefined {
            continue;
        }
        if ty.is_aggregate() {
            for index in 0..ty.member_count() {
                work.push((constant.member(index)?, start + module.member_offset(ty, index)?));
            }
            continue;
        }
        let size = module.size_of(ty)?.stored;
        let pointer =
            if constant.opcode() == Some(Opcode::PtrToInt) { constant.first_operand() } else { constant };
        let plain = if pointer.ty().is_pointer() {
            ty.integer(64).constant(addresses::of_constant(module, objects, pointer)?)
        } else if ty.integer_width().is_some() {
            module.widen_constant(constant, ty.integer(8 * size as u32), false)?
        } else {
            constant
        };
        for index in 0..size {
            let read =
                module.read_constant(plain, byte, index).filter(|read| read.kind() != Kind::Expression)?;
            bytes[(start + index) as usize] = if read.kind() == Kind::Undefined { byte.zero() } else { read };
        }
    }
    let bytes = byte.array_of(bytes.len() as u64).aggregate(&bytes);
    let element = array.member(0)?;
    let elements = (0..array.member_count())
        .map(|index| module.read_constant(bytes, element, module.member_offset(array, index)?));
    Some(array.aggregate(&elements.collect::<Option<Vec<Value>>>()?))
}
