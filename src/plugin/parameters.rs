//! Parses `<flag;no-flag;key=value>`.

use std::fmt;

pub struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
}

pub enum Takes {
    /// Nothing: `name` turns it on, and `no-name` off.
    Flag,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// Any text; the string stands for it in messages.
    Text(&'static str),
}

impl fmt::Display for Parameter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.takes {
            Takes::Flag => write!(out, "[no-]{}", self.name),
            Takes::Choice(words) => write!(out, "{}={}", self.name, words.join("|")),
            Takes::Text(placeholder) => write!(out, "{}={placeholder}", self.name),
        }
    }
}

impl Parameter {
    /// The value that `item` gives this parameter.
    fn read<'a>(&self, item: &'a str) -> Option<&'a str> {
        let value = || item.strip_prefix(self.name)?.strip_prefix('=');
        match self.takes {
            Takes::Flag => (item.strip_prefix("no-").unwrap_or(item) == self.name).then_some(item),
            Takes::Choice(words) => value().filter(|value| words.contains(value)),
            Takes::Text(_) => value().filter(|value| !value.is_empty()),
        }
    }
}

/// The parameters that one use of a pass was given. Of a repeated choice, the last counts.
pub struct Arguments(Vec<(&'static str, String)>);

impl Arguments {
    /// `text` is all that follows the pass's name.
    pub fn parse(text: &str, known: &[Parameter]) -> Result<Self, String> {
        let list = match text.strip_prefix('<') {
            Some(rest) => rest.strip_suffix('>').ok_or_else(|| format!("'{text}' does not end in '>'"))?,
            None => text,
        };
        let read = |item: &str| {
            let found =
                known.iter().find_map(|parameter| Some((parameter.name, parameter.read(item)?.to_owned())));
            found.ok_or_else(|| {
                let valid: Vec<String> = known.iter().map(Parameter::to_string).collect();
                let valid = if valid.is_empty() { "none".to_owned() } else { valid.join(", ") };
                format!("invalid parameter '{item}'; it takes {valid}")
            })
        };
        list.split(';').filter(|item| !item.is_empty()).map(read).collect::<Result<_, _>>().map(Self)
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.0.iter().filter(|(key, _)| *key == name).map(|(_, value)| value.as_str()).collect()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).pop()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name).map(|item| item == name)
    }
}
