//! `gpu-lower-kernels`: each kernel, of any language and target, becomes a Vulkan entry point with clspv's interface.
//!
//! ```text
//! ./gpu-clang --vulkan examples/saxpy.cl -o saxpy.spv
//! ```
//!
//! | Half | Phase | Does |
//! |---|---|---|
//! | [`open`], before the optimizer | [`bodies`] | inlines all that a kernel calls, and ends its lane at a panic |
//! | | [`builtins`], [`math`], [`library`] | give builtins their bodies |
//! | [`close`], after it | [`host`] | undoes or refuses what was meant for a CPU |
//! | | [`interface`], [`descriptors`] | bind the arguments |
//! | | [`images`], [`barriers`] | build the instructions that the optimizer must not see through |
//! | | [`precision`] | corrects Vulkan's arithmetic where it is looser than the source's |
//! | | [`memory`] | makes each object a flat array, and each pointer two integers |

mod barriers;
mod bodies;
mod builtins;
mod descriptors;
mod host;
mod images;
mod interface;
mod library;
mod math;
mod memory;
mod precision;

use crate::dialects::kernels::{self, SPIR_KERNEL};
use crate::dialects::triple::Target;
use crate::dialects::types::NEEDED_WIDTHS;
use crate::ir::{Error, Function, Inst, LLVM_VERSION, Module, Opcode, Remark, Result, Session, bail};
use crate::utils::data_layout;
use crate::utils::stand_ins;
use interface::Interface;

const TRIPLE: &str = "spirv1.6-unknown-vulkan1.3-compute";
const DATA_LAYOUT: &str = if LLVM_VERSION >= 23 {
    "e-ve-i64:64-n8:16:32:64-G10"
} else {
    "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-n8:16:32:64-G10"
};
/// Those of all the targets that kernels come from.
const ADDRESS_SPACES: std::ops::RangeInclusive<u32> = 0..=5;

pub struct Options {
    /// Functions that are kernels although they lack a kernel's calling convention.
    pub kernels: Vec<String>,
    /// The path of libclc's bitcode for `nvptx64`.
    pub library: String,
    /// Whether a module without a kernel is an error.
    pub is_strict: bool,
    /// False if the device's own arithmetic will do, as under `-cl-fast-relaxed-math`.
    pub is_precise: bool,
    /// Whether each division and square root gives the nearest number, whatever `!fpmath` allows.
    pub is_correctly_rounded: bool,
}

impl Default for Options {
    /// Without the variable, the library is where Debian has it.
    fn default() -> Self {
        let library =
            std::env::var("GPU_LEGALIZE_LIBCLC").unwrap_or_else(|_| "/usr/lib/clc/nvptx64--.bc".to_owned());
        Self { kernels: Vec::new(), library, is_strict: false, is_precise: true, is_correctly_rounded: false }
    }
}

pub fn has_work(module: Module, options: &Options) -> bool {
    let is_done =
        |name: &String| module.function(name).is_some_and(|kernel| kernel.attribute("hlsl.shader").is_some());
    options.is_strict || !options.kernels.iter().all(is_done) || !kernels_of(module).is_empty()
}

fn kernels_of(module: Module) -> Vec<Function> {
    module.definitions().filter(|&function| kernels::has_kernel_convention(function)).collect()
}

/// Leaves each kernel as one function for the optimizer, with its arguments as they are.
pub fn open(session: &Session, options: &Options) -> Result {
    let module = session.module();
    if !module.is_little_endian() {
        bail!("the module is big-endian, and Vulkan is not; compile for another target");
    }
    let packs_vectors = module.data_layout().split('-').any(|part| part == "ve");
    if packs_vectors && !module.named_metadata(c"opencl.ocl.version").is_empty() {
        bail!(
            "for Vulkan's triple, this clang gives vectors another layout than OpenCL's; use gpu-clang --vulkan"
        );
    }
    options.kernels.iter().try_for_each(|name| adopt(session, name))?;
    host::resolve_aliases(session);
    let kernels = kernels_of(module);
    if kernels.is_empty() {
        let way_out = "name one with --kernel or kernel=";
        bail!("the module has no kernel; {way_out}. {}", exports(module));
    }
    if let Some(&kernel) =
        kernels.iter().find(|it| !it.return_type().is_void() || it.signature().is_variadic())
    {
        bail!(
            kernel,
            "a kernel takes a fixed list of arguments and returns nothing; store its result in a buffer"
        );
    }
    if Target::of(module) != Target::Vulkan {
        session.set_triple(TRIPLE);
    }
    // For Vulkan's triple, clang's name would say that the source is HLSL.
    session.remove_named_metadata(c"llvm.ident");
    narrow_indices(session);
    bodies::complete(session, &kernels, &options.library)
}

/// Makes each kernel that [`open`] has left an entry point, and removes all else.
pub fn close(session: &Session, options: &Options) -> Result {
    let module = session.module();
    let kernels = kernels_of(module);
    host::refuse_constructors(session)?;
    kernels.iter().try_for_each(|&kernel| host::refuse_odd_floats(kernel))?;
    host::expand_relative_tables(session);
    session.remove_globals(|it| it.as_function().is_some_and(|it| it.is_defined() && !kernels.contains(&it)));
    let mut interface = Interface::new(session, &kernels)?;
    for &kernel in &kernels {
        images::lower(session, kernel, &mut interface)?;
        if barriers::lower(session, kernel) {
            interface.make_coherent(kernel);
        }
        precision::lower(session, kernel, options);
        bodies::check_calls(kernel)?;
    }
    let has_wide_memory = memory::flatten(session, &kernels, &mut interface)?;
    for &kernel in &kernels {
        session.remark(Remark::Passed, "Lowered", kernel, || "made an entry point of this kernel".to_owned());
    }
    interface.finish(session, options.is_precise)?;
    session.set_data_layout(DATA_LAYOUT);

    // `size_t` has 64 bits in every kernel. Pairs of words do as well, but for a division or an atomic.
    let is_wide = has_wide_memory || module.insts().into_iter().any(divides_64_bits);
    stand_ins::write_note(session, NEEDED_WIDTHS, &Vec::from_iter(is_wide.then_some(64)));
    Ok(())
}

fn divides_64_bits(inst: Inst) -> bool {
    use Opcode::*;
    matches!(inst.opcode(), UDiv | SDiv | URem | SRem) && inst.ty().scalar().bits() == Some(64)
}

/// A sentence with the first few names that could be a kernel's.
fn exports(module: Module) -> String {
    let exported = module.definitions().filter(|function| function.is_exported()).map(Function::name);
    let names: Vec<String> = exported.filter(|name| !name.starts_with("__clang")).take(20).collect();
    if names.is_empty() {
        "It exports no function".to_owned()
    } else {
        format!("It has: {}", names.join(", "))
    }
}

/// Gives the function of this name a kernel's calling convention.
fn adopt(session: &Session, name: &str) -> Result {
    let module = session.module();
    let missing = || Error::general(format!("the module defines no function '{name}'. {}", exports(module)));
    let global = module.globals().find(|global| global.name() == name).ok_or_else(missing)?;
    let body = global.aliasee().unwrap_or(global).as_function();
    let mut kernel = body.filter(|body| body.is_defined()).ok_or_else(missing)?;
    if kernel.value() != global {
        session.rename(global, "alias");
        let body = kernel;
        kernel = session.edit(body).declare(name, body.signature(), &[]);
        let editor = session.edit(kernel);
        let build = editor.at_end(editor.append_block(""));
        let result = build.call(body, &kernel.arguments().collect::<Vec<_>>()).value();
        build.ret(Some(result).filter(|result| !result.ty().is_void()));
    }
    session.set_calling_convention(kernel, SPIR_KERNEL);
    Ok(())
}

/// Has the optimizer compute indices in 32 bits. Each pointer keeps its size.
fn narrow_indices(session: &Session) {
    let module = session.module();
    let pointer = |space: u32| {
        let bits =
            8 * module.size_of(module.int_type(8).pointer_in(space)).expect("a pointer has a size").stored;
        format!("p{space}:{bits}:{bits}:{bits}:{}", bits.min(32))
    };
    data_layout::narrow(session, &Vec::from_iter(ADDRESS_SPACES.map(pointer)));
}
