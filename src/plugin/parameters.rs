//! Parses `<flag;no-flag;key=value>`.

use std::fmt;

use crate::ir::Module;

pub struct Parameter {
    pub name: &'static str,
    pub takes: Takes,
}

pub enum Takes {
    /// Nothing: `name` turns it on, and `no-name` off.
    Flag,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// A whole number from 1 to 65,535.
    Count,
    /// Numbers that `+` joins, each of which passes the test. The string stands for them in messages.
    Numbers(&'static str, fn(u64) -> bool),
    /// Any text; the string stands for it in messages.
    Text(&'static str),
    /// The name of a function of the module.
    FunctionName,
    /// How the names of some functions of the module start.
    FunctionPrefix,
}

pub const fn choice(name: &'static str, words: &'static [&'static str]) -> Parameter {
    Parameter { name, takes: Takes::Choice(words) }
}

pub const fn text(name: &'static str, placeholder: &'static str) -> Parameter {
    Parameter { name, takes: Takes::Text(placeholder) }
}

pub const fn flag(name: &'static str) -> Parameter {
    Parameter { name, takes: Takes::Flag }
}

impl fmt::Display for Parameter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.takes {
            Takes::Flag => write!(out, "[no-]{}", self.name),
            Takes::Choice(words) => write!(out, "{}={}", self.name, words.join("|")),
            Takes::FunctionName => write!(out, "{}=NAME", self.name),
            Takes::FunctionPrefix => write!(out, "{}=PREFIX", self.name),
            Takes::Count => write!(out, "{}=N", self.name),
            Takes::Numbers(placeholder, _) | Takes::Text(placeholder) => {
                write!(out, "{}={placeholder}", self.name)
            }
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
            Takes::Text(_) | Takes::FunctionName | Takes::FunctionPrefix => {
                value().filter(|value| !value.is_empty())
            }
            Takes::Count => value().filter(|value| value.parse::<std::num::NonZeroU16>().is_ok()),
            Takes::Numbers(_, is_valid) => {
                value().filter(|list| list.split('+').all(|number| number.parse().is_ok_and(is_valid)))
            }
        }
    }
}

/// The parameters that one use of a pass was given. Of a repeated choice, the last counts.
pub struct Arguments(Vec<(&'static Parameter, String)>);

impl Arguments {
    /// `text` is all that follows the pass's name.
    pub fn parse(text: &str, known: &'static [Parameter]) -> Result<Self, String> {
        let list = match text.strip_prefix('<') {
            Some(rest) => rest.strip_suffix('>').ok_or_else(|| format!("'{text}' does not end in '>'"))?,
            None => text,
        };
        let read = |item: &str| {
            let found =
                known.iter().find_map(|parameter| Some((parameter, parameter.read(item)?.to_owned())));
            found.ok_or_else(|| {
                let valid: Vec<String> = known.iter().map(Parameter::to_string).collect();
                let valid = if valid.is_empty() { "none".to_owned() } else { valid.join(", ") };
                format!("invalid parameter '{item}'; it takes {valid}")
            })
        };
        list.split(';').filter(|item| !item.is_empty()).map(read).collect::<Result<_, _>>().map(Self)
    }

    /// A warning for each argument that should name a function of the module, and names none.
    pub fn unmatched(&self, module: Module) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(move |(parameter, value)| {
            let fits: fn(&str, &str) -> bool = match parameter.takes {
                Takes::FunctionName => |name, value| name == value,
                Takes::FunctionPrefix => |name, value| name.starts_with(value),
                _ => return None,
            };
            if module.functions().any(|function| fits(&function.name(), value)) {
                return None;
            }
            let meant = module
                .functions()
                .find(|function| function.demangled_name().is_some_and(|name| fits(&name, value)));
            let hint = meant
                .map(|function| format!("; give the mangled name, as in {}", function.name().escape_debug()));
            Some(format!("{}={value} matches no function{}", parameter.name, hint.unwrap_or_default()))
        })
    }

    pub fn all(&self, name: &str) -> Vec<&str> {
        self.0.iter().filter(|(key, _)| key.name == name).map(|(_, value)| value.as_str()).collect()
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).pop()
    }

    /// The one of `values` that stands where the given word does among the parameter's words.
    pub fn choice<T: Copy>(&self, name: &str, values: &[T]) -> Option<T> {
        let (parameter, word) = self.0.iter().rfind(|(key, _)| key.name == name)?;
        let Takes::Choice(words) = parameter.takes else { return None };
        Some(values[words.iter().position(|known| known == word)?])
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.get(name)?.parse().ok()
    }

    pub fn numbers(&self, name: &str) -> Option<Vec<u64>> {
        self.get(name)?.split('+').map(|number| number.parse().ok()).collect()
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.get(name).map(|item| item == name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KNOWN: &[Parameter] =
        &[flag("strict"), choice("form", &["a", "b"]), Parameter { name: "limit", takes: Takes::Count }];

    #[test]
    fn the_last_of_a_repeated_parameter_counts() {
        let arguments = Arguments::parse("<strict;form=a;;no-strict;form=b>", KNOWN).unwrap();
        assert_eq!(
            (arguments.flag("strict"), arguments.get("form"), arguments.count("limit")),
            (Some(false), Some("b"), None)
        );
    }

    #[test]
    fn a_wrong_parameter_gets_the_list_of_right_ones() {
        for wrong in ["form=c", "limit=0", "limit=65536", "no-form", "strict=1"] {
            let expected = format!("invalid parameter '{wrong}'; it takes [no-]strict, form=a|b, limit=N");
            assert_eq!(Arguments::parse(wrong, KNOWN).err(), Some(expected));
        }
    }
}
