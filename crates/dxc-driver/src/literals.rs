//! Spells out the type of each literal that has another with dxc than with clang.
//!
//! Only the syntax tree says which those are. So the plugin names each in an error, and clang runs again on a text in
//! which they are casts or have suffixes. Few shaders need that second run.

use std::collections::BTreeMap;

/// What stands between the position and the type in such an error.
const MESSAGE: &str = ": gpu-hlsl-interface: before HLSL 202x, this literal has the type ";

/// For a file and a line, the type of the literal at each column.
pub type Types<'a> = BTreeMap<(&'a str, usize), BTreeMap<usize, &'a str>>;

pub fn read(messages: &str) -> Types<'_> {
    let mut types = Types::new();
    for (line, column, ty) in messages.lines().filter_map(read_message) {
        types.entry(line).or_default().insert(column, ty);
    }
    types
}

fn read_message(message: &str) -> Option<((&str, usize), usize, &str)> {
    let (position, ty) = message.strip_prefix("error: ")?.split_once(MESSAGE)?;
    let (rest, column) = position.rsplit_once(':')?;
    let (file, line) = rest.rsplit_once(':')?;
    Some(((file, line.parse().ok()?), column.parse().ok()?, ty))
}

pub fn spell_out(text: &str, types: &Types) -> String {
    let (mut file, mut number) = (String::new(), 1);
    let mut result = String::with_capacity(text.len());
    for line in text.lines() {
        let mut line = line.to_owned();
        if let Some((next, name)) = crate::tokens::line_marker(&line) {
            (file, number) = (name.replace("\\\\", "\\"), next);
        } else {
            // From the right, so that each column still holds when its turn comes.
            for (&column, ty) in types.get(&(&file, number)).into_iter().flatten().rev() {
                spell_one(&mut line, column - 1, ty);
            }
            number += 1;
        }
        result += &line;
        result += "\n";
    }
    result
}

/// A literal with a suffix keeps its type.
fn spell_one(line: &mut String, start: usize, ty: &str) {
    let Some(rest) =
        line.get(start..).filter(|rest| rest.starts_with(|it: char| it.is_ascii_digit() || it == '.'))
    else {
        return;
    };
    if ty == "double" {
        let is_number = |&end: &usize| rest.get(..end).is_some_and(|text| text.parse::<f64>().is_ok());
        let longest =
            rest.find(|it: char| !it.is_ascii_digit() && !".eE+-".contains(it)).unwrap_or(rest.len());
        if let Some(end) = (1..=longest).rev().find(is_number)
            && !rest[end..].starts_with(char::is_alphabetic)
        {
            line.insert(start + end, 'L');
        }
    } else if let Some(end) = rest.find(|it: char| !it.is_ascii_alphanumeric()).or(Some(rest.len())) {
        line.insert(start + end, ')');
        line.insert_str(start, &format!("{ty}("));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_named_literals_without_a_suffix_change() {
        let messages: String = [(7, "double"), (12, "double"), (19, "uint16_t")]
            .map(|(column, ty)| format!("error: c:\\a.hlsl:4:{column}{MESSAGE}{ty}\n"))
            .concat();
        let line = "x = d*1e-1+0.1f + 0x1f * 3;";
        assert_eq!(
            spell_out(&format!("# 3 \"c:\\\\a.hlsl\"\n{line}\n{line}"), &read(&messages)),
            format!("# 3 \"c:\\\\a.hlsl\"\n{line}\nx = d*1e-1L+0.1f + uint16_t(0x1f) * 3;\n")
        );
    }
}
