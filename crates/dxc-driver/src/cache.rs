//! Keeps precompiled headers, since parsing `hlsl.h` and ours takes clang longer than all else in a typical shader.
//!
//! A file's name is a hash of all that it depends on, so no file is ever out of date. It gets that name only when it is
//! complete, so that compilers may run side by side, and may be killed.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use crate::Tools;

/// The oldest files go when there are more. A precompiled header and its source take about 2.5 MB.
const MOST_FILES: usize = 128;

/// `None` if the user has turned the cache off.
fn folder() -> Option<PathBuf> {
    match std::env::var_os("GPU_LEGALIZE_CACHE") {
        Some(chosen) if chosen.is_empty() => None,
        Some(chosen) => std::path::absolute(chosen).ok(),
        None => Some(dirs::cache_dir()?.join("gpu-legalize")),
    }
}

/// Finds or makes `header` as `clang` precompiles it. `None` if it cannot, and clang must parse the text.
pub fn precompiled(tools: &Tools, clang: Command, header: &str) -> Option<PathBuf> {
    let mut hasher = DefaultHasher::new();
    (header, Vec::from_iter(clang.get_args()), stamps(tools).ok()?).hash(&mut hasher);
    let folder = folder()?;
    let file = folder.join(format!("{:016x}.pch", hasher.finish()));
    if !file.exists() {
        precompile(clang, header, &folder, &file).ok()?;
    }
    Some(file)
}

/// Whether a run of clang may have failed because of this precompiled header. The file is then removed.
pub fn discard_if_suspect(file: &Path, done: &Output) -> bool {
    let names_it = |line: &str| {
        line.contains("error: ")
            && ["precompiled", "PCH", "AST file", ".pch"].iter().any(|word| line.contains(word))
    };
    let is_suspect = match done.status.code() {
        Some(0) => false,
        Some(1) => String::from_utf8_lossy(&done.stderr).lines().any(names_it),
        _ => true,
    };
    if is_suspect {
        let _ = fs::remove_file(file);
    }
    is_suspect
}

/// The path, the size and the time of clang and of each of its headers.
fn stamps(tools: &Tools) -> io::Result<Vec<(PathBuf, u64, SystemTime)>> {
    let headers = Path::new(&tools.headers);
    let mut files = vec![fs::canonicalize(&tools.clang)?, headers.join("hlsl.h")];
    for entry in fs::read_dir(headers.join("hlsl"))? {
        files.push(entry?.path());
    }
    let stamp = |file: PathBuf| {
        let metadata = file.metadata()?;
        Ok((file, metadata.len(), metadata.modified()?))
    };
    files.into_iter().map(stamp).collect()
}

fn precompile(mut clang: Command, header: &str, folder: &Path, file: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    remove_oldest(folder)?;
    // clang reads the source again when a message quotes it.
    let source = file.with_extension("hlsl");
    let mut text = NamedTempFile::new_in(folder)?;
    // For each shader, clang visits all declarations of each namespace, and so would load them. It enters no `extern`.
    write!(text, "extern \"C++\" {{\n{header}}}\n")?;
    publish(text, &source)?;

    let output = NamedTempFile::new_in(folder)?;
    // Another compiler may write the same source again, so its time must not count.
    let flags = ["-emit-pch", "-fpch-instantiate-templates", "-fno-pch-timestamp"];
    clang.args(crate::for_front_end(flags)).arg("-Fo").arg(output.path()).arg(&source);
    if !clang.stderr(Stdio::null()).status()?.success() {
        return Err(io::ErrorKind::InvalidData.into());
    }
    publish(output, file)
}

fn publish(temporary: NamedTempFile, file: &Path) -> io::Result<()> {
    // clang replaces its output, so the open file may be another.
    File::open(temporary.path())?.sync_all()?;
    temporary.persist(file)?;
    Ok(())
}

/// Only files with our kinds of names count, since the user may have chosen a folder that holds others.
fn remove_oldest(folder: &Path) -> io::Result<()> {
    let is_ours = |entry: &fs::DirEntry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        matches!(name.split_once('.'), Some((hash, "pch" | "hlsl")) if hash.len() == 16 && u64::from_str_radix(hash, 16).is_ok())
    };
    let mut files: Vec<fs::DirEntry> = fs::read_dir(folder)?.flatten().filter(is_ours).collect();
    files.sort_by_cached_key(|entry| entry.metadata().and_then(|it| it.modified()).ok());
    for entry in files.iter().rev().skip(MOST_FILES) {
        let _ = fs::remove_file(entry.path());
    }
    Ok(())
}
