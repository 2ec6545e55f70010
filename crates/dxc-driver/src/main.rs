//! The program behind `gpu-clang`: it gives clang, with the plugin loaded, the command line of dxc.
//!
//! ```text
//! gpu-dxc-driver LLVM_VERSION CLANG PLUGIN SPIRV_VAL HLSL_HEADERS ARGUMENT...
//! ```
//!
//! | File | Does |
//! |---|---|
//! | [`options`] | reads dxc's flags |
//! | [`compile`], [`commands`] | run clang's preprocessor, then clang, then the validator |
//! | [`tokens`], [`respell`] | spell a few words of the preprocessed source as clang can read them |
//! | [`literals`] | gives literals the types that they have before HLSL 202x |
//! | [`header`] | supplies the types and intrinsics that clang lacks |
//! | [`library`], [`cache`] | give clang only the part of that and of `hlsl.h` that the shader can reach |
//! | [`clang`] | starts clang once for both its preprocessor and its compiler |
//! | [`kernels`] | compiles kernels, under `--vulkan` |
//! | [`outputs`] | writes the files that were asked for |

#![forbid(unsafe_code)]

mod cache;
mod clang;
mod commands;
mod compile;
mod header;
mod kernels;
mod library;
mod literals;
mod options;
mod outputs;
mod respell;
mod tokens;

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitCode};

use options::Options;

/// The error is a message. An empty one stands for those that a tool has printed.
type Result<T = ()> = std::result::Result<T, String>;

/// What the script `gpu-clang` has found or installed.
pub struct Tools {
    version: u32,
    clang: String,
    plugin: String,
    validator: String,
    /// The folder of `hlsl.h`.
    headers: String,
}

impl Tools {
    /// clang in its mode for dxc.
    fn dxc(&self) -> Command {
        let mut clang = Command::new(&self.clang);
        clang.args(["--driver-mode=dxc", "-Xclang", &format!("-isystem{}", self.headers)]);
        clang
    }

    fn validate(&self, module: &Path, flags: &[&str]) -> Result {
        let done = Command::new(&self.validator).args(flags).arg(module).output();
        let done = done.map_err(|error| format!("cannot run {}: {error}", self.validator))?;
        if done.status.success() {
            return Ok(());
        }
        Err(format!(
            "spirv-val command failed; please report this shader:\n{}",
            String::from_utf8_lossy(&done.stderr).trim_end()
        ))
    }

    fn plugin_flags(&self) -> [String; 2] {
        ["-Xclang".to_owned(), format!("-fpass-plugin={}", self.plugin)]
    }
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            if !message.is_empty() {
                eprintln!("error: gpu-clang: {message}");
            }
            ExitCode::FAILURE
        }
    }
}

fn run() -> Result {
    let words = std::env::args_os()
        .skip(1)
        .map(|word| word.into_string().map_err(|word| format!("{word:?} is not UTF-8")));
    let words: Vec<String> = words.collect::<Result<_>>()?;
    let Some(([version, clang, plugin, validator, headers], words)) =
        words.split_first_chunk().map(|(it, rest)| (it.clone(), rest))
    else {
        return Err("this program is run by the script gpu-clang".to_owned());
    };
    let tools = Tools { version: version.parse().unwrap_or(0), clang, plugin, validator, headers };
    let replace_process = |clang: &mut Command| Err(format!("cannot run {}: {}", tools.clang, clang.exec()));

    let expanded = options::expand_files(words.iter().cloned())?;
    if expanded.iter().any(|word| word == "--vulkan") {
        return kernels::run(&tools, &expanded);
    }
    if !options::has_profile(&expanded) {
        let plugin = [
            "--start-no-unused-arguments",
            &format!("-fpass-plugin={}", tools.plugin),
            "--end-no-unused-arguments",
        ];
        return replace_process(Command::new(&tools.clang).args(plugin).args(words));
    }
    let options = Options::read(&expanded)?;
    if options.is_spirv {
        outputs::with_all_or_none(&options, || compile::run(&tools, &options))
    } else if options.emits_ir || has_directx(&tools) {
        replace_process(tools.dxc().args(tools.plugin_flags()).args(&options.for_directx))
    } else {
        Err("this clang has no back end for DirectX; add -spirv for Vulkan, or -Xclang -emit-llvm for DXIL's IR".to_owned())
    }
}

/// Has the plugin run the back end without its structurizer, unless the user has chosen a form.
fn hand_over_constructs(clang: &mut Command) {
    const FORM: &str = "GPU_LEGALIZE_FORM";
    if std::env::var_os(FORM).is_none() {
        clang.env(FORM, "spv");
    }
}

fn has_directx(tools: &Tools) -> bool {
    let targets = Command::new(&tools.clang).arg("--print-targets").output();
    targets.is_ok_and(|targets| String::from_utf8_lossy(&targets.stdout).contains("dxil"))
}

/// A tool that fails has said why, unless a signal has ended it.
fn judge(status: std::process::ExitStatus) -> Result {
    match status.code() {
        Some(0) => Ok(()),
        Some(_) => Err(String::new()),
        None => Err(format!("a tool has ended with {status}; it may have run out of memory")),
    }
}
