//! Writes the files that the command line asks for.

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use gpu_spirv_fixups::Binary;

use crate::Result;
use crate::options::Options;

const BYTES_IN_LINE: usize = 12;

/// Runs `compile`. If that fails, it leaves no output, not even an older one that a build could take for the new.
pub fn with_all_or_none(options: &Options, compile: impl FnOnce() -> Result) -> Result {
    let (outputs, dependencies) = (&options.outputs, dependency_file(options));
    let files = [&outputs.binary, &outputs.text, &outputs.header, &outputs.preprocessed, &dependencies];
    let input = options.input.as_ref().and_then(|input| input.canonicalize().ok());
    let mut all = files.into_iter().chain([&outputs.messages]).flatten();
    if let Some(file) = all.find(|file| input.is_some() && file.canonicalize().ok() == input) {
        return Err(format!("{} is both the source and an output", file.display()));
    }
    if let Some(messages) = &outputs.messages {
        write(Some(messages), b"")?;
    }
    compile().inspect_err(|_| files.into_iter().flatten().for_each(|file| remove(file)))
}

/// Removes a plain file, and leaves a link or a device.
pub fn remove(file: &Path) {
    if file.symlink_metadata().is_ok_and(|it| it.is_file()) {
        let _ = fs::remove_file(file);
    }
}

/// Without a path, or with `-`, it writes to standard output.
pub fn write(path: Option<&Path>, bytes: &[u8]) -> Result {
    match path.filter(|path| *path != Path::new("-")) {
        Some(path) => {
            fs::write(path, bytes).map_err(|error| format!("cannot write {}: {error}", path.display()))
        }
        None => {
            std::io::stdout().write_all(bytes).map_err(|error| format!("cannot write the output: {error}"))
        }
    }
}

pub fn write_module(options: &Options, bytes: &[u8], binary: &Binary) -> Result {
    let outputs = &options.outputs;
    if let Some(path) = &outputs.binary {
        write(Some(path), bytes)?;
    }
    if let Some(path) = &outputs.header {
        let name = outputs.variable.clone().unwrap_or_else(|| format!("g_{}", options.entry));
        write(Some(path), c_array(&name, bytes).as_bytes())?;
    }
    if outputs.text.is_some() || (outputs.binary.is_none() && outputs.header.is_none()) {
        write(outputs.text.as_deref(), binary.text().as_bytes())?;
    }
    Ok(())
}

fn c_array(name: &str, bytes: &[u8]) -> String {
    let mut text = format!("const unsigned char {name}[] = {{\n");
    for line in bytes.chunks(BYTES_IN_LINE) {
        let numbers: Vec<String> = line.iter().map(|byte| format!("{byte:#04x},")).collect();
        let _ = writeln!(text, "  {}", numbers.join(" "));
    }
    text + "};\n"
}

/// That of `-MF`. For `-MD` alone it is named after the source, and `-M` alone has none.
fn dependency_file(options: &Options) -> Option<PathBuf> {
    let named_after_source = || options.input.as_ref().map(|input| input.with_extension("d"));
    options
        .outputs
        .dependencies
        .clone()
        .or_else(named_after_source)
        .filter(|_| options.outputs.writes_dependencies)
}

pub fn write_dependencies(options: &Options, rule: &[u8]) -> Result {
    write(dependency_file(options).as_deref(), rule)
}

/// A path as the target of a rule of Make.
pub fn for_make(path: &Path) -> String {
    path.display().to_string().replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
}
