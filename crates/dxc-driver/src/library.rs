//! HLSL's library, cut into declarations, so that clang parses only those that a shader can reach.
//!
//! All of `hlsl.h` and of our header take clang five times as long as a small shader. Its precompiled headers are no way
//! out: with one, clang 23 finds `vector` ambiguous and `ByteAddressBuffer` incomplete.
//!
//! A declaration counts only where its name is looked up. So a shader needs those that it names, those that these name,
//! and so on.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use crate::header;
use crate::tokens::{self, Kind, Token};

/// In a library's text, this follows each name and each declaration.
const END: char = '\0';
/// These take parentheses, and are no function's name.
const OPERATORS: [&str; 2] = ["__attribute__", "decltype"];

/// Each declaration in order, after its name. One with an empty name is always kept.
pub struct Library(pub String);

impl Library {
    /// Reads the output of `clang -E -dD`.
    pub fn new(preprocessed: &str) -> Self {
        let tokens = tokens::split(preprocessed);
        let (mut declarations, mut macros) = (String::new(), String::new());
        let (mut line, mut file) = (1, "");
        let mut rest = &tokens[..];
        while let [first, ..] = rest {
            let (name, count) = measure(rest);
            let (taken, after) = rest.split_at(count);
            line += first.space.matches('\n').count();
            if let Some(definition) = first.text.strip_prefix("#define ") {
                // The declarations are already expanded, so the macros go after them. Only ours are for shaders.
                if file.starts_with(header::FOLDER) {
                    let name = tokens::split(definition)[0].text;
                    let _ = write!(macros, "{name}{END}{}\n{END}", first.text);
                }
            } else if first.kind != Kind::Directive {
                let text: String = taken.iter().flat_map(|token| [token.space, token.text]).collect();
                // The flag 3 makes it a system header, which gets no warnings.
                let _ =
                    write!(declarations, "{name}{END}# {line} \"{file}\" 3\n{}\n{END}", text.trim_start());
            }
            for (index, token) in taken.iter().enumerate() {
                line += if index == 0 { 0 } else { token.space.matches('\n').count() };
                if let Some((next, name)) = tokens::line_marker(token.text) {
                    (line, file) = (next.saturating_sub(1), name);
                }
            }
            rest = after;
        }
        Self(declarations + &macros)
    }

    fn declarations(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut parts = self.0.split(END);
        std::iter::from_fn(move || parts.next().zip(parts.next()))
    }

    pub fn whole(&self) -> String {
        self.declarations().map(|(_, text)| text).collect()
    }

    /// The part that `source` can reach.
    pub fn part_for(&self, source: &str) -> String {
        let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
        self.declarations().for_each(|(name, text)| by_name.entry(name).or_default().push(text));
        let mut reached = HashSet::from([""]);
        let mut work = by_name.remove("").unwrap_or_default();
        work.push(source);
        while let Some(text) = work.pop() {
            for word in text.split(|letter| !tokens::is_in_name(letter)) {
                if let Some(texts) = by_name.remove(word) {
                    reached.insert(word);
                    work.extend(texts);
                }
            }
        }
        self.declarations().filter(|(name, _)| reached.contains(name)).map(|(_, text)| text).collect()
    }
}

/// The name of what the tokens start with, and how many of them it has. The start and the end of a namespace count alone.
fn measure<'a>(tokens: &[Token<'a>]) -> (&'a str, usize) {
    if tokens[0].kind == Kind::Directive || tokens[0].text == "}" {
        return ("", 1);
    }
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        match token.text {
            "{" if tokens[0].text == "namespace" => return ("", index + 1),
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            _ => {}
        }
        let ends_function = token.text == "}" && tokens.get(index + 1).is_none_or(|next| next.text != ";");
        if depth == 0 && (token.text == ";" || ends_function) {
            return (name_of(&tokens[..index]).unwrap_or(""), index + 1);
        }
    }
    ("", tokens.len())
}

/// The name of a function, a struct or an alias. `None` for all else, and where it is not plain.
fn name_of<'a>(declaration: &[Token<'a>]) -> Option<&'a str> {
    // What is outside all brackets, and each opening parenthesis there.
    let mut outer: Vec<&Token> = Vec::new();
    let (mut depth, mut angles) = (0, 0);
    for token in declaration.iter().filter(|token| token.kind != Kind::Directive) {
        if depth == 0 && angles == 0 {
            outer.push(token);
        }
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth -= 1,
            "<" if depth == 0 => angles += 1,
            ">" if depth == 0 => angles -= 1,
            _ => {}
        }
    }
    if angles != 0 || outer.iter().any(|token| matches!(token.text, "," | "operator" | "enum")) {
        return None;
    } else if outer.first()?.text == "typedef" {
        return outer.last().filter(|last| last.kind == Kind::Name).map(|last| last.text);
    }
    for pair in outer.windows(2) {
        match (pair[0].text, pair[1].text) {
            ("struct", name) if pair[1].kind == Kind::Name => return Some(name),
            (name, "=") if outer.iter().any(|token| token.text == "using") => return Some(name),
            (name, "(") if pair[0].kind == Kind::Name && !OPERATORS.contains(&name) => return Some(name),
            (_, "=" | "{") => return None,
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn part(header: &str, source: &str) -> Vec<String> {
        let part = Library::new(&format!("# 1 \"<gpu-clang>/a.h\"\n{header}")).part_for(source);
        part.lines().filter(|line| !line.starts_with("# ")).map(str::to_owned).collect()
    }

    #[test]
    fn each_kind_of_declaration_is_kept_only_if_it_is_named() {
        for declaration in [
            "typedef vector<int, 2> it;",
            "typedef __decay(decltype(\"\")) it;",
            "template <bool B, class T = void> using it = typename enable_if<B, T>::Type;",
            "template <typename T> struct it<true, T> { typedef T Type; };",
            "__attribute__((availability(shadermodel, introduced = 6.0))) half it(half, half);",
            "template <typename U, int K = (1 < 2)> enable_if_t<sizeof(U) == 4, U> it(U x) { return x < 1; }",
            "template <uint R> [[deprecated(\"a (b\")]] constexpr float it(float x) { if (x) { } }",
            "#define it(...) other(__VA_ARGS__)",
        ] {
            assert_eq!(part(declaration, "it"), [declaration]);
            assert!(part(declaration, "other its").is_empty(), "{declaration}");
        }
    }

    #[test]
    fn what_has_no_plain_name_is_always_kept() {
        for declaration in [
            "static const uint a = f(1);",
            "typedef int a, b;",
            "enum class Kind { A };",
            "bool operator==(S a, S b);",
            "using namespace other;",
            "using hlsl::other;",
        ] {
            assert_eq!(part(declaration, ""), [declaration]);
        }
    }

    #[test]
    fn a_name_brings_each_overload_and_all_that_those_name() {
        let header = "namespace n {\ntypedef int t;\ntypedef int u;\n#define f n::f\nt g();\nint f() { g(); }\nint f(int);\n}";
        let kept = [
            "namespace n {",
            "typedef int t;",
            "t g();",
            "int f() { g(); }",
            "int f(int);",
            "}",
            "#define f n::f",
        ];
        assert_eq!(part(header, "f()"), kept);
    }

    #[test]
    fn a_declaration_keeps_its_file_and_line() {
        let library = Library::new("# 7 \"a.h\"\nint f(\nint);\n\nint g();\n# 2 \"b.h\"\nint g(int);");
        assert_eq!(library.part_for("g"), "# 10 \"a.h\" 3\nint g();\n# 2 \"b.h\" 3\nint g(int);\n");
    }
}
