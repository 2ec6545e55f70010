//! The parameters of `gpu-lower-kernels`.

use super::parameters::{Arguments, Parameter, choice, flag, text};
use crate::dialects::language::Stage;
use crate::passes::lower_kernels::Options;

pub const PARAMETERS: &[Parameter] = &[
    text("kernel", "NAME"),
    flag("strict"),
    flag("precise"),
    flag("correctly-rounded"),
    choice("stage", &["emitted", "optimized"]),
];

pub fn stage(arguments: &Arguments) -> Stage {
    arguments.choice("stage", &[Stage::Emitted, Stage::Optimized]).unwrap_or(Stage::Optimized)
}

pub fn read(arguments: &Arguments) -> Options {
    Options {
        kernels: arguments.all("kernel").into_iter().map(str::to_owned).collect(),
        is_strict: arguments.flag("strict") == Some(true),
        is_correctly_rounded: arguments.flag("correctly-rounded") == Some(true),
        is_precise: arguments.flag("precise") != Some(false),
        ..Options::default()
    }
}
