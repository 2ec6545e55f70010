//! The one table of passes and their parameters.

use std::ffi::CStr;

use super::parameters::{Arguments, Parameter, Takes};
use crate::dialect::hints::Hint;
use crate::ir::{Function, Result, Session};
use crate::passes::structure::{self, Form};
use crate::passes::structurize;

pub struct Pass {
    pub name: &'static CStr,
    pub parameters: &'static [Parameter],
    pub job: Job,
}

#[derive(Clone, Copy)]
pub enum Job {
    Function(fn(&Session, Function, &Arguments) -> Result),
}

const FORM: Parameter = choice("form", &["metadata", "strict", "spv"]);

pub const PASSES: &[Pass] = &[
    Pass {
        name: c"gpu-structurize",
        parameters: &[
            FORM,
            choice("branch", &["flatten", "dont-flatten"]),
            choice("loop", &["unroll", "dont-unroll"]),
        ],
        job: Job::Function(|session, function, arguments| {
            let forced = |name| {
                arguments
                    .get(name)
                    .map(|word| if word.starts_with("dont-") { Hint::Keep } else { Hint::Remove })
            };
            let options = structurize::Options {
                form: form(arguments),
                branch: forced("branch"),
                loops: forced("loop"),
            };
            structurize::run(session, function, options)
        }),
    },
    Pass {
        name: c"verify<gpu-structure>",
        parameters: &[FORM],
        job: Job::Function(|session, function, arguments| {
            structure::verify(session, function, form(arguments))
        }),
    },
    Pass {
        name: c"print<gpu-structure>",
        parameters: &[],
        job: Job::Function(|session, function, _| structure::print(session, function)),
    },
    Pass {
        name: c"dot-gpu-structure",
        parameters: &[Parameter { name: "prefix", takes: Takes::Text("PATH") }],
        job: Job::Function(|session, function, arguments| {
            structure::draw(session, function, arguments.get("prefix").unwrap_or("gpu-structure"))
        }),
    },
];

const fn choice(name: &'static str, words: &'static [&'static str]) -> Parameter {
    Parameter { name, takes: Takes::Choice(words) }
}

fn form(arguments: &Arguments) -> Form {
    match arguments.get("form") {
        Some("strict") => Form::Strict,
        Some("spv") => Form::Spv,
        _ => Form::Metadata,
    }
}

impl Pass {
    pub fn name(&self) -> &'static str {
        self.name.to_str().expect("names are ASCII")
    }
}

/// The pass that an element of a pipeline names, and the text of its parameters.
pub fn find(text: &str) -> Option<(&'static Pass, &str)> {
    PASSES.iter().find_map(|pass| {
        let rest = text.strip_prefix(pass.name())?;
        (rest.is_empty() || rest.starts_with('<')).then_some((pass, rest))
    })
}
