//! Gives each resource its set and its binding, by dxc's rules.
//!
//! Those with a `vk::binding` come first, then those with a `register`, which the shifts move. The rest take the lowest
//! free bindings of their sets, in the order of their declarations, whether the shader uses them or not.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::front_ends::hlsl::source::{GLOBALS, Resource};
use crate::ir::{Error, Result};

#[derive(Default)]
pub struct BindingOptions {
    /// Of two shifts for one class and space, the later counts.
    pub shifts: Vec<Shift>,
    /// Whether the shifts also move a resource that has no `register`.
    pub shifts_implicit: bool,
    /// The set of a resource with no `register` and no `vk::binding`. Where those name no set, clang makes it 0.
    pub default_set: u32,
    pub globals: Option<Binding>,
    /// If there are any, they place all resources: the class, the number and the space of a register, and its binding.
    pub registers: Vec<((char, u32, u32), Binding)>,
}

pub struct Shift {
    pub class: char,
    pub by: u32,
    /// `None` stands for all.
    pub space: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Binding {
    pub set: u32,
    pub number: u32,
}

/// The binding of each resource and counter, by the resource's name.
#[derive(Default)]
pub struct Bindings<'a> {
    pub resources: FxHashMap<&'a str, Binding>,
    pub counters: FxHashMap<&'a str, Binding>,
    taken: FxHashSet<Binding>,
    /// For a set and a shift, the binding below which none is free.
    searched: FxHashMap<Binding, u32>,
}

/// The class of register that a resource takes.
fn register_class(resource: &Resource) -> char {
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| resource.class.starts_with(prefix));
    match &*resource.class {
        "cbuffer" | "ConstantBuffer" => 'b',
        _ if starts_with(&["Sampler"]) => 's',
        _ if starts_with(&["RW", "RasterizerOrdered", "Append", "Consume"]) => 'u',
        _ => 't',
    }
}

impl BindingOptions {
    fn shift(&self, class: char, set: u32) -> u32 {
        let last = |space: Option<u32>| {
            self.shifts.iter().rfind(|shift| shift.class == class && shift.space == space)
        };
        last(Some(set)).or(last(None)).map_or(0, |shift| shift.by)
    }

    fn set_of(&self, resource: &Resource) -> u32 {
        let attributes = &resource.declaration.attributes;
        match attributes.get("vk::binding") {
            Some(binding) => binding.numbers.get(1).copied().unwrap_or(0),
            None => attributes.space().unwrap_or(self.default_set),
        }
    }

    /// The binding that the source or a flag names.
    fn explicit(&self, resource: &Resource) -> Result<Option<Binding>> {
        let declaration = &resource.declaration;
        let set = self.set_of(resource);
        let attributes = &declaration.attributes;
        if declaration.name == GLOBALS {
            return Ok(self.globals);
        } else if !self.registers.is_empty() {
            let register =
                attributes.register().map(|(class, number)| (class, number, attributes.space().unwrap_or(0)));
            let found = self.registers.iter().rfind(|(known, _)| Some(*known) == register);
            let message = format!("'{}' has no register that -fvk-bind-register names", declaration.name);
            return found
                .map(|&(_, binding)| Some(binding))
                .ok_or_else(|| Error::in_source(&declaration.position, message));
        }
        let registered = attributes.register().map(|(class, number)| {
            // A sampler moves with the texture that it is combined with.
            let class = if attributes.has("vk::combinedImageSampler") { 't' } else { class };
            number.wrapping_add(self.shift(class, set))
        });
        Ok(attributes.number("vk::binding").or(registered).map(|number| Binding { set, number }))
    }
}

impl<'a> Bindings<'a> {
    /// `counted` has the names of the buffers whose counters the shader uses, in the order of their first uses.
    pub fn assign(resources: &[&'a Resource], counted: &[String], options: &BindingOptions) -> Result<Self> {
        let mut bindings = Self::default();
        // An `RWStructuredBuffer` gets a counter only when that is first used, and so after all others.
        let is_eager = |resource: &Resource| {
            resource.class.starts_with("Append") || resource.class.starts_with("Consume")
        };
        let lazy = counted.iter().filter_map(|name| {
            resources.iter().copied().find(|it| it.declaration.name == *name && !is_eager(it))
        });
        let declared = resources
            .iter()
            .flat_map(|&it| [Some((it, false)), is_eager(it).then_some((it, true))])
            .flatten();
        let all: Vec<(&Resource, bool)> = declared.chain(lazy.map(|resource| (resource, true))).collect();

        let mut implicit = Vec::new();
        for (resource, is_counter) in all {
            let set = options.set_of(resource);
            let binding = if is_counter {
                resource
                    .declaration
                    .attributes
                    .number("vk::counter_binding")
                    .map(|number| Binding { set, number })
            } else {
                options.explicit(resource)?
            };
            match binding {
                Some(binding) => bindings.take(resource, is_counter, binding),
                None => implicit.push((resource, is_counter, set)),
            }
        }
        for (resource, is_counter, set) in implicit {
            let least =
                if options.shifts_implicit { options.shift(register_class(resource), set) } else { 0 };
            let next = bindings.searched.entry(Binding { set, number: least }).or_insert(least);
            while bindings.taken.contains(&Binding { set, number: *next }) {
                *next += 1;
            }
            let binding = Binding { set, number: *next };
            bindings.take(resource, is_counter, binding);
        }
        Ok(bindings)
    }

    fn take(&mut self, resource: &'a Resource, is_counter: bool, binding: Binding) {
        self.taken.insert(binding);
        let table = if is_counter { &mut self.counters } else { &mut self.resources };
        table.insert(&resource.declaration.name, binding);
    }
}
