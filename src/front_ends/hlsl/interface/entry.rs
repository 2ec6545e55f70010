//! Builds each entry point anew: it reads the stage's inputs, calls the user's function, and writes the outputs.
//!
//! The one that clang builds knows few system values, loses `out` parameters, and counts locations unlike dxc.

use gpu_spirv_fixups::spirv::ExecutionMode;

use super::Options;
use super::signature::{Signature, memory_type};
use super::stage_variables::{Wrapper, convert};
use super::system_values::Point;
use crate::dialects::shapes::Scalar;
use crate::dialects::{convergence, kernels, vulkan};
use crate::front_ends::hlsl::source::{Entry, TranslationUnit};
use crate::ir::{Error, Function, Inst, Result, Session, Type, Value, bail};
use crate::utils::stand_ins;
use crate::utils::tidy::sweep;

pub fn build_all(session: &Session, source: &TranslationUnit, options: &Options) -> Result {
    let module = session.module();
    for wrapper in module.functions().filter(|&it| kernels::marks_itself(it)).collect::<Vec<Function>>() {
        let name = wrapper.name();
        let found =
            source.entries.iter().find(|it| *it.placeholder.as_ref().unwrap_or(&it.result.name) == name);
        let Some((entry, callee)) = found.and_then(|it| Some((it, user_function(session, wrapper, it)?)))
        else {
            bail!(wrapper, "this entry point is not as clang emits one");
        };
        session.rename(callee.value(), &format!("{}.source", callee.name()));
        session.rename(wrapper.value(), options.entry_name.as_ref().unwrap_or(&entry.result.name));
        build(session, wrapper, callee, entry, options)?;
    }
    session.remove_globals(|global| {
        matches!(global.ty().address_space(), Some(vulkan::INPUT | vulkan::OUTPUT)) && !global.is_used()
    });
    Ok(())
}

/// Finds the function that clang's entry point calls, and empties the entry point of all but its constructors.
fn user_function(session: &Session, wrapper: Function, entry: &Entry) -> Option<Function> {
    let is_kept = |inst: Inst| {
        inst.is_terminator() || inst.calls("_GLOBAL__") || convergence::token_kind(inst).is_some()
    };
    let old = wrapper.insts_where(|&inst| !is_kept(inst));
    let mut callee = old.iter().filter_map(|inst| inst.callee()).find(|callee| callee.is_defined())?;
    let editor = session.edit(wrapper);
    old.into_iter().rev().for_each(|inst| editor.remove(inst));
    if entry.placeholder.is_some() {
        let placeholder = callee;
        callee = placeholder.insts().flat_map(Inst::arguments).find_map(Value::as_function)?;
        session.remove_global(placeholder.value());
    }
    Some(callee)
}

fn build(
    session: &Session,
    function: Function,
    callee: Function,
    entry: &Entry,
    options: &Options,
) -> Result {
    let module = session.module();
    let result = &entry.result;
    let refuse =
        |problem: &str| Err(Error::in_source(&result.position, format!("'{}' {problem}", result.name)));
    let (entering, leaving) = match function.attribute("hlsl.shader").as_deref() {
        Some("vertex") => (Point::VertexIn, Point::VertexOut),
        Some("pixel") => (Point::PixelIn, Point::PixelOut),
        Some("compute") => (Point::ComputeIn, Point::ComputeIn),
        _ => {
            return refuse(
                "is of a stage that clang cannot compile for Vulkan; only vertex, pixel and compute shaders are",
            );
        }
    };
    let mut inputs = Signature::new(module, entering);
    let mut outputs = Signature::new(module, leaving);
    if callee.signature().subtypes()[0] != module.void_type() || result.shape.has_data() {
        outputs.add(result, entry.parameters.len())?;
    }
    for (number, parameter) in entry.parameters.iter().enumerate() {
        let modifier = parameter.attributes.get("modifier").map_or("in", |attribute| attribute.word(0));
        if modifier != "out" {
            inputs.add(parameter, number)?;
        }
        if modifier != "in" {
            outputs.add(parameter, number)?;
        }
    }
    if entering == Point::ComputeIn && !outputs.signals.is_empty() {
        return refuse("has an output, which a compute shader cannot; write to a buffer");
    }
    inputs.assign_locations(options.sorts_semantics)?;
    outputs.assign_locations(options.sorts_semantics)?;

    let editor = session.edit(function);
    match result.attributes.get("numthreads").map(|attribute| &attribute.numbers[..]) {
        Some([x, y, z]) if entering == Point::ComputeIn => {
            editor.set_attribute("hlsl.numthreads", Some(&format!("{x},{y},{z}")))
        }
        None if entering == Point::ComputeIn => {
            return refuse("has no [numthreads], which a compute shader needs");
        }
        _ => {}
    }
    let build = editor.before(function.entry().terminator());
    let holders = entry.parameters.iter().chain([result]);
    let slots = holders.map(|holder| build.alloca(memory_type(module, &holder.shape), c"")).collect();
    let mut wrapper = Wrapper { session, options, build, slots, variables: Vec::new(), modes: Vec::new() };
    wrapper.copy(&inputs.signals, entering, true)?;
    if wrapper.call(function, callee).is_none() {
        return refuse(
            "takes a parameter that clang passes in a way that is not known here; pass structs of numbers",
        );
    }
    wrapper.copy(&outputs.signals, leaving, false)?;
    sweep(&editor);

    let Wrapper { variables, mut modes, .. } = wrapper;
    if entering == Point::PixelIn {
        if result.attributes.has("earlydepthstencil") {
            modes.push(ExecutionMode::EarlyFragmentTests);
        }
        if result.attributes.has("vk::post_depth_coverage") {
            modes.push(ExecutionMode::PostDepthCoverage);
        }
    }
    stand_ins::add_fixups(session, |fixups| {
        fixups.variables.extend(variables);
        fixups.modes.extend(modes.into_iter().map(|mode| (function.name(), mode as u32)));
    });
    Ok(())
}

impl Wrapper<'_> {
    /// `None` if the callee's arguments are not one for each parameter, after one for the result if that is in memory.
    fn call(&self, function: Function, callee: Function) -> Option<()> {
        let build = self.build;
        let module = self.build.module();
        let (&result, parameters) = self.slots.split_last()?;
        let slots = match callee.arguments().len().checked_sub(parameters.len())? {
            0 => parameters.to_vec(),
            1 => [&[result], parameters].concat(),
            _ => return None,
        };
        let in_memory = |ty: Type| if ty.is_bool() { ty.with_scalar(module.int_type(32)) } else { ty };
        let pass = |(argument, slot): (Value, Value)| match argument.ty() {
            ty if ty.is_pointer() => slot,
            ty if ty.is_bool() => {
                convert(build, build.load(in_memory(ty), slot), Scalar::Bool, Scalar::Bool, ty)
            }
            ty => build.load(ty, slot),
        };
        let arguments: Vec<Value> = callee.arguments().zip(slots).map(pass).collect();
        let token = function.insts().find(|&inst| convergence::token_kind(inst).is_some());
        let call = build.call_with_token(callee, &arguments, token);

        match call.ty() {
            ty if ty.is_void() => {}
            ty if ty.is_bool() => drop(build.store(build.resize(call.value(), in_memory(ty), false), result)),
            _ => drop(build.store(call.value(), result)),
        }
        Some(())
    }
}
