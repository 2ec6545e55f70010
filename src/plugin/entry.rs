//! The symbol that `opt` and `clang` look up, and what it registers.

use std::ffi::{c_char, c_void};

use super::{host, parser, table};
use crate::ir::bridge::{self, Text};

const API_VERSION: u32 = if cfg!(with_vulkan) { 2 } else { 1 };
/// No LLVM has this version of the plugin API, so the host's loader fails in its own way.
const REFUSED: u32 = 0;

/// LLVM's `PassPluginLibraryInfo`.
#[repr(C)]
pub struct PluginInfo {
    api_version: u32,
    name: *const c_char,
    version: *const c_char,
    register: unsafe extern "C" fn(builder: *mut c_void),
    #[cfg(with_vulkan)]
    before_code_generation:
        unsafe extern "C" fn(*mut c_void, *mut c_void, std::ffi::c_int, *mut c_void) -> bool,
}

#[unsafe(no_mangle)]
extern "C" fn llvmGetPassPluginInfo() -> PluginInfo {
    let is_accepted = suits_host();
    #[cfg(with_vulkan)]
    // SAFETY: it acts only in a clang that `gpu-clang` has started, which has one thread here.
    unsafe {
        bridge::gpuWaitForSource()
    };
    // clang loads the plugin before it parses, and registers its passes only afterwards.
    #[cfg(with_vulkan)]
    if is_accepted && host::takes_part() {
        // SAFETY: it only adds to clang's list of plugins.
        unsafe { bridge::gpuRegisterSourceReader(read_source) };
    }
    PluginInfo {
        api_version: if is_accepted { API_VERSION } else { REFUSED },
        name: c"gpu-legalize".as_ptr(),
        version: concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast(),
        register,
        #[cfg(with_vulkan)]
        before_code_generation: super::code_generation::before,
    }
}

/// # Safety
/// The bridge has filled `source` in, and clang's declarations outlive the call.
#[cfg(with_vulkan)]
unsafe extern "C" fn read_source(source: &bridge::ParsedSource) {
    // SAFETY: the caller's promise.
    let unit = unsafe { crate::ir::clang::Unit::new(source) };
    crate::front_ends::hlsl::source::remember(unit);
}

/// # Safety
/// `start` is a block of a function.
#[cfg(with_vulkan)]
unsafe extern "C" fn is_vetoed(pass: Text, start: *mut c_void) -> bool {
    // SAFETY: the caller's promise.
    unsafe { crate::ir::Block::lend(start, |block| crate::back_ends::vetoes::skips(pass.bytes(), block)) }
}

/// Whether the host's LLVM is the one that the plugin is built for. Any other has another ABI.
fn suits_host() -> bool {
    // SAFETY: it only looks up symbols.
    let host = unsafe { bridge::gpuHostVersion() };
    let built_for = env!("GPU_LEGALIZE_LLVM_MAJOR");
    if host == 0 || host.to_string() == built_for {
        return true;
    }
    eprintln!("gpu-legalize: this plugin is built for LLVM {built_for}, but was loaded into LLVM {host}");
    // In two cases a refusal cannot reach the user. Before LLVM 17, `opt` ignores it and succeeds without legalizing.
    // And LLVM 22's `PluginInfo` is larger than an earlier host has room for, so returning one would corrupt its stack.
    if host < 17 || (cfg!(with_vulkan) && host < 22) {
        std::process::exit(1);
    }
    false
}

/// # Safety
/// `builder` is the host's `PassBuilder`.
unsafe extern "C" fn register(builder: *mut c_void) {
    // A host may make many builders; only the first sets the logger.
    let _ = env_logger::try_init_from_env(env_logger::Env::new().filter("GPU_LEGALIZE_LOG"));
    // SAFETY: the caller's promise.
    unsafe {
        for pass in table::PASSES {
            bridge::gpuRegisterName(builder, Text::new(pass.name()));
        }
        bridge::gpuRegisterNestingParser(builder, parser::refuse_nesting);
        register_parser(builder);
        if host::takes_part() {
            #[cfg(with_vulkan)]
            bridge::gpuRegisterVeto(builder, is_vetoed);
            for (point, passes) in host::extensions() {
                bridge::gpuExtendDefaultPipelines(builder, Text::new(&passes), point);
            }
        }
    }
}

#[cfg(with_llvm_plugin)]
unsafe fn register_parser(builder: *mut c_void) {
    use llvm_plugin::{PassBuilder, PipelineParsing};

    /// `llvm-plugin`'s own pass adapter has no name, skips `optnone` functions and hides LLVM's
    /// analyses. So ours goes straight into the manager, whose address is the wrapper's only field.
    fn parse<Manager>(text: &str, manager: &mut Manager, of_module: bool) -> PipelineParsing {
        const { assert!(size_of::<Manager>() == size_of::<*mut c_void>()) };
        // SAFETY: the wrapper is exactly one pointer, to a manager of the kind that `of_module` says.
        let added = unsafe { parser::add(Text::new(text), std::mem::transmute_copy(manager), of_module) };
        if added { PipelineParsing::Parsed } else { PipelineParsing::NotParsed }
    }

    // SAFETY: `builder` is the host's `PassBuilder`.
    let mut builder = unsafe { PassBuilder::from_raw(builder) };
    builder.add_module_pipeline_parsing_callback(|text, manager| parse(text, manager, true));
    builder.add_function_pipeline_parsing_callback(|text, manager| parse(text, manager, false));
}

#[cfg(not(with_llvm_plugin))]
unsafe fn register_parser(builder: *mut c_void) {
    // SAFETY: `builder` is the host's `PassBuilder`.
    unsafe { bridge::gpuRegisterParser(builder, parser::add) }
}
