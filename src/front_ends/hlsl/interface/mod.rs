//! `gpu-hlsl-interface`: a shader has the inputs, outputs, bindings and names that `dxc -spirv` gives it.
//!
//! It needs the [source](super::source), and so does nothing unless it runs inside clang.
//!
//! | File | Does |
//! |---|---|
//! | [`signature`] | flattens an entry point's parameters into signals, and gives each its location or its built-in |
//! | [`system_values`] | lists the semantics that are built in |
//! | [`entry`] | builds the function that copies the signals in, calls the user's, and copies them out |
//! | [`stage_variables`] | declares the inputs and outputs, and does that copying |
//! | [`bindings`] | gives each resource its set and its binding |
//! | [`resources`] | puts those into the IR, and describes each resource for the later passes |

mod bindings;
mod entry;
mod resources;
mod signature;
mod stage_variables;
mod system_values;

use gpu_spirv_fixups::Constant;

pub use self::bindings::{Binding, BindingOptions, Shift};
use super::repairs;
use super::source::{self, Problem, TranslationUnit};
use crate::analysis::calls::CallGraph;
use crate::dialects::shapes::{Rules, Shape};
use crate::dialects::{hlsl, kernels, triple};
use crate::ir::{Error, Function, Result, Session};
use crate::passes::inline_helpers;
use crate::utils::stand_ins;

/// Each field stands for one of dxc's flags.
#[derive(Default)]
pub struct Options {
    pub layout: Option<Rules>,
    /// The version of SPIR-V, such as `1.3`. clang itself knows only 1.5 and 1.6.
    pub spirv_version: Option<String>,
    pub bindings: BindingOptions,
    pub entry_name: Option<String>,
    pub inverts_y: bool,
    pub inverts_w: bool,
    pub subtracts_base_vertex: bool,
    pub subtracts_base_instance: bool,
    pub sorts_semantics: bool,
    pub keeps_inputs: bool,
    pub is_precise: bool,
    pub reflects: bool,
    /// Whether a literal takes the type of its neighbour, as before HLSL 202x. Each that differs in clang is an error.
    pub has_open_literals: bool,
}

pub fn run(session: &Session, options: &Options) -> Result {
    let module = session.module();
    let Some(source) = source::take().filter(|_| hlsl::may_be_source_of(module)) else { return Ok(()) };
    if let Some(version) = &options.spirv_version {
        session.set_note(triple::SPIRV_VERSION, version);
    }
    refuse(&source, |scope| scope.is_none())?;
    if options.has_open_literals && !source.literals.is_empty() {
        for literal in &source.literals {
            let message = format!("before HLSL 202x, this literal has the type {}", literal.ty);
            session.raise(&Error::in_source(&literal.position, message));
        }
        return Ok(());
    }
    if source.is_eager {
        repairs::hoist_eager_operands(session);
    }
    entry::build_all(session, &source, options)?;
    let entries = source.entries.iter().map(|entry| entry.result.name.clone());
    let roots = module
        .functions()
        .filter(|&it| kernels::marks_itself(it) || (triple::is_library(module) && it.is_exported()));
    let reached = CallGraph::new(module).with_callees(roots);
    let reached: Vec<String> =
        reached.into_iter().filter_map(Function::demangled_name).chain(entries).collect();
    refuse(&source, |scope| reached.iter().any(|function| function.rsplit("::").next() == scope))?;
    if source.has_header {
        repairs::multiply_elements(session);
    }
    repairs::repair_truncations(session, &source.truncations);

    // Only in the entry point is it plain which resource each call names, and which are used at all.
    inline_helpers::run(session, &crate::back_ends::spirv::HELPERS)
        .map_err(|error| error.of_pass(c"gpu-inline-helpers"))?;
    let used = resources::bind(session, &source, options)?;
    refuse(&source, |scope| scope.is_some_and(|scope| used.contains(scope)))?;

    let constants = source.constants.iter().filter_map(|declaration| {
        let Shape::Scalar(scalar) = declaration.shape else { return None };
        Some(Constant {
            id: declaration.attributes.number("vk::constant_id")?,
            name: declaration.name.clone(),
            scalar,
        })
    });
    stand_ins::add_fixups(session, |fixups| {
        fixups.constants.extend(constants);
        fixups.precise |= options.is_precise || source.is_precise;
    });
    repairs::limit_widths(session, &source.widths);
    Ok(())
}

fn refuse(source: &TranslationUnit, counts: impl Fn(Option<&str>) -> bool) -> Result {
    match source.problems.iter().find(|problem| counts(problem.scope.as_deref())) {
        Some(Problem { position, message, .. }) => Err(Error::in_source(position, message)),
        None => Ok(()),
    }
}
