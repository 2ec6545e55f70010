//! Binds each kernel's arguments as clspv does by default, and describes them for its reflection.

use gpu_spirv_fixups::spirv::{Decoration, StorageClass};
use gpu_spirv_fixups::{Argument, Kernel, Passed, SAMPLER_SET, Variable, WORK_DIMENSIONS};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::descriptors::descriptor_kind;
use crate::dialects::kernels::required_size;
use crate::dialects::opencl::is_numeric;
use crate::dialects::vulkan::{self, FROM_BINDING, STORAGE_BUFFER, WORKGROUP};
use crate::ir::{Builder, Error, Function, Opcode, Result, Session, Type, Value, bail};
use crate::utils::inliner::promote_slots;
use crate::utils::stand_ins;

/// A buffer of a kernel: a pointer argument, or the one that holds its values.
#[derive(Clone, Copy)]
pub struct Buffer {
    pub kernel: Function,
    binding: u32,
    /// Whether the host may bind the same memory to another argument.
    may_alias: bool,
}

#[derive(Default)]
pub struct Interface {
    kernels: IndexMap<Function, Kernel>,
    /// By the argument, or the placeholder, that points to each.
    pub buffers: IndexMap<Value, Buffer>,
    /// The kernels that order accesses of buffers or images.
    coherent: FxHashSet<Function>,
    /// The flags of each sampler that is a constant.
    samplers: IndexSet<u32>,
    /// The constant that holds the name of each descriptor.
    symbols: IndexMap<String, Value>,
    variables: Vec<Variable>,
}

impl Interface {
    /// Each argument that is a value becomes a load from a placeholder of their buffer.
    pub fn new(session: &Session, kernels: &[Function]) -> Result<Self> {
        let mut interface = Self::default();
        kernels.iter().try_for_each(|&kernel| interface.bind(session, kernel))?;
        Ok(interface)
    }

    fn bind(&mut self, session: &Session, kernel: Function) -> Result {
        let module = session.module();
        let by_value = |index: usize| kernel.value().passing(Some(index)).by_value();
        let is_local = |argument: Value| argument.ty().address_space() == Some(WORKGROUP);
        let is_value = |index: usize, argument: Value| {
            by_value(index).is_some() || is_numeric(argument.ty()) || argument.ty().is_aggregate()
        };
        let descriptors =
            kernel.arguments().enumerate().filter(|&(index, it)| !is_value(index, it) && !is_local(it));
        let values = Buffer { kernel, binding: descriptors.count() as u32, may_alias: false };
        let placeholder = session.add_variable("values", module.int_type(8).array_of(0).undef(), 1);
        self.buffers.insert(placeholder, values);

        let mut arguments = Vec::new();
        let mut bindings = 0..;
        let mut constants = WORK_DIMENSIONS + 1..;
        let mut end = 0u64;
        for (index, argument) in kernel.arguments().enumerate() {
            let refuse = |problem: &str| Error::at(kernel, format!("its argument {} {problem}", index + 1));
            let passed = if is_value(index, argument) {
                let ty = by_value(index).unwrap_or(argument.ty());
                let size = module.size_of(ty).filter(|_| !ty.holds(Type::is_pointer));
                let size = size
                    .ok_or_else(|| refuse("holds a pointer; pass each buffer as an argument of its own"))?;
                let alignment = kernel.value().argument_attribute(index, "align").unwrap_or(size.alignment);
                let offset = end.next_multiple_of(alignment);
                end = offset + size.allocated;
                load_value(session, argument, by_value(index), placeholder, offset, alignment);
                Passed::Value { binding: values.binding, offset: offset as u32, size: size.allocated as u32 }
            } else if is_local(argument) {
                let constant = constants.next().expect("ids do not run out");
                Passed::Workgroup { symbol: None, constant, element_size: 4 }
            } else {
                let binding = bindings.next().expect("bindings do not run out");
                if argument.ty().is_pointer() {
                    let may_alias = kernel.value().argument_attribute(index, "noalias").is_none();
                    self.buffers.insert(argument, Buffer { kernel, binding, may_alias });
                }
                let kind = descriptor_kind(argument.ty());
                let kind = kind.ok_or_else(|| refuse("has a type that Vulkan cannot bind"))?;
                Passed::Descriptor { binding, kind }
            };
            arguments.push(Argument { name: argument.name(), passed });
        }
        promote_slots(session, kernel, |_| true, || ());
        self.kernels.insert(kernel, Kernel { name: kernel.name(), size: required_size(kernel), arguments });
        Ok(())
    }

    pub fn make_coherent(&mut self, kernel: Function) {
        self.coherent.insert(kernel);
    }

    /// Says which array a `local` pointer argument has become.
    pub fn describe_local(&mut self, argument: Value, array: Value, bytes: u32) {
        let symbol = Some(array.name());
        if let Passed::Workgroup { constant, .. } = self.argument(argument).passed {
            self.argument(argument).passed = Passed::Workgroup { symbol, constant, element_size: bytes };
        }
    }

    fn argument(&mut self, argument: Value) -> &mut Argument {
        let kernel = argument.owner().expect("it is an argument");
        let index = kernel.arguments().position(|it| it == argument).expect("it is an argument");
        &mut self.kernels[&kernel].arguments[index]
    }

    /// A pointer to the first element of a buffer.
    pub fn buffer_start(&mut self, build: Builder, pointer: Value, element: Type, is_written: bool) -> Value {
        let module = build.module();
        let Buffer { kernel, binding, may_alias } = self.buffers[&pointer];
        let parameters = [StorageClass::StorageBuffer as u32, is_written.into()];
        let ty = module.target_type(c"spirv.VulkanBuffer", &[element.array_of(0)], &parameters);
        let aliases =
            may_alias && self.buffers.values().filter(|it| it.kernel == kernel && it.may_alias).count() > 1;
        let decorations = [
            (aliases, Decoration::Aliased),
            (is_written && self.coherent.contains(&kernel), Decoration::Coherent),
        ];
        let symbol = format!("{}.{binding}", kernel.name());
        self.variables.push(Variable {
            symbol: Some(symbol.clone()),
            name: Some(pointer.name()).filter(|name| !name.is_empty()),
            decorations: decorations.into_iter().filter(|row| row.0).map(|row| vec![row.1 as u32]).collect(),
            ..Variable::default()
        });
        let handle = self.handle(build, ty, symbol, [0, binding]);
        let getter = vulkan::get_pointer(build.editor(), element.pointer_in(STORAGE_BUFFER), ty);
        build.call(getter, &[handle, module.i32(0)]).value()
    }

    /// The handle of an argument that is an image or a sampler. Each `view` of an image has a variable of its own.
    pub fn descriptor(&mut self, build: Builder, argument: Value, ty: Type, view: &str) -> Value {
        let Passed::Descriptor { binding, .. } = self.argument(argument).passed else {
            unreachable!("it is a handle")
        };
        let kernel = build.editor().function();
        let symbol = format!("{}.{binding}{view}", kernel.name());
        let is_storage = vulkan::channel_type(ty).is_some() && !vulkan::is_sampled(ty);
        let is_read_too = argument.ty().parameter(6) == Some(2);
        if is_storage && is_read_too && !self.symbols.contains_key(&symbol) {
            self.variables.push(stand_ins::coherent(symbol.clone()));
        }
        self.handle(build, ty, symbol, [0, binding])
    }

    /// The handle of the sampler that the host makes of these flags.
    pub fn literal_sampler(&mut self, build: Builder, ty: Type, flags: u32) -> Value {
        let binding = self.samplers.insert_full(flags).0 as u32;
        self.handle(build, ty, format!("sampler.{flags}"), [SAMPLER_SET, binding])
    }

    fn handle(&mut self, build: Builder, ty: Type, symbol: String, [set, binding]: [u32; 2]) -> Value {
        let session = build.editor().session();
        let name = *self.symbols.entry(symbol).or_insert_with_key(|symbol| session.add_text(symbol));
        let [set, binding, count, index] = [set, binding, 1, 0].map(|number| build.module().i32(number));
        build.call(build.editor().intrinsic(FROM_BINDING, &[ty]), &[set, binding, count, index, name]).value()
    }

    pub fn is_symbol(&self, global: Value) -> bool {
        self.symbols.values().any(|&symbol| symbol == global)
    }

    /// Takes the arguments away, and marks the entry points.
    pub fn finish(self, session: &Session, is_precise: bool) -> Result {
        for (&kernel, description) in &self.kernels {
            if let Some(usage) = kernel.arguments().flat_map(Value::uses).next() {
                bail!(
                    usage.user,
                    "Vulkan cannot do this with an image or a sampler; pass it straight to a builtin"
                );
            }
            let [x, y, z] = description.size.unwrap_or([1; 3]);
            let editor = session.edit(session.drop_signature(kernel));
            editor.set_attribute("hlsl.shader", Some("compute"));
            editor.set_attribute("hlsl.numthreads", Some(&format!("{x},{y},{z}")));
            editor.add_attribute(editor.function(), "convergent");
        }
        stand_ins::add_fixups(session, |fixups| {
            fixups.kernels = self.kernels.into_values().collect();
            fixups.samplers = self.samplers.into_iter().collect();
            fixups.variables.extend(self.variables);
            // Even then, libclc's sums and products must stay as they are written.
            fixups.precise = true;
            fixups.keeps_special_values = is_precise;
        });
        Ok(())
    }
}

/// A struct that is passed by value is copied into a slot, since the kernel may change it.
fn load_value(
    session: &Session,
    argument: Value,
    by_value: Option<Type>,
    buffer: Value,
    offset: u64,
    alignment: u64,
) {
    let module = session.module();
    let kernel = argument.owner().expect("it is an argument");
    let editor = session.edit(kernel);
    let build = editor.before(kernel.entry().first_after_phis());
    let place = build.access_chain(module.int_type(8), buffer, &[module.i32(offset as u32)]);
    let uses = argument.uses();
    let value = match by_value {
        _ if uses.is_empty() => return,
        Some(ty) => {
            let slot = build.alloca(ty, c"argument");
            let words = module.int_type(8 * alignment.min(4) as u32);
            let count = module.size_of(ty).expect("it has a size").allocated / alignment.min(4);
            let copied = build.load(words.array_of(count), place);
            build.store(copied, slot);
            [slot, copied]
                .into_iter()
                .for_each(|it| editor.set_alignment(it.as_inst().expect("it is not folded"), alignment));
            build.cast(Opcode::AddrSpaceCast, slot, argument.ty())
        }
        None => build.load(argument.ty(), place),
    };
    uses.into_iter().for_each(|usage| editor.set_operand(usage.user, usage.operand, value));
}
