//! Spells as clang can read them the words of dxc that no macro can replace, since they depend on the next token.
//!
//! It looks at a few tokens at a time, and knows no grammar. Each line stays the line that it was.

use crate::tokens::{self, Kind, Token};

/// Modifiers that clang lacks. Each becomes an annotation where a name follows, since most are also good names.
#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "nointerpolation", "noperspective", "linear", "centroid", "sample", "precise", "globallycoherent", "row_major", "column_major",
    "point", "line", "triangle", "lineadj", "triangleadj",
];
/// Modifiers that change nothing in SPIR-V.
const IGNORED: &[&str] = &["uniform", "shared", "unorm", "snorm"];
/// The attributes in the namespace `vk` that clang honours.
const KNOWN_TO_CLANG: &[&str] =
    &["binding", "push_constant", "constant_id", "ext_builtin_input", "ext_builtin_output"];
/// What only ray tracing has.
const RAY_TRACING: &[&str] = &["RaytracingAccelerationStructure", "RayQuery"];

pub const STAGES_REFUSED: &str = "clang compiles only vertex, pixel and compute shaders for Vulkan, and no ray tracing; use dxc for this one";

/// What the plugin takes for `#pragma pack_matrix`. The number keeps two apart.
pub fn pack_matrix(order: &str, number: usize) -> String {
    format!("struct __attribute__((annotate(\"{order}\"))) __gpu_pack_matrix_{number};")
}

/// `has_textures` says whether the header's classes hide clang's. An error starts with `file:line`.
pub fn respell(tokens: &[Token], has_textures: bool) -> Result<String, (String, String)> {
    let (mut text, mut index, mut is_in_attribute) = (String::new(), 0, false);
    // Adding 0 would also promote an integer of 16 bits, and would not suit a struct.
    let is_narrow = |token: &Token| {
        ["int16", "min16", "min12", "uint16"].iter().any(|start| token.text.starts_with(start))
    };
    let overloads_shift =
        tokens.windows(3).any(|three| three.iter().map(|token| token.text).eq(["operator", "<", "<"]));
    let promotes_shifts =
        !overloads_shift && !tokens.iter().any(|token| is_narrow(token) && token.text.contains("int"));
    while let Some(token) = tokens.get(index) {
        let ahead = |count: usize| tokens.get(index + count).map_or("", |token| token.text);
        let is_before_name = tokens.get(index + 1).is_some_and(|next| next.kind == Kind::Name);
        let refuse = |message: &str| Err((tokens::position(tokens, index), message.to_owned()));
        let is_member = index > 0 && tokens[index - 1].text == ".";
        let (new, count) = match (token.text, ahead(1)) {
            (directive, _) if token.kind == Kind::Directive => (respell_pragma(directive, index), 1),
            _ if is_member => (token.text.to_owned(), 1),
            (name, _) if MODIFIERS.contains(&name) && is_before_name => {
                (format!("__attribute__((annotate(\"{name}\")))"), 1)
            }
            (name, _) if IGNORED.contains(&name) && is_before_name => (String::new(), 1),
            (name, _) if RAY_TRACING.contains(&name) => return refuse(STAGES_REFUSED),
            ("sampler", _) if is_before_name => ("SamplerState".to_owned(), 1),
            ("matrix", next) if next != "<" && (is_before_name || matches!(next, "(" | ")" | ">")) => {
                ("float4x4".to_owned(), 1)
            }
            ("vector", next) if next != "<" && (is_before_name || matches!(next, "(" | ">")) => {
                ("float4".to_owned(), 1)
            }
            (name, next)
                if next != "<"
                    && (name == "Buffer" || (has_textures && is_texture(name)))
                    && is_before_name =>
            {
                (format!("{name}<float4>"), 1)
            }
            (name, next) if next != "<" && has_textures && is_texture(name) => (format!("{name}<>"), 1),
            // clang knows few system values, and checks those more strictly than dxc.
            (name, _) if name.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("SV_")) => {
                (format!("__gpu_{name}"), 1)
            }
            ("[", "earlydepthstencil") if ahead(2) == "]" => {
                ("[[clang::annotate(\"earlydepthstencil\")]]".to_owned(), 3)
            }
            // clang shifts a bool in one bit.
            ("<", "<") if promotes_shifts && ahead(2) != "=" => ("+ 0 <<".to_owned(), 2),
            ("1", ".") if (ahead(2), ahead(3)) == ("#", "INF") => ("__builtin_inff()".to_owned(), 4),
            // Each helper is inlined, and clang lets none that is not take a resource.
            ("[", "noinline") if ahead(2) == "]" => (String::new(), 3),
            ("noinline", ")") if index > 0 && tokens[index - 1].text == "(" && ahead(2) == ")" => {
                (String::new(), 1)
            }
            // A root signature has no meaning in Vulkan.
            ("[", "RootSignature") if ahead(2) == "(" => (
                String::new(),
                tokens[index..].iter().position(|token| token.text == "]").map_or(1, |end| end + 1),
            ),
            ("[", "shader") if ahead(2) == "(" && is_ray_stage(ahead(3)) => {
                return refuse(STAGES_REFUSED);
            }
            ("vk", ":") if is_in_attribute && ahead(2) == ":" && !KNOWN_TO_CLANG.contains(&ahead(3)) => {
                let start = format!("clang::annotate(\"vk::{}\"", ahead(3));
                if ahead(4) == "(" { (start + ", ", 5) } else { (start + ")", 4) }
            }
            (text, next) => {
                is_in_attribute =
                    (is_in_attribute || (text, next) == ("[", "[")) && (text, next) != ("]", "]");
                (text.to_owned(), 1)
            }
        };
        text += token.space;
        text += &new;
        // What is replaced may span lines.
        for replaced in &tokens[index + 1..index + count] {
            text.extend(replaced.space.matches('\n'));
            text += if replaced.kind == Kind::Directive { replaced.text } else { "" };
        }
        index += count;
    }
    Ok(text + "\n")
}

/// Adds `set` to each `register` and `vk::binding` that names none, since clang cannot tell those from ones that name 0.
pub fn name_spaces(tokens: &[Token], set: &str) -> String {
    let mut text = String::new();
    // For each open parenthesis, what its list lacks.
    let mut lists: Vec<Option<String>> = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        let behind = |count: usize| index.checked_sub(count).map_or("", |at| tokens[at].text);
        let names_slot = || {
            let slot = tokens.get(index + 1).map_or("", |next| next.text).to_ascii_lowercase();
            slot.starts_with(['b', 's', 't', 'u']) && !slot.starts_with("space")
        };
        match token.text {
            "(" if behind(1) == "register" && names_slot() => lists.push(Some(format!(", space{set}"))),
            "(" if [4, 3, 2, 1].map(behind) == ["vk", ":", ":", "binding"] => {
                lists.push(Some(format!(", {set}")))
            }
            "(" => lists.push(None),
            "," => _ = lists.last_mut().map(Option::take),
            ")" => text.extend(lists.pop().flatten()),
            _ => {}
        }
        text += token.space;
        text += token.text;
    }
    text
}

fn is_ray_stage(quoted: &str) -> bool {
    ["raygeneration", "intersection", "anyhit", "closesthit", "miss", "callable"]
        .contains(&quoted.trim_matches('"'))
}

fn is_texture(name: &str) -> bool {
    let kind = name.trim_start_matches("RW").trim_start_matches("RasterizerOrdered").strip_prefix("Texture");
    let kind = kind.map(|kind| kind.trim_end_matches("Array"));
    matches!(kind, Some("1D" | "2D" | "3D" | "Cube" | "2DMS"))
        || matches!(name, "SubpassInput" | "SubpassInputMS")
}

fn respell_pragma(directive: &str, number: usize) -> String {
    let words: Vec<&str> = directive
        .split(|letter: char| letter.is_whitespace() || "#()".contains(letter))
        .filter(|it| !it.is_empty())
        .collect();
    match words[..] {
        ["pragma", "pack_matrix", order @ ("row_major" | "column_major")] => pack_matrix(order, number + 1),
        _ => directive.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn respelled(source: &str) -> String {
        respell(&tokens::split(source), true).unwrap().trim_end().to_owned()
    }

    #[test]
    fn a_modifier_is_also_a_good_name() {
        assert_eq!(respelled("sample float2 uv;"), "__attribute__((annotate(\"sample\"))) float2 uv;");
        for source in
            ["float sample = linear(point);", "x.sample y", "\"linear x\"", "matrix<int, 2, 2> m;", "a <<= 1"]
        {
            assert_eq!(respelled(source), source);
        }
    }

    #[test]
    fn only_the_attributes_that_clang_lacks_become_annotations() {
        assert_eq!(
            respelled("[[vk::binding(1), vk::offset(4)]] vk::offset"),
            "[[vk::binding(1), clang::annotate(\"vk::offset\", 4)]] vk::offset"
        );
    }

    #[test]
    fn lines_keep_their_numbers() {
        assert_eq!(respelled("[RootSignature(\n\"a\"\n)]\nvoid f();"), "\n\n\nvoid f();");
    }

    #[test]
    fn a_shift_promotes_only_where_no_other_type_would_change() {
        assert_eq!(respelled("flag << 2"), "flag + 0 << 2");
        for source in ["uint16_t a = b << 2;", "S operator<<(int);"] {
            assert_eq!(respelled(source), source);
        }
    }

    #[test]
    fn a_refusal_has_the_line_of_the_users_file() {
        let tokens = tokens::split("# 7 \"a b.hlsl\"\nint x;\nRayQuery<0> query;");
        assert_eq!(respell(&tokens, true).unwrap_err().0, "a b.hlsl:8");
    }
}
