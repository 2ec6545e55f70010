//! The header that supplies what clang's HLSL lacks. Each part goes when the oldest clang here has it.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::RangeInclusive;

/// Where the parts seem to be, in messages.
pub const FOLDER: &str = "<gpu-clang>/";

/// The plugin reads this in the syntax tree, and then knows that the source went through `gpu-clang`.
pub const MARK: &str = "[[clang::annotate(\"gpu::header\")]] inline void __gpu_mark() {}\n";

/// The header asks for `__gpu_uses_NAME` to learn whether a name in the source starts with `NAME`. Each question doubles
/// the libraries that the cache may hold.
const QUESTION: &str = "__gpu_uses_";

struct Part {
    name: &'static str,
    /// The major versions of clang that get it.
    versions: RangeInclusive<u32>,
    text: &'static str,
}

macro_rules! part {
    ($name:literal, $versions:expr) => {
        Part { name: $name, versions: $versions, text: include_str!(concat!("../include/", $name)) }
    };
}

const PARTS: [Part; 6] = [
    part!("base.h", 22..=23),
    part!("overloads.h", 23..=23),
    part!("intrinsics.h", 23..=23),
    part!("atomics.h", 23..=23),
    part!("resources.h", 23..=23),
    part!("textures.h", 23..=23),
];

/// clang's `hlsl.h` and our parts, for a source that has these names.
pub fn text(version: u32, names: &BTreeSet<&str>) -> String {
    let parts = || PARTS.iter().filter(|part| part.versions.contains(&version));
    let asked = parts().flat_map(|part| part.text.split(QUESTION).skip(1));
    let asked: BTreeSet<&str> =
        asked.filter_map(|rest| rest.split(|it: char| !it.is_ascii_alphanumeric()).next()).collect();
    let mut text = "#include <hlsl.h>\n".to_owned();
    for prefix in
        asked.into_iter().filter(|&it| names.range(it..).next().is_some_and(|name| name.starts_with(it)))
    {
        let _ = writeln!(text, "#define {QUESTION}{prefix}");
    }
    for part in parts() {
        // The flag 3 makes it a system header, which gets no warnings.
        let _ = write!(text, "# 1 \"{FOLDER}{}\" 3\n{}", part.name, part.text);
    }
    text
}
