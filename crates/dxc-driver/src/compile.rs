//! From HLSL to validated SPIR-V.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use gpu_spirv_fixups::Binary;

use crate::options::{Debug, Options};
use crate::tokens::{self, Kind};
use crate::{Result, Tools, cache, for_front_end, header, literals, outputs, respell};

/// dxc's name for each stage that clang compiles for Vulkan, and clang's.
const STAGES: [(&str, &str); 4] = [("vs", "vertex"), ("ps", "pixel"), ("cs", "compute"), ("lib", "library")];
/// The entry point that clang is given. The plugin builds the real one.
const PLACEHOLDER: &str = "__gpu_entry";
/// The back end uses each extension that it may, so it is allowed only those that nothing else can stand in for.
const NEEDED_EXTENSIONS: [&str; 2] = ["SPV_KHR_maximal_reconvergence", "SPV_EXT_fragment_shader_interlock"];
const DEMOTE: &str = "SPV_EXT_demote_to_helper_invocation";
/// clang warns of conversions that dxc makes in silence, and of the overloads that it has for dxc's sake.
const QUIET: [&str; 6] = [
    "-Wno-conversion",
    "-Wvector-conversion",
    "-Wno-deprecated-declarations",
    "-Wno-deprecated-builtins",
    "-Wno-hlsl-dxc-compatability",
    "-Wno-hlsl-implicit-binding",
];

struct Compilation<'a> {
    tools: &'a Tools,
    options: &'a Options,
    input: &'a Path,
    /// As clang names it.
    stage: &'static str,
    model: (u32, String),
    scratch: tempfile::TempDir,
}

/// What clang compiles.
struct Adapted {
    header: String,
    /// The respelled source, and the entry point that clang is given.
    text: String,
}

pub fn run(tools: &Tools, options: &Options) -> Result {
    if let Some(flag) = &options.refused {
        return Err(format!("it cannot honour {flag}; do without it"));
    }
    let input = options.input.as_deref().ok_or("no file to compile was given")?;
    fs::File::open(input).map_err(|error| format!("cannot read {}: {error}", input.display()))?;
    let (stage, model) = read_profile(&options.profile)?;
    let scratch = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let compilation = Compilation { tools, options, input, stage, model, scratch };

    let source = compilation.preprocess()?;
    let outputs = &options.outputs;
    if outputs.writes_dependencies || outputs.only_lists_dependencies {
        outputs::write_dependencies(options, &read(&compilation.file("dependencies"))?)?;
    }
    if outputs.only_preprocesses {
        return outputs::write(outputs.preprocessed.as_deref(), source.as_bytes());
    } else if outputs.only_lists_dependencies {
        return Ok(());
    }
    let module = compilation.compile(&compilation.adapt(&source)?)?;
    if options.emits_ir {
        return outputs::write(outputs.text.as_deref().or(outputs.binary.as_deref()), &read(&module)?);
    }
    let bytes = read(&module)?;
    let binary = Binary::read(&bytes)?;
    if let Some(extension) = binary.extensions().find(|extension| !compilation.allows(extension)) {
        return Err(format!("the shader needs {extension}; allow it with -fspv-extension={extension}"));
    }
    compilation.validate(&module)?;
    outputs::write_module(options, &bytes, &binary)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| format!("clang has left no {}: {error}", path.display()))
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

impl Compilation<'_> {
    fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn allows(&self, extension: &str) -> bool {
        let names = |allowed: &String| {
            allowed == extension
                || allowed == "DXC"
                || (allowed == "KHR" && extension.starts_with("SPV_KHR_"))
        };
        self.options.extensions.is_empty() || self.options.extensions.iter().any(names)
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

    /// Gives the source with its includes and macros expanded, under the macros that dxc defines.
    fn preprocess(&self) -> Result<String> {
        let (options, output) = (self.options, self.file("preprocessed"));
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
            self.file("dependencies").display().to_string(),
            "-MT".to_owned(),
            outputs::for_make(target.map_or(self.input, PathBuf::as_path)),
        ];
        let mut clang = self.clang();
        clang.arg("-Wno-microsoft").args(for_front_end(flags));
        clang
            .args(&options.for_preprocessor)
            .args(&options.for_clang)
            .args(["-Xclang", "-E", "-Fc"])
            .arg(&output);
        self.pass_on(&self.output_of(clang.arg("--").arg(self.input))?)?;
        Ok(String::from_utf8_lossy(&read(&output)?).into_owned())
    }

    fn adapt(&self, source: &str) -> Result<Adapted> {
        let parameter =
            |name: &str| self.options.parameters.iter().rev().find_map(|it| it.strip_prefix(name));
        // `-fvk-bind-register` leaves no set to choose.
        let source = match parameter("default-set=").filter(|_| parameter("register=").is_none()) {
            Some(set) => &respell::name_spaces(&tokens::split(source), set),
            None => source,
        };
        let tokens = tokens::split(source);
        let names: BTreeSet<&str> =
            tokens.iter().filter(|token| token.kind == Kind::Name).map(|token| token.text).collect();
        let respelled =
            respell::respell(&tokens, self.tools.version >= 23).map_err(|(position, message)| {
                self.report(&format!("{position}: error: gpu-clang: {message}\n")).err().unwrap_or_default()
            })?;
        let mut text = header::PROLOGUE.to_owned();
        if self.options.is_row_major {
            text += &(respell::pack_matrix("row_major", 0) + "\n");
        }
        text += &respelled;
        let entry = &self.options.entry;
        if self.stage != "library" {
            if !names.contains(entry.as_str()) {
                return Err(format!(
                    "{} has no function '{entry}'; name the entry point with -E",
                    self.input.display()
                ));
            }
            let threads = if self.stage == "compute" { "[numthreads(1, 1, 1)]" } else { "" };
            text += &format!(
                "# 1 \"<-E {entry}>\" 3\n[[clang::annotate(\"gpu::entry\")]] {threads} \
                 void {PLACEHOLDER}() {{ __gpu::keep(__builtin_addressof({entry})); }}\n"
            );
        }
        Ok(Adapted { header: header::text(self.tools.version, &names), text })
    }

    fn compile(&self, Adapted { header, text }: &Adapted) -> Result<PathBuf> {
        let mut done = self.run_clang(header, text, self.options.language_version != "202x")?;
        let messages = String::from_utf8_lossy(&done.stderr).into_owned();
        let types = literals::read(&messages);
        if !types.is_empty() {
            done = self.run_clang(header, &literals::spell_out(text, &types), false)?;
        }
        self.pass_on(&done).map(|()| self.file("module"))
    }

    fn run_clang(&self, header: &str, text: &str, has_open_literals: bool) -> Result<Output> {
        if let Some(precompiled) = self.precompile(header) {
            let done = self.run_with_plugin(Some(&precompiled), text, has_open_literals)?;
            if !cache::discard_if_suspect(&precompiled, &done) {
                return Ok(done);
            }
        }
        self.run_with_plugin(None, &format!("{header}{text}"), has_open_literals)
    }

    fn precompile(&self, header: &str) -> Option<PathBuf> {
        // Such a flag may change what clang does with a header, and may be another for each shader.
        if self.options.for_clang.iter().any(|flag| flag.ends_with("Xclang")) {
            return None;
        }
        let mut clang = self.clang();
        clang.arg(self.options.level).args(&self.options.for_clang);
        cache::precompiled(self.tools, clang, header)
    }

    fn run_with_plugin(
        &self,
        precompiled: Option<&Path>,
        text: &str,
        has_open_literals: bool,
    ) -> Result<Output> {
        let (options, source, module) = (self.options, self.file("source.hlsl"), self.file("module"));
        fs::write(&source, text).map_err(|error| format!("cannot write {}: {error}", source.display()))?;
        let mut parameters = options.parameters.clone();
        parameters.push(format!("spirv=1.{}", options.environment.1));
        let mut clang = self.clang();
        if let Some(file) = precompiled {
            clang.args(["-Xclang", "-include-pch", "-Xclang"]).arg(file);
        }
        if has_open_literals {
            parameters.push("open-literals".to_owned());
            clang.args(for_front_end(["-ferror-limit", "0"]));
        }
        clang.env("GPU_LEGALIZE_HLSL", parameters.join(";")).args(self.tools.plugin_flags());
        clang.args([options.level, "-E", PLACEHOLDER]).args(QUIET);
        // The plugin reads this in the command line.
        clang.args(["-Xclang", &format!("-D__gpu_language={}", options.language_version)]);

        let mut extensions: Vec<&str> =
            NEEDED_EXTENSIONS.into_iter().filter(|extension| self.allows(extension)).collect();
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
        clang.args(&options.for_clang).args(output).arg(&module).arg(&source);
        self.output_of(&mut clang)
    }

    fn validate(&self, module: &Path) -> Result {
        if !self.options.validates {
            return Ok(());
        }
        let layout = self.options.parameters.iter().rfind(|parameter| parameter.starts_with("layout="));
        let layout = match layout.map(String::as_str) {
            Some("layout=dx" | "layout=scalar") => "--scalar-block-layout",
            _ => "--relax-block-layout",
        };
        self.tools.validate(module, &["--target-env", self.options.environment.0, layout])
    }

    fn output_of(&self, clang: &mut Command) -> Result<Output> {
        clang
            .stdout(Stdio::inherit())
            .output()
            .map_err(|error| format!("cannot run {}: {error}", self.tools.clang))
    }

    /// Passes on the messages of a run of clang, and fails if that did.
    fn pass_on(&self, done: &Output) -> Result {
        let messages: String = String::from_utf8_lossy(&done.stderr).lines().map(tidy_message).collect();
        self.report(&messages)?;
        crate::judge(done.status)
    }

    fn report(&self, messages: &str) -> Result {
        let Some(path) = &self.options.outputs.messages else {
            eprint!("{messages}");
            return Ok(());
        };
        let file = fs::File::options().create(true).append(true).open(path);
        file.and_then(|mut file| file.write_all(messages.as_bytes()))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}

/// Puts the position first, where the plugin could only put it after `error:`, and takes the disguises off names.
fn tidy_message(line: &str) -> String {
    let moved = || {
        let (severity, rest) =
            line.split_once(": ").filter(|(severity, _)| matches!(*severity, "error" | "warning"))?;
        let (position, message) =
            rest.split_at([": gpu-", ": verify<gpu-"].iter().find_map(|pass| rest.find(pass))?);
        Some(format!("{position}: {severity}{message}"))
    };
    let line = moved().unwrap_or_else(|| line.to_owned());
    // A line of source keeps its length, or the caret under it would point elsewhere.
    let is_source = line.trim_start().trim_start_matches(|it: char| it.is_ascii_digit()).starts_with(" | ");
    if is_source {
        line.replace("__gpu_SV_", "      SV_") + "\n"
    } else {
        line.replace("__gpu::", "").replace("__gpu_", "") + "\n"
    }
}
