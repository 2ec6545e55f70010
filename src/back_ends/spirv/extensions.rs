//! Which extensions the user allows the back end.

use crate::dialects::ordered::{INTERLOCK_EXTENSION, INTERLOCK_MARKERS};
use crate::dialects::triple;
use crate::ir::{BackEnd, Function};

const DEMOTE: &str = "SPV_EXT_demote_to_helper_invocation";

/// Why the module cannot be compiled with the extensions that are allowed.
pub fn problem(back_end: &BackEnd) -> Option<String> {
    let module = back_end.module();
    let is_called =
        |name: &str| module.function(name).map(Function::value).is_some_and(|function| function.is_used());
    let (need, extension) = match is_called(INTERLOCK_MARKERS[0]) {
        true if !allows(back_end, INTERLOCK_EXTENSION) => {
            ("a rasterizer-ordered resource needs the interlock", INTERLOCK_EXTENSION)
        }
        true if is_called(super::discards::DISCARD)
            && triple::is_before_spirv(module, 6)
            && !allows(back_end, DEMOTE) =>
        {
            ("a pixel that is discarded must still leave the interlock, and so be demoted", DEMOTE)
        }
        _ => return None,
    };
    Some(format!("{need}; allow {extension}, with clang's -fspv-extension= or llc's -spirv-ext=+"))
}

/// The back end keeps its list of extensions to itself, so this reads `-spirv-ext` where it does. Its value is a list of
/// `+NAME` and `-NAME`, with `all` or `khr` for many at once.
pub fn allows(back_end: &BackEnd, name: &str) -> bool {
    let clang = back_end.command_line();
    let words: Vec<String> = if clang.is_empty() {
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect()
    } else {
        clang.split([' ', '"']).map(str::to_owned).collect()
    };
    let value_at = |index: usize| match words[index].trim_start_matches('-').strip_prefix("spirv-ext")? {
        "" => words.get(index + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    };
    let items: Vec<&str> = (0..words.len()).rev().find_map(value_at).unwrap_or_default().split(',').collect();
    let names = |sign: char| items.iter().any(|item| item.strip_prefix(sign) == Some(name));
    let has_group = items.contains(&"all")
        || (name.starts_with("SPV_KHR_") && items.iter().any(|item| item.eq_ignore_ascii_case("khr")));
    (has_group || names('+')) && !names('-')
}
