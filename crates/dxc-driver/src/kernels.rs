//! `--vulkan`: from OpenCL C, or from the IR of any front end, to a validated compute module.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, Tools, outputs};

const TRIPLE: &str = "spirv1.6-unknown-vulkan1.3-compute";
/// clang replaces a module's data layout with that of its back end. It has none for this triple.
const WITHOUT_BACK_END: &str = "spir64";
/// clang would claim every extension that it knows.
const EXTENSIONS: &str = "-cl-ext=-all,+cl_khr_fp16,+cl_khr_fp64,+cl_khr_byte_addressable_store,+cl_khr_3d_image_writes,\
    +cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,+cl_khr_local_int32_base_atomics,\
    +cl_khr_local_int32_extended_atomics,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,+__opencl_c_fp64,\
    +__opencl_c_images,+__opencl_c_3d_image_writes,+__opencl_c_read_write_images,+__opencl_c_generic_address_space,\
    +cl_clang_storage_class_specifiers";
const FOR_OPENCL: [&str; 6] = [
    "-DVULKAN=100",
    "-D__OPENCL_VERSION__=120",
    "-Xclang",
    EXTENSIONS,
    // The reflection has the arguments' names.
    "-fno-discard-value-names",
    // Asking for remarks that no pass has gives each instruction its line, for errors, and the module none.
    "-Rpass=^$",
];
/// Drivers give an `inline` function a body at every level.
const FOR_C: [&str; 3] = ["-fgnu89-inline", "-x", "cl"];
/// With one of these, clang's first run is the only one, and writes what the user asks for.
const WITHOUT_MODULE: [&str; 5] = ["-E", "-M", "-MM", "-fsyntax-only", "--help"];
/// The extensions of languages whose own compiler must make the IR.
const OTHER_LANGUAGES: [&str; 6] = ["rs", "cpp", "cc", "cu", "hip", "hlsl"];
/// The options of OpenCL that do without its limits of precision.
const RELAXED: [&str; 2] = ["-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations"];
/// clang's options whose value is the next word.
const WITH_VALUE: [&str; 13] = [
    "-MQ",
    "-idirafter",
    "-iquote",
    "-D",
    "-I",
    "-U",
    "-include",
    "-isystem",
    "-Xclang",
    "-mllvm",
    "-MF",
    "-MT",
    "-x",
];

struct Line {
    input: PathBuf,
    output: PathBuf,
    names_output: bool,
    /// For `gpu-lower-kernels`.
    parameters: Vec<String>,
    level: &'static str,
    is_text: bool,
    emits_ir: bool,
    for_clang: Vec<String>,
}

impl Line {
    fn read(words: &[String]) -> Result<Self> {
        let mut input: Option<PathBuf> = None;
        let mut output = None;
        let mut parameters = Vec::new();
        let mut for_clang = Vec::new();
        let mut rest = words.iter();
        while let Some(word) = rest.next() {
            let mut value = || rest.next().cloned().ok_or_else(|| format!("{word} needs a value"));
            match word.as_str() {
                "--vulkan" | "-c" | "-S" | "-emit-llvm" => {}
                "-o" => output = Some(value()?.into()),
                _ if word.starts_with("-o") => output = Some(word[2..].into()),
                _ if word == "-target" || word.starts_with("--target") => {
                    return Err(format!("--vulkan chooses the target; leave out {word}"));
                }
                "--kernel" => parameters.push(format!("kernel={}", value()?)),
                _ if word.starts_with("--kernel=") => parameters.push(word[2..].to_owned()),
                _ if WITH_VALUE.contains(&word.as_str()) => for_clang.extend([word.clone(), value()?]),
                _ if word.starts_with('-') => for_clang.push(word.clone()),
                _ if input.is_some() => {
                    return Err(format!("--vulkan compiles one file, and '{word}' is a second"));
                }
                _ => input = Some(word.into()),
            }
        }
        if let Some(parameter) =
            parameters.iter().find(|parameter| parameter.contains([';', '<', '>', '(', ')', ',']))
        {
            return Err(format!("--{parameter} is no name of a kernel; give the name that it has in the IR"));
        }
        let has = |flag: &str| words.iter().any(|word| word == flag);
        parameters.extend(RELAXED.into_iter().any(has).then(|| "no-precise".to_owned()));
        parameters
            .extend(has("-cl-fp32-correctly-rounded-divide-sqrt").then(|| "correctly-rounded".to_owned()));
        let input = input.ok_or("no file to compile was given")?;
        if has_extension(&input, &OTHER_LANGUAGES) {
            let way_out = "have its own compiler emit LLVM IR, and give that";
            return Err(format!("--vulkan reads OpenCL C, and {} is not; {way_out}", input.display()));
        }
        let level = match for_clang.iter().rfind(|flag| flag.starts_with("-O")).map(String::as_str) {
            _ if has("-cl-opt-disable") => "O0",
            Some("-O0") => "O0",
            Some("-O1") => "O1",
            Some("-O3") => "O3",
            _ => "O2",
        };
        let extension = match (has("-emit-llvm"), has("-S")) {
            (true, _) => "vulkan.ll",
            (_, true) => "spvasm",
            _ => "spv",
        };
        let names_output = output.is_some();
        let output = output
            .unwrap_or_else(|| Path::new(input.file_name().unwrap_or_default()).with_extension(extension));
        Ok(Self {
            input,
            output,
            names_output,
            parameters,
            level,
            is_text: has("-S"),
            emits_ir: has("-emit-llvm"),
            for_clang,
        })
    }
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|&extension| own == extension))
}

pub fn run(tools: &Tools, words: &[String]) -> Result {
    let line = Line::read(words)?;
    if tools.version < 22 {
        return Err("--vulkan needs LLVM 22 or later; set LLVM_VERSION".to_owned());
    }
    let input = line
        .input
        .canonicalize()
        .map_err(|error| format!("cannot read {}: {error}", line.input.display()))?;
    if line.output.canonicalize().is_ok_and(|output| output == input) {
        return Err(format!("{} is both the source and an output", line.input.display()));
    }
    compile(tools, &line).inspect_err(|_| outputs::remove(&line.output))
}

fn compile(tools: &Tools, line: &Line) -> Result {
    let scratch = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let module = scratch.path().join("module");
    let lowered = scratch.path().join("lowered.bc");
    let clang = |triple: &str| {
        let mut clang = Command::new(&tools.clang);
        clang.args([
            "-target",
            triple,
            "-fno-crash-diagnostics",
            "-Qunused-arguments",
            "-Wno-override-module",
        ]);
        clang.arg(format!("-fpass-plugin={}", tools.plugin));
        clang
    };
    // The first run optimizes and lowers the kernels in the data layout that they were written for.
    let mut first = clang(WITHOUT_BACK_END);
    let parameters = line.parameters.join(";");
    let passes = format!(
        "gpu-lower-kernels<stage=emitted;strict;{parameters}>,default<{}>,gpu-lower-kernels<{parameters}>",
        line.level
    );
    let has = |flag: &str| line.for_clang.iter().any(|word| word == flag);
    let is_cxx = |word: &String| word.to_lowercase().starts_with("-cl-std=clc++");
    if has_extension(&line.input, &["clcpp"]) || line.for_clang.iter().any(is_cxx) {
        first.args(FOR_OPENCL).args(["-x", "clcpp"]);
    } else if !has_extension(&line.input, &["ll", "bc"]) {
        first.args(FOR_OPENCL).args(FOR_C);
    }
    // clang would name a file of dependencies, and its target, after the temporary output.
    if has("-MD") || has("-MMD") {
        first.arg("-MF").arg(line.output.with_extension("d"));
        if !has("-MT") && !has("-MQ") {
            first.arg("-MQ").arg(&line.output);
        }
    }
    first.args(&line.for_clang);
    if WITHOUT_MODULE.into_iter().any(has) {
        if line.names_output {
            first.arg("-o").arg(&line.output);
        }
        return succeed(first.arg(&line.input));
    }
    first.env("GPU_LEGALIZE_PASSES", passes).args(["-O0", "-c", "-emit-llvm", "-o"]);
    succeed(first.arg(&lowered).arg(&line.input))?;
    let mut last = clang(TRIPLE);
    last.arg("-O0").arg(lowered);
    if !line.emits_ir {
        crate::hand_over_constructs(&mut last);
    }
    let form: &[&str] = if line.emits_ir { &["-S", "-emit-llvm"] } else { &["-c"] };
    succeed(last.args(form).arg("-o").arg(&module))?;

    if !line.emits_ir {
        tools.validate(&module, &["--target-env", "vulkan1.3"])?;
        if line.is_text {
            let disassembler = Path::new(&tools.validator).with_file_name("spirv-dis");
            return succeed(Command::new(disassembler).arg(&module).arg("-o").arg(&line.output));
        }
    }
    outputs::write(
        Some(&line.output),
        &fs::read(&module).map_err(|error| format!("clang has left no output: {error}"))?,
    )
}

/// The tool prints its own messages.
fn succeed(tool: &mut Command) -> Result {
    let status =
        tool.status().map_err(|error| format!("cannot run {}: {error}", tool.get_program().display()))?;
    crate::judge(status)
}
