//! Builds each entry point anew: it reads the stage's inputs, calls the user's function, and writes the outputs.
//!
//! The one that clang builds knows few system values, loses `out` parameters, and counts locations unlike dxc.

use gpu_spirv_fixups::spirv::{BuiltIn, Capability, Decoration, ExecutionMode};
use gpu_spirv_fixups::{self as fixups, Variable};

use super::Options;
use super::signature::{Place, Signal, Signature, dimensions, memory_type, row_shape, rows};
use super::system_values::{Form, Point, SystemValue};
use crate::front_ends::hlsl::source::{Entry, Source};
use crate::ir::{Builder, Error, Function, Inst, IntPredicate, Module, Opcode, Result, Session, Type, Value};
use crate::target::layout::{describe_matrix, describe_vector};
use crate::target::shapes::{Scalar, Shape, stored_type};
use crate::target::{convergence, kernels, vulkan};
use crate::utils::stand_ins;
use crate::utils::tidy::sweep;

/// The entry point that `gpu-clang` gives clang. It passes the user's function to one that has no body.
const PLACEHOLDER: &str = "__gpu_entry";

const INTERPOLATIONS: [(&str, Decoration); 4] = [
    ("nointerpolation", Decoration::Flat),
    ("noperspective", Decoration::NoPerspective),
    ("centroid", Decoration::Centroid),
    ("sample", Decoration::Sample),
];

struct Wrapper<'a> {
    session: &'a Session,
    options: &'a Options,
    build: Builder<'a>,
    /// The memory of each parameter, and then of the result.
    slots: Vec<Value>,
    variables: Vec<Variable>,
    modes: Vec<ExecutionMode>,
}

pub fn build_all(session: &Session, source: &Source, options: &Options) -> Result {
    let module = session.module();
    for wrapper in module.functions().filter(|&it| kernels::marks_itself(it)).collect::<Vec<Function>>() {
        let name = wrapper.name();
        let found = source.entries.iter().find(|entry| name == PLACEHOLDER || entry.result.name == name);
        let (Some(entry), Some(callee)) = (found, user_function(session, wrapper)) else {
            return Err(Error::at(wrapper, "this entry point is not as clang emits one"));
        };
        session.rename(callee.value(), &format!("{}.source", callee.name()));
        session.rename(wrapper.value(), options.entry_name.as_ref().unwrap_or(&entry.result.name));
        build(session, wrapper, callee, entry, options)?;
    }
    let is_left = |global: &Value| {
        matches!(global.ty().address_space(), Some(vulkan::INPUT | vulkan::OUTPUT)) && !global.is_used()
    };
    module
        .globals()
        .filter(is_left)
        .collect::<Vec<Value>>()
        .into_iter()
        .for_each(|global| session.remove_global(global));
    Ok(())
}

/// Finds the function that clang's entry point calls, and empties the entry point of all but its constructors.
fn user_function(session: &Session, wrapper: Function) -> Option<Function> {
    let is_constructor =
        |inst: Inst| inst.callee().is_some_and(|callee| callee.name_starts_with("_GLOBAL__"));
    let is_kept =
        |inst: Inst| inst.is_terminator() || is_constructor(inst) || convergence::token_kind(inst).is_some();
    let old: Vec<Inst> = wrapper.insts().filter(|&inst| !is_kept(inst)).collect();
    let mut callee = old.iter().filter_map(|inst| inst.callee()).find(|callee| callee.is_defined())?;
    let editor = session.edit(wrapper);
    old.into_iter().rev().for_each(|inst| editor.remove(inst));
    if wrapper.name() == PLACEHOLDER {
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
    let (module, result) = (session.module(), &entry.result);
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
    let (mut inputs, mut outputs) = (Signature::new(module, entering), Signature::new(module, leaving));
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
        modes.extend(result.attributes.has("earlydepthstencil").then_some(ExecutionMode::EarlyFragmentTests));
        modes.extend(
            result.attributes.has("vk::post_depth_coverage").then_some(ExecutionMode::PostDepthCoverage),
        );
    }
    stand_ins::add_fixups(session, |fixups| {
        fixups.variables.extend(variables);
        fixups.modes.extend(modes.into_iter().map(|mode| (function.name(), mode as u32)));
    });
    Ok(())
}

/// The type that a scalar has in a register.
fn register_type(module: Module, scalar: Scalar) -> Type {
    if scalar == Scalar::Bool { module.int_type(1) } else { stored_type(module, scalar) }
}

/// Converts a number, or a vector of them, as HLSL does. A bool may be an `i1` or a word.
fn convert(build: Builder, value: Value, from: Scalar, to: Scalar, ty: Type) -> Value {
    let is_signed = |scalar: Scalar| matches!(scalar, Scalar::Signed(_));
    match (from, to) {
        (Scalar::Float(_), Scalar::Bool) => {
            let is_true = build.compare_floats(crate::ir::FloatPredicate::UNE, value, value.ty().zero());
            build.resize(is_true, ty, false)
        }
        (_, Scalar::Bool) => {
            build.resize(build.compare(IntPredicate::NE, value, value.ty().zero(), c""), ty, false)
        }
        (Scalar::Float(from), Scalar::Float(to)) => {
            build.cast(if from < to { Opcode::FPExt } else { Opcode::FPTrunc }, value, ty)
        }
        (Scalar::Float(_), _) => {
            build.cast(if is_signed(to) { Opcode::FPToSI } else { Opcode::FPToUI }, value, ty)
        }
        (_, Scalar::Float(_)) => {
            build.cast(if is_signed(from) { Opcode::SIToFP } else { Opcode::UIToFP }, value, ty)
        }
        _ => build.resize(value, ty, is_signed(from)),
    }
}

impl Wrapper<'_> {
    /// `None` if the callee's arguments are not one for each parameter, after one for the result if that is in memory.
    fn call(&self, function: Function, callee: Function) -> Option<()> {
        let (build, module) = (self.build, self.build.module());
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
        build.editor().follow_convention(call);
        match call.ty() {
            ty if ty.is_void() => {}
            ty if ty.is_bool() => drop(build.store(build.resize(call.value(), in_memory(ty), false), result)),
            _ => drop(build.store(call.value(), result)),
        }
        Some(())
    }

    fn copy(&mut self, signals: &[Signal], point: Point, is_input: bool) -> Result {
        let mut done: Vec<BuiltIn> = Vec::new();
        for signal in signals {
            match signal.place {
                Place::Location(location) => self.copy_located(signal, location, point, is_input),
                Place::BuiltIn(value) if done.contains(&value.built_in) => {}
                Place::BuiltIn(value) => {
                    done.push(value.built_in);
                    let is_same = |other: &&Signal| matches!(other.place, Place::BuiltIn(it) if it.built_in == value.built_in);
                    let mut all: Vec<&Signal> = signals.iter().filter(is_same).collect();
                    all.sort_by_key(|signal| signal.index);
                    self.copy_built_in(value, &all, is_input)?;
                }
            }
        }
        Ok(())
    }

    /// The memory of one lane of a signal.
    fn cell(&self, signal: &Signal, scalar: Scalar, offset: u64) -> (Value, Type) {
        let ty = stored_type(self.build.module(), scalar);
        (self.build.offset(self.slots[signal.holder], signal.offset + offset, ty), ty)
    }

    /// An output that the shader never sets is still written, since the next stage may declare it.
    fn read_cell(&self, (pointer, ty): (Value, Type)) -> Value {
        self.build.freeze(self.build.load(ty, pointer))
    }

    fn read_input(&self, ty: Type, pointer: Value) -> Value {
        let load = self.build.load(ty, pointer);
        self.build
            .editor()
            .set_volatile(load.as_inst().expect("loads are not folded"), self.options.keeps_inputs);
        load
    }

    fn copy_located(&mut self, signal: &Signal, location: u32, point: Point, is_input: bool) {
        let (build, module) = (self.build, self.build.module());
        let (scalar, lanes) = row_shape(&signal.shape).expect("a signal holds numbers");
        let lane = stored_type(module, scalar);
        let row_type = if lanes == 1 { lane } else { lane.vector_of(lanes) };
        let ty =
            dimensions(&signal.shape).iter().rev().fold(row_type, |ty, &count| ty.array_of(count.into()));

        let mut description = Variable { ty: Some(describe(&signal.shape)), ..self.reflect(Some(signal)) };
        let mut decorations = vec![vec![Decoration::Location as u32, location]];
        if matches!(point, Point::VertexOut | Point::PixelIn) {
            let is_flat = !matches!(scalar, Scalar::Float(16 | 32));
            for (modifier, decoration) in INTERPOLATIONS.into_iter().filter(|_| !is_flat) {
                description
                    .decorations
                    .extend(signal.attributes.has(modifier).then(|| vec![decoration as u32]));
            }
            decorations.extend((is_flat && is_input).then(|| vec![Decoration::Flat as u32]));
        }
        description
            .decorations
            .extend(signal.attributes.number("vk::index").map(|index| vec![Decoration::Index as u32, index]));
        let name = format!("{}.var.{}", if is_input { "in" } else { "out" }, signal.name());
        let variable = self.declare(&name, ty, is_input, &decorations, description);

        for row in rows(module, &signal.shape) {
            let indices: Vec<Value> =
                [0].into_iter().chain(row.indices).map(|index| module.i32(index)).collect();
            let pointer =
                if indices.len() == 1 { variable } else { build.access_chain(ty, variable, &indices) };
            let cells = row.offsets.iter().map(|&offset| self.cell(signal, scalar, offset));
            if is_input {
                for (cell, value) in cells.zip(build.lanes(self.read_input(row_type, pointer))) {
                    build.store(value, cell.0);
                }
            } else {
                let values: Vec<Value> = cells.map(|cell| self.read_cell(cell)).collect();
                build.store(if lanes == 1 { values[0] } else { build.vector(&values) }, pointer);
            }
        }
    }

    fn copy_built_in(&mut self, value: &SystemValue, signals: &[&Signal], is_input: bool) -> Result {
        let (build, module) = (self.build, self.build.module());
        let cells_of = |signal: &Signal| -> Vec<(Scalar, (Value, Type))> {
            let (scalar, _) = row_shape(&signal.shape).expect("a signal holds numbers");
            let offsets = rows(module, &signal.shape).into_iter().flat_map(|row| row.offsets);
            offsets.map(|offset| (scalar, self.cell(signal, scalar, offset))).collect()
        };
        let cells: Vec<_> = signals.iter().flat_map(|signal| cells_of(signal)).collect();
        let count = match value.form {
            Form::Array => cells.len() as u32,
            Form::Vector(lanes) | Form::Intrinsic(_, lanes) => lanes,
        };
        let last = signals[signals.len() - 1];
        let is_repeated = signals.len() > 1 && value.form != Form::Array;
        if is_repeated || cells.len() > count as usize || (!is_input && cells.len() < count as usize) {
            return Err(Error::in_source(
                &last.position,
                format!("{} has {count} numbers, and this has another count", last.name()),
            ));
        }
        self.modes.extend(value.mode);
        self.modes.extend((value.built_in == BuiltIn::FragDepth).then_some(ExecutionMode::DepthReplacing));

        if is_input {
            let lanes = self.read_built_in(value, count, Some(last));
            for ((scalar, (pointer, ty)), lane) in cells.into_iter().zip(lanes) {
                build.store(convert(build, lane, value.scalar, scalar, ty), pointer);
            }
            return Ok(());
        }
        let ty = register_type(module, value.scalar);
        let mut lanes: Vec<Value> = cells
            .into_iter()
            .map(|(scalar, cell)| convert(build, self.read_cell(cell), scalar, value.scalar, ty))
            .collect();
        if value.built_in == BuiltIn::Position && self.options.inverts_y {
            lanes[1] = build.binary(Opcode::FMul, lanes[1], ty.splat_float(-1.0));
        }
        let (variable, whole) = self.declare_built_in(value, count, false, Some(last));
        match value.form {
            Form::Array => (0..).zip(lanes).for_each(|(index, lane)| {
                build.store(lane, build.access_chain(whole, variable, &[module.i32(0), module.i32(index)]));
            }),
            _ => drop(build.store(if count == 1 { lanes[0] } else { build.vector(&lanes) }, variable)),
        }
        Ok(())
    }

    fn read_built_in(&mut self, value: &SystemValue, count: u32, signal: Option<&Signal>) -> Vec<Value> {
        let (build, module) = (self.build, self.build.module());
        let ty = register_type(module, value.scalar);
        match value.form {
            Form::Intrinsic(name, 1) => {
                return vec![build.call(build.editor().intrinsic(name, &[]), &[]).value()];
            }
            Form::Intrinsic(name, _) => {
                return (0..count).map(|lane| build.intrinsic(name, &[module.i32(lane)])).collect();
            }
            _ => {}
        }
        let (variable, whole) = self.declare_built_in(value, count, true, signal);
        let element = |index| {
            self.read_input(ty, build.access_chain(whole, variable, &[module.i32(0), module.i32(index)]))
        };
        let mut lanes = if whole.is_array() {
            (0..count).map(element).collect()
        } else {
            build.lanes(self.read_input(whole, variable))
        };
        // Direct3D counts vertices and instances from the first of the draw, and has w where Vulkan has 1 / w.
        let base = match value.built_in {
            BuiltIn::VertexIndex if self.options.subtracts_base_vertex => {
                SystemValue::find("BaseVertex", Point::VertexIn)
            }
            BuiltIn::InstanceIndex if self.options.subtracts_base_instance => {
                SystemValue::find("BaseInstance", Point::VertexIn)
            }
            _ => None,
        };
        if let Some(base) = base {
            lanes[0] = build.binary(Opcode::Sub, lanes[0], self.read_built_in(base, 1, None)[0]);
        } else if value.built_in == BuiltIn::FragCoord && self.options.inverts_w {
            lanes[3] = build.binary(Opcode::FDiv, ty.splat_float(1.0), lanes[3]);
        }
        lanes
    }

    fn declare_built_in(
        &mut self,
        value: &SystemValue,
        count: u32,
        is_input: bool,
        signal: Option<&Signal>,
    ) -> (Value, Type) {
        let lane = register_type(self.build.module(), value.scalar);
        let ty = match value.form {
            Form::Array => lane.array_of(count.into()),
            _ if count == 1 => lane,
            _ => lane.vector_of(count),
        };
        let has = |modifier: &str| signal.is_some_and(|signal| signal.attributes.has(modifier));
        let built_in = match value.built_in {
            BuiltIn::BaryCoordKHR if has("noperspective") => BuiltIn::BaryCoordNoPerspKHR,
            other => other,
        };
        let name = format!("gl_{built_in:?}");
        let known = self
            .variables
            .iter()
            .filter_map(|variable| variable.symbol.as_ref())
            .find(|&symbol| *symbol == name);
        if let Some(variable) = known.and_then(|symbol| self.build.module().global(symbol)) {
            return (variable, ty);
        }
        let (mut description, mut decorations) =
            (self.reflect(signal), vec![vec![Decoration::BuiltIn as u32, built_in as u32]]);
        // The back end gives up on a decoration whose capability it does not know.
        if let Some(capability) = value.capability {
            description.decorations = std::mem::take(&mut decorations);
            description.capabilities.push(capability as u32);
        }
        if built_in == BuiltIn::Position && has("precise") {
            description.decorations.push(vec![Decoration::Invariant as u32]);
        } else if is_input && has("sample") {
            description.decorations.push(vec![Decoration::Sample as u32]);
            description.capabilities.push(Capability::SampleRateShading as u32);
        }
        (self.declare(&name, ty, is_input, &decorations, description), ty)
    }

    fn reflect(&self, signal: Option<&Signal>) -> Variable {
        let semantic = signal
            .filter(|_| self.options.reflects)
            .map(|signal| (Decoration::UserSemantic as u32, signal.name()));
        Variable { texts: semantic.into_iter().collect(), ..Default::default() }
    }

    /// The IR gets the `decorations`, and the binary the rest.
    fn declare(
        &mut self,
        name: &str,
        ty: Type,
        is_input: bool,
        decorations: &[Vec<u32>],
        description: Variable,
    ) -> Value {
        let module = self.build.module();
        let variable = self.session.add_stage_variable(
            name,
            ty,
            if is_input { vulkan::INPUT } else { vulkan::OUTPUT },
            is_input,
        );
        let node = |words: &Vec<u32>| {
            module.metadata_node(&words.iter().map(|&word| module.metadata_i32(word)).collect::<Vec<_>>())
        };
        let list = module.metadata_node(&decorations.iter().map(node).collect::<Vec<_>>());
        self.session.set_variable_metadata(variable, module.metadata_kind("spirv.Decorations"), list);
        self.variables.push(Variable { symbol: Some(variable.name()), ..description });
        variable
    }
}

fn describe(shape: &Shape) -> fixups::Type {
    let (scalar, lanes) = row_shape(shape).expect("a signal holds numbers");
    match *shape {
        Shape::Array(ref element, count) => {
            fixups::Type::Array { element: Box::new(describe(element)), count, stride: 0 }
        }
        Shape::Matrix(matrix) if !dimensions(shape).is_empty() => {
            describe_matrix(scalar, (matrix.rows, lanes), 0)
        }
        _ => describe_vector(scalar, lanes),
    }
}
