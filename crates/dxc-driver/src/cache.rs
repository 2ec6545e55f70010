//! Keeps each [library](crate::library) that clang has preprocessed, in the user's folder for caches.
//!
//! A file's name is a hash of all that it depends on, so no file is ever out of date. It gets that name only when it is
//! complete, so compilers may run side by side, and may be killed. Without a cache, all works and takes longer.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::NamedTempFile;

use crate::{Result, Tools};

const EXTENSION: &str = "hlsl-library";
/// The oldest files go when there are more. Each takes about 0.6 MB.
const MOST_FILES: usize = 64;

/// What `make` gives, or gave before with these tools and this key.
pub fn get(tools: &Tools, key: impl Hash, make: impl FnOnce() -> Result<String>) -> Result<String> {
    let (Some(folder), Ok(stamps)) = (folder(), stamps(tools)) else { return make() };
    let file = folder.join(hash((key, stamps))).with_extension(EXTENSION);
    if let Some(text) = read(&file) {
        return Ok(text);
    }
    let text = make()?;
    let _ = write(&folder, &file, &text);
    Ok(text)
}

/// `None` if the user has turned the cache off.
fn folder() -> Option<PathBuf> {
    match std::env::var_os("GPU_LEGALIZE_CACHE") {
        Some(chosen) if chosen.is_empty() => None,
        Some(chosen) => Some(chosen.into()),
        None => Some(dirs::cache_dir()?.join("gpu-legalize")),
    }
}

fn hash(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// The path, the size and the time of this program, of clang and of each of its headers.
fn stamps(tools: &Tools) -> io::Result<Vec<(PathBuf, u64, SystemTime)>> {
    let headers = Path::new(&tools.headers);
    let mut files = vec![std::env::current_exe()?, PathBuf::from(&tools.clang), headers.join("hlsl.h")];
    for entry in fs::read_dir(headers.join("hlsl"))? {
        files.push(entry?.path());
    }
    let stamp = |file: PathBuf| {
        let metadata = file.metadata()?;
        Ok((file, metadata.len(), metadata.modified()?))
    };
    files.into_iter().map(stamp).collect()
}

/// The first line is a hash of the rest, which shows a damaged file.
fn read(file: &Path) -> Option<String> {
    let mut text = fs::read_to_string(file).ok()?;
    let first: String = text.drain(..=text.find('\n')?).collect();
    Some(text).filter(|text| first.trim_end() == hash(text))
}

fn write(folder: &Path, file: &Path, text: &str) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let mut temporary = NamedTempFile::new_in(folder)?;
    write!(temporary, "{}\n{text}", hash(text))?;
    temporary.persist(file)?;

    let files = fs::read_dir(folder)?.flatten().map(|entry| entry.path());
    let mut files: Vec<PathBuf> = files.filter(|file| file.extension() == Some(EXTENSION.as_ref())).collect();
    files.sort_by_cached_key(|file| file.metadata().and_then(|it| it.modified()).ok());
    files.iter().rev().skip(MOST_FILES).try_for_each(fs::remove_file)
}
