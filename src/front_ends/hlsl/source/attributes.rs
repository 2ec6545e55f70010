//! The attributes of a declaration. Those that clang lacks come from `gpu-clang`, as annotations.

use std::rc::Rc;

use crate::ir::clang::Node;

/// `gpu-clang` puts this before each name that starts with `SV_`, so that clang takes it for a semantic of the user's.
const DISGUISE: &str = "__gpu_";

/// clang's own attributes, and what the source calls them.
const NAMES: &[(&str, &str)] = &[
    ("HLSLParsedSemanticAttr", "semantic"),
    ("HLSLResourceBindingAttr", "register"),
    ("HLSLPackOffsetAttr", "packoffset"),
    ("HLSLNumThreadsAttr", "numthreads"),
    ("HLSLShaderAttr", "shader"),
    ("HLSLParamModifierAttr", "modifier"),
    ("HLSLVkBindingAttr", "vk::binding"),
    ("HLSLVkLocationAttr", "vk::location"),
    ("HLSLVkConstantIdAttr", "vk::constant_id"),
    ("HLSLVkPushConstantAttr", "vk::push_constant"),
];

#[derive(Clone)]
pub struct Attribute {
    pub name: String,
    pub numbers: Vec<u32>,
    pub words: Vec<String>,
}

#[derive(Clone, Default)]
pub struct Attributes(Rc<[Attribute]>);

/// A name as the user wrote it.
pub fn undisguised(name: &str) -> &str {
    name.strip_prefix(DISGUISE).filter(|rest| rest.to_ascii_uppercase().starts_with("SV_")).unwrap_or(name)
}

impl Attribute {
    pub fn read(node: Node) -> Option<Self> {
        let words = node.text().split_whitespace().filter(|word| !matches!(*word, "Implicit" | "Inherited"));
        let mut words: Vec<&str> = words.collect();
        let name = match node.kind() {
            "AnnotateAttr" => words.pop()?.trim_matches('"'),
            kind => NAMES.iter().find(|row| row.0 == kind)?.1,
        };
        // The arguments of an annotation are expressions, and clang has evaluated each.
        for argument in node.children() {
            let value = argument.descendants().find_map(|part| match part.kind() {
                "value:" => part.text().strip_prefix("Int "),
                "StringLiteral" => part.text().rsplit(' ').next(),
                _ => None,
            });
            words.extend(value);
        }
        let numbers = words.iter().filter_map(|word| word.parse().ok()).collect();
        let words = words.iter().filter(|word| word.parse::<i64>().is_err());
        let words = words.map(|word| undisguised(word.trim_matches('"')).to_owned()).collect();
        Some(Self { name: name.to_owned(), numbers, words })
    }

    pub fn word(&self, index: usize) -> &str {
        self.words.get(index).map_or("", String::as_str)
    }
}

impl Attributes {
    pub fn of(declaration: Node) -> Self {
        Self(declaration.children().filter_map(Attribute::read).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Attribute> {
        self.0.iter().find(|attribute| attribute.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The first argument of an attribute.
    pub fn number(&self, name: &str) -> Option<u32> {
        self.get(name)?.numbers.first().copied()
    }

    /// These, and those of `outer` that they lack.
    pub fn inside(&self, outer: &Self) -> Self {
        Self(
            self.0
                .iter()
                .chain(outer.0.iter().filter(|attribute| !self.has(&attribute.name)))
                .cloned()
                .collect(),
        )
    }

    /// The class and the number of a `register`, if it names them.
    pub fn register(&self) -> Option<(char, u32)> {
        let mut letters = self.get("register")?.word(0).chars();
        Some((letters.next()?.to_ascii_lowercase(), letters.as_str().parse().ok()?))
    }

    pub fn space(&self) -> Option<u32> {
        self.get("register")?.word(1).strip_prefix("space")?.parse().ok()
    }

    /// Where a member of a buffer is told to lie, in bytes.
    pub fn offset(&self) -> Option<u32> {
        let packed = || match self.get("packoffset")?.numbers[..] {
            [row, component] => Some(row.saturating_mul(16).saturating_add(4 * component)),
            _ => None,
        };
        let registered =
            || self.register().filter(|register| register.0 == 'c').map(|(_, row)| row.saturating_mul(16));
        self.number("vk::offset").or_else(packed).or_else(registered)
    }
}
