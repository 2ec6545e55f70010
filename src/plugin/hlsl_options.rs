//! The parameters of `gpu-hlsl-interface`. Each stands for one of dxc's flags.

use super::options::{LAYOUT, layout};
use super::parameters::{Arguments, Parameter, choice, flag, text};
use crate::front_ends::hlsl::interface::{Binding, BindingOptions, Options, Shift};
use crate::ir::{Error, Result};

pub const PARAMETERS: &[Parameter] = &[
    LAYOUT,
    choice("spirv", &["1.0", "1.3", "1.4", "1.5", "1.6"]),
    text("shift", "CLASS:BY:SPACE"),
    flag("auto-shift"),
    text("default-set", "SET"),
    text("globals", "BINDING:SET"),
    text("register", "CLASS:NUMBER:SPACE:BINDING:SET"),
    text("entry-name", "NAME"),
    flag("invert-y"),
    flag("invert-w"),
    flag("base-vertex"),
    flag("base-instance"),
    choice("order", &["decl", "alpha"]),
    flag("keep-inputs"),
    flag("precise"),
    flag("reflect"),
    flag("open-literals"),
];

/// The options for `gpu-prepare`.
pub fn from_environment() -> Result<Options> {
    let text = std::env::var("GPU_LEGALIZE_HLSL").unwrap_or_default();
    read(&Arguments::parse(&text, PARAMETERS).map_err(Error::general)?)
}

pub fn read(arguments: &Arguments) -> Result<Options> {
    let is_on = |name: &str| arguments.flag(name) == Some(true);
    let number = |text: &str| text.parse::<u32>().ok();
    let class = |text: &str| text.parse::<char>().ok().filter(|letter| "bstu".contains(*letter));
    let binding = |first: &str, set: &str| Some(Binding { number: number(first)?, set: number(set)? });
    let bindings = BindingOptions {
        shifts: read_all(arguments, "shift", |[letter, by, space]| {
            let space = if space == "all" { None } else { Some(number(space)?) };
            Some(Shift { class: class(letter)?, by: number(by)?, space })
        })?,
        shifts_implicit: is_on("auto-shift"),
        default_set: read_all(arguments, "default-set", |[set]| number(set))?.pop().unwrap_or(0),
        globals: read_all(arguments, "globals", |[first, set]| binding(first, set))?.pop(),
        registers: read_all(arguments, "register", |[letter, slot, space, first, set]| {
            Some(((class(letter)?, number(slot)?, number(space)?), binding(first, set)?))
        })?,
    };
    Ok(Options {
        layout: layout(arguments),
        spirv_version: arguments.get("spirv").map(str::to_owned),
        reflects: is_on("reflect"),
        has_open_literals: is_on("open-literals"),
        bindings,
        entry_name: arguments.get("entry-name").map(str::to_owned),
        inverts_y: is_on("invert-y"),
        inverts_w: is_on("invert-w"),
        subtracts_base_vertex: is_on("base-vertex"),
        subtracts_base_instance: is_on("base-instance"),
        sorts_semantics: arguments.get("order") == Some("alpha"),
        keeps_inputs: is_on("keep-inputs"),
        is_precise: is_on("precise"),
    })
}

/// Reads each value of a parameter, whose parts colons join.
fn read_all<T, const N: usize>(
    arguments: &Arguments,
    name: &str,
    read: impl Fn([&str; N]) -> Option<T>,
) -> Result<Vec<T>> {
    let read_one = |value: &str| {
        let parts = value.split(':').collect::<Vec<&str>>().try_into().ok();
        parts.and_then(&read).ok_or_else(|| {
            let form = PARAMETERS.iter().find(|parameter| parameter.name == name).expect("it is a parameter");
            Error::general(format!("invalid parameter '{name}={value}'; it takes {form}"))
        })
    };
    arguments.all(name).into_iter().map(read_one).collect()
}
