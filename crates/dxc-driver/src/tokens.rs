//! Splits preprocessed source into tokens.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Kind {
    Name,
    /// A whole line that starts with `#`: a line marker or a pragma.
    Directive,
    /// A number, a string, or one character of punctuation.
    Other,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// The white space before it.
    pub space: &'a str,
    pub text: &'a str,
    pub kind: Kind,
}

pub fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

pub fn split(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), source);
    loop {
        let (space, text) = rest.split_at(rest.len() - rest.trim_start().len());
        let Some(first) = text.chars().next() else { return tokens };
        let (end, kind) = match first {
            '#' if tokens.is_empty() || space.contains('\n') => (text.find('\n'), Kind::Directive),
            '"' => (string_end(text), Kind::Other),
            _ if is_in_name(first) => (
                text.find(|it| !is_in_name(it)),
                if first.is_ascii_digit() { Kind::Other } else { Kind::Name },
            ),
            _ => (Some(first.len_utf8()), Kind::Other),
        };
        let (text, after) = text.split_at(end.unwrap_or(text.len()));
        tokens.push(Token { space, text, kind });
        rest = after;
    }
}

fn string_end(text: &str) -> Option<usize> {
    let mut is_escaped = true;
    let is_end = |letter: char| {
        let ends = !is_escaped && matches!(letter, '"' | '\n');
        is_escaped = !is_escaped && letter == '\\';
        ends
    };
    text.find(is_end).map(|end| end + 1)
}

/// `file:line` of the token at `index`, by the line markers before it.
pub fn position(tokens: &[Token], index: usize) -> String {
    let mut lines = 0;
    for token in tokens[..=index].iter().rev() {
        if let Some((line, file)) = line_marker(token.text) {
            return format!("{file}:{}", (line + lines).saturating_sub(1));
        }
        lines += token.space.matches('\n').count();
    }
    format!("<source>:{}", lines + 1)
}

/// Reads `# 7 "file"`, which gives the number and the file of the next line.
pub fn line_marker(text: &str) -> Option<(usize, &str)> {
    let (line, rest) = text.strip_prefix("# ")?.split_once(" \"")?;
    Some((line.parse().ok()?, rest.rsplit_once('"')?.0))
}
