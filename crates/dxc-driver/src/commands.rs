//! The command lines that clang gets for one shader.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::options::{Debug, Options};
use crate::{Result, Tools, outputs, respell};

/// dxc's name for each stage that clang compiles for Vulkan, and clang's.
const STAGES: [(&str, &str); 4] = [("vs", "vertex"), ("ps", "pixel"), ("cs", "compute"), ("lib", "library")];
/// The entry point that clang is given. The plugin builds the real one.
pub const PLACEHOLDER: &str = "__gpu_entry";
/// The back end uses each extension that it may, so it is allowed only those that nothing else can stand in for.
const NEEDED_EXTENSIONS: [&str; 2] = ["SPV_KHR_maximal_reconvergence", "SPV_EXT_fragment_shader_interlock"];
const DEMOTE: &str = "SPV_EXT_demote_to_helper_invocation";
/// clang warns of conversions that dxc makes in silence, and of the overloads that it has for dxc's sake.
const QUIET: [&str; 7] = [
    "-Wno-conversion",
    "-Wvector-conversion",
    "-Wno-deprecated-declarations",
    "-Wno-deprecated-builtins",
    "-Wno-hlsl-dxc-compatability",
    "-Wno-hlsl-implicit-binding",
    // `respell` writes `a + 0 << b`.
    "-Wno-shift-op-parentheses",
];

/// These keep the optimizer from what suits only a CPU. They are options of the process, so the plugin cannot set them.
const FOR_GPUS: [[&str; 2]; 3] = [
    // With them, each `break` and `return` out of a scope becomes a store of a number and a switch on it.
    ["-Xclang", "-disable-lifetime-markers"],
    // It sinks the arithmetic of an unrolled loop below all its loads, whose values then all need a register.
    ["-mllvm", "-instcombine-code-sinking=false"],
    // A driver makes a select of a branch where that pays, and can never make a branch of a select.
    ["-mllvm", "-phi-node-folding-threshold=0"],
];

pub struct Commands<'a> {
    tools: &'a Tools,
    options: &'a Options,
    /// As clang names it.
    pub stage: &'static str,
    model: (u32, String),
}

/// dxc takes an older shader model for 6.0.
fn read_profile(profile: &str) -> Result<(&'static str, (u32, String))> {
    let parts: Vec<&str> = profile.split('_').collect();
    let [stage, major, minor] = parts[..] else {
        return Err(format!("-T takes a profile such as ps_6_0, and not '{profile}'"));
    };
    let model = if matches!(major, "4" | "5") {
        (6, "0".to_owned())
    } else {
        (major.parse().unwrap_or(0), minor.to_owned())
    };
    let (_, stage) = STAGES
        .iter()
        .find(|row| row.0 == stage)
        .ok_or_else(|| format!("-T {profile}: {}", respell::STAGES_REFUSED))?;
    Ok((stage, model))
}

fn for_front_end(flags: impl IntoIterator<Item: Into<String>>) -> impl Iterator<Item = String> {
    flags.into_iter().flat_map(|flag| ["-Xclang".to_owned(), flag.into()])
}

impl<'a> Commands<'a> {
    pub fn new(tools: &'a Tools, options: &'a Options) -> Result<Self> {
        let (stage, model) = read_profile(&options.profile)?;
        Ok(Self { tools, options, stage, model })
    }

    fn clang(&self) -> Command {
        let (mut clang, (_, version)) = (self.tools.dxc(), self.options.environment);
        let prefix = STAGES.iter().find(|row| row.1 == self.stage).map_or("", |row| row.0);
        clang.args(["-spirv", "-Vd", "-fno-crash-diagnostics", "-Qunused-arguments", "-hlsl-no-stdinc"]);
        clang.arg(format!("-T{prefix}_{}_{}", self.model.0, self.model.1));
        // clang's driver knows only Vulkan 1.2 and 1.3. The plugin asks the back end for older versions of SPIR-V.
        let system = if version == 6 { "vulkan1.3" } else { "vulkan1.2" };
        clang.arg(format!("-fspv-target-env={system}"));
        clang
    }

    /// Expands the includes and macros of the user's source, under the macros that dxc defines.
    pub fn preprocess(&self, input: &Path, output: &Path, dependencies: &Path) -> Command {
        let options = self.options;
        let target = options
            .outputs
            .binary
            .as_ref()
            .or(options.outputs.header.as_ref())
            .or(options.outputs.text.as_ref());
        let flags = [
            "-U__HLSL_VERSION".to_owned(),
            format!("-D__HLSL_VERSION={}", options.language_version.replace("202x", "2029")),
            "-D__hlsl_dx_compiler=1".to_owned(),
            format!("-D__SHADER_TARGET_MAJOR={}", self.model.0),
            format!("-D__SHADER_TARGET_MINOR={}", self.model.1),
            "-D__SPIRV_MAJOR_VERSION__=1".to_owned(),
            format!("-D__SPIRV_MINOR_VERSION__={}", options.environment.1),
            // With these, an include may have backslashes, and is also sought beside each file that is open.
            "-fms-extensions".to_owned(),
            "-fms-compatibility".to_owned(),
            "-dependency-file".to_owned(),
            dependencies.display().to_string(),
            "-MT".to_owned(),
            outputs::for_make(target.map_or(input, PathBuf::as_path)),
        ];
        let mut clang = self.clang();
        clang.arg("-Wno-microsoft").args(for_front_end(flags));
        clang
            .args(&options.for_preprocessor)
            .args(&options.for_clang)
            .args(["-Xclang", "-E", "-Fc"])
            .arg(output);
        clang.arg("--").arg(input);
        clang
    }

    /// Expands a header, and keeps its `#define`s. It lacks the output and the input.
    pub fn preprocess_header(&self) -> Command {
        let mut clang = self.clang();
        clang.args(&self.options.for_clang).args(for_front_end(["-E", "-dD"])).arg("-Fc");
        clang
    }

    pub fn compile(&self, source: &Path, module: &Path, has_open_literals: bool) -> Command {
        let options = self.options;
        let mut parameters = options.parameters.clone();
        parameters.push(format!("spirv=1.{}", options.environment.1));
        let mut clang = self.clang();
        if has_open_literals {
            parameters.push("open-literals".to_owned());
            clang.args(for_front_end(["-ferror-limit", "0"]));
        }
        clang.env("GPU_LEGALIZE_HLSL", parameters.join(";")).args(self.tools.plugin_flags());
        clang.args([options.level, "-E", PLACEHOLDER]).args(QUIET).args(FOR_GPUS.as_flattened());
        if !options.emits_ir {
            crate::hand_over_constructs(&mut clang);
        }
        // The plugin reads this in the command line.
        clang.args(["-Xclang", &format!("-D__gpu_language={}", options.language_version)]);

        let mut extensions: Vec<&str> =
            NEEDED_EXTENSIONS.into_iter().filter(|extension| options.allows(extension)).collect();
        // As with dxc, a discard demotes only if the target has that built in, or the user names the extension.
        let demotes =
            options.environment.1 == 6 || options.extensions.iter().any(|extension| extension == DEMOTE);
        extensions.extend(demotes.then_some(DEMOTE));
        match options.debug {
            // Asking for remarks that no pass has gives each instruction its line, for errors, and the module none.
            Debug::None => clang.args(["-Xclang", "-Rpass=^$"]),
            Debug::Lines => clang.arg("-gline-tables-only"),
            Debug::Full => clang.args(["-g", "-mllvm", "-spv-emit-nonsemantic-debug-info"]),
        };
        if options.debug == Debug::Full
            || options.for_clang.iter().any(|flag| flag.contains("nonsemantic-debug-info"))
        {
            extensions.push("SPV_KHR_non_semantic_info");
        }
        // clang allows every extension unless at least one is named, so this one always is.
        extensions.push("SPV_KHR_16bit_storage");
        clang.args(extensions.iter().map(|extension| format!("-fspv-extension={extension}")));
        let output: &[&str] = if options.emits_ir { &["-Xclang", "-emit-llvm", "-Fc"] } else { &["-Fo"] };
        clang.args(&options.for_clang).args(output).arg(module).arg(source);
        clang
    }
}
