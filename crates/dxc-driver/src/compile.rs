//! From HLSL to validated SPIR-V.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gpu_spirv_fixups::Binary;

use crate::clang::{self, Done, Waiting};
use crate::commands::{Commands, PLACEHOLDER};
use crate::library::Library;
use crate::options::Options;
use crate::tokens::{self, Kind};
use crate::{Result, Tools, cache, header, literals, outputs, respell};

/// How clang's errors start where it would suggest a name from the library.
const UNKNOWN_NAMES: [&str; 3] =
    ["error: use of undeclared", "error: unknown type name", "error: no template named"];

struct Compilation<'a> {
    tools: &'a Tools,
    options: &'a Options,
    commands: Commands<'a>,
    input: &'a Path,
    scratch: tempfile::TempDir,
}

pub fn run(tools: &Tools, options: &Options) -> Result {
    if let Some(flag) = &options.refused {
        return Err(format!("it cannot honour {flag}; do without it"));
    } else if tools.version < 22 {
        return Err("-spirv needs LLVM 22 or later; set LLVM_VERSION".to_owned());
    }
    let input = options.input.as_deref().ok_or("no file to compile was given")?;
    fs::File::open(input).map_err(|error| format!("cannot read {}: {error}", input.display()))?;
    let commands = Commands::new(tools, options)?;
    let scratch = tempfile::tempdir().map_err(|error| format!("cannot make a temporary folder: {error}"))?;
    let compilation = Compilation { tools, options, commands, input, scratch };

    let mut clang = compilation.start()?;
    let source = compilation.preprocess(&mut clang)?;
    let outputs = &options.outputs;
    if outputs.writes_dependencies || outputs.only_lists_dependencies {
        outputs::write_dependencies(options, &read(&compilation.file("dependencies"))?)?;
    }
    if outputs.only_preprocesses {
        return outputs::write(outputs.preprocessed.as_deref(), source.as_bytes());
    } else if outputs.only_lists_dependencies {
        return Ok(());
    }
    compilation.compile(clang, &source)?;
    let module = compilation.module();
    if options.emits_ir {
        return outputs::write(outputs.text.as_deref().or(outputs.binary.as_deref()), &read(&module)?);
    }
    let bytes = read(&module)?;
    let binary = Binary::read(&bytes)?;
    if let Some(extension) = binary.extensions().find(|extension| !options.allows(extension)) {
        return Err(format!("the shader needs {extension}; allow it with -fspv-extension={extension}"));
    }
    compilation.validate(&module)?;
    outputs::write_module(options, &bytes, &binary)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| format!("clang has left no {}: {error}", path.display()))
}

impl Compilation<'_> {
    fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn source(&self) -> PathBuf {
        self.file("source.hlsl")
    }

    fn module(&self) -> PathBuf {
        self.file("module")
    }

    fn has_open_literals(&self) -> bool {
        self.options.language_version != "202x"
    }

    fn start(&self) -> Result<Waiting> {
        // clang's driver wants to see the file.
        outputs::write(Some(&self.source()), b"")?;
        let command = self.commands.compile(&self.source(), &self.module(), self.has_open_literals());
        self.ran(Waiting::start(command, &self.file("messages")))
    }

    fn preprocess(&self, clang: &mut Waiting) -> Result<String> {
        let output = self.file("preprocessed");
        let command = self.commands.preprocess(self.input, &output, &self.file("dependencies"));
        self.pass_on(&self.ran(clang.run_first(&command))?)?;
        Ok(String::from_utf8_lossy(&read(&output)?).into_owned())
    }

    fn compile(&self, clang: Waiting, source: &str) -> Result {
        let (header, text) = self.adapt(source)?;
        let library = self.library(&header)?;
        let write =
            |library: String, text: &str| outputs::write(Some(&self.source()), (library + text).as_bytes());
        let run_again = |has_open_literals: bool| {
            self.ran(clang::run(&mut self.commands.compile(
                &self.source(),
                &self.module(),
                has_open_literals,
            )))
        };

        write(library.part_for(&text), &text)?;
        let mut done = self.ran(clang.finish())?;
        if UNKNOWN_NAMES.iter().any(|error| done.messages.contains(error)) {
            write(library.whole(), &text)?;
            done = run_again(self.has_open_literals())?;
        }
        let types = literals::read(&done.messages);
        if !types.is_empty() {
            let text = literals::spell_out(&text, &types);
            write(library.part_for(&text), &text)?;
            done = run_again(false)?;
        }
        self.pass_on(&done)
    }

    fn library(&self, header: &str) -> Result<Library> {
        let mut command = self.commands.preprocess_header();
        let flags: Vec<_> = command.get_args().map(ToOwned::to_owned).collect();
        let make = || {
            let (input, output) = (self.file("header.hlsl"), self.file("library"));
            outputs::write(Some(&input), header.as_bytes())?;
            let done = self.ran(clang::run(command.arg(&output).arg(&input)))?;
            if !done.status.success() {
                self.pass_on(&done)?;
            }
            Ok(Library::new(&String::from_utf8_lossy(&read(&output)?)).0)
        };
        cache::get(self.tools, (header, flags), make).map(Library)
    }

    /// Gives the header, and the respelled source with the entry point that clang is given.
    fn adapt(&self, source: &str) -> Result<(String, String)> {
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
        let mut text = header::MARK.to_owned();
        if self.options.is_row_major {
            text += &(respell::pack_matrix("row_major", 0) + "\n");
        }
        text += &respelled;
        let entry = &self.options.entry;
        if self.commands.stage != "library" {
            if !names.contains(entry.as_str()) {
                return Err(format!(
                    "{} has no function '{entry}'; name the entry point with -E",
                    self.input.display()
                ));
            }
            let threads = if self.commands.stage == "compute" { "[numthreads(1, 1, 1)]" } else { "" };
            text += &format!(
                "# 1 \"<-E {entry}>\" 3\n[[clang::annotate(\"gpu::entry\")]] {threads} \
                 void {PLACEHOLDER}() {{ __gpu::keep(__builtin_addressof({entry})); }}\n"
            );
        }
        Ok((header::text(self.tools.version, &names), text))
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

    fn ran<T>(&self, result: io::Result<T>) -> Result<T> {
        result.map_err(|error| format!("cannot run {}: {error}", self.tools.clang))
    }

    /// Passes on the messages of a run of clang, and fails if that did.
    fn pass_on(&self, done: &Done) -> Result {
        let messages: String = done.messages.lines().map(tidy_message).collect();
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
