//! Declares a stage's inputs and outputs, and copies each signal between its variable and its place in the wrapper.

use gpu_spirv_fixups::spirv::{BuiltIn, Capability, Decoration, ExecutionMode};
use gpu_spirv_fixups::{self as fixups, Variable};

use super::Options;
use super::signature::{Assignment, Signal, dimensions, row_shape, rows};
use super::system_values::{Form, Point, SystemValue};
use crate::dialects::layout::{describe_matrix, describe_vector};
use crate::dialects::shapes::{Scalar, Shape, stored_type};
use crate::dialects::vulkan;
use crate::ir::{Builder, Error, Module, Opcode, Result, Session, Type, Value};

const INTERPOLATIONS: [(&str, Decoration); 4] = [
    ("nointerpolation", Decoration::Flat),
    ("noperspective", Decoration::NoPerspective),
    ("centroid", Decoration::Centroid),
    ("sample", Decoration::Sample),
];

/// The type that a scalar has in a register.
fn register_type(module: Module, scalar: Scalar) -> Type {
    if scalar == Scalar::Bool { module.int_type(1) } else { stored_type(module, scalar) }
}

/// Converts a number, or a vector of them, as HLSL does. A bool may be an `i1` or a word.
pub fn convert(build: Builder, value: Value, from: Scalar, to: Scalar, ty: Type) -> Value {
    let is_signed = |scalar: Scalar| matches!(scalar, Scalar::Signed(_));
    match (from, to) {
        (Scalar::Float(_), Scalar::Bool) => {
            let is_true = build.compare_floats(crate::ir::FloatPredicate::UNE, value, value.ty().zero());
            build.resize(is_true, ty, false)
        }
        (_, Scalar::Bool) => build.resize(build.is_nonzero(value), ty, false),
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

pub struct Wrapper<'a> {
    pub session: &'a Session,
    pub options: &'a Options,
    pub build: Builder<'a>,
    /// The memory of each parameter, and then of the result.
    pub slots: Vec<Value>,
    pub variables: Vec<Variable>,
    pub modes: Vec<ExecutionMode>,
}

impl Wrapper<'_> {
    pub fn copy(&mut self, signals: &[Signal], point: Point, is_input: bool) -> Result {
        let mut done: Vec<BuiltIn> = Vec::new();
        for signal in signals {
            match signal.place {
                Assignment::Location(location) => self.copy_located(signal, location, point, is_input),
                Assignment::BuiltIn(value) if done.contains(&value.built_in) => {}
                Assignment::BuiltIn(value) => {
                    done.push(value.built_in);
                    let is_same = |other: &&Signal| matches!(other.place, Assignment::BuiltIn(it) if it.built_in == value.built_in);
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
        let build = self.build;
        let module = self.build.module();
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
                if signal.attributes.has(modifier) {
                    description.decorations.push(vec![decoration as u32]);
                }
            }
            if is_flat && is_input {
                decorations.push(vec![Decoration::Flat as u32]);
            }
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
                build.store(build.join(&values), pointer);
            }
        }
    }

    fn copy_built_in(&mut self, value: &SystemValue, signals: &[&Signal], is_input: bool) -> Result {
        let build = self.build;
        let module = self.build.module();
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
        if value.built_in == BuiltIn::FragDepth {
            self.modes.push(ExecutionMode::DepthReplacing);
        }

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
            _ => drop(build.store(build.join(&lanes), variable)),
        }
        Ok(())
    }

    fn read_built_in(&mut self, value: &SystemValue, count: u32, signal: Option<&Signal>) -> Vec<Value> {
        let build = self.build;
        let module = self.build.module();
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
        // An input may be read twice, as `BaseVertex` is. The output `SampleMask` is not the input of that name.
        let is_declared = is_input && self.variables.iter().any(|it| it.symbol.as_ref() == Some(&name));
        if is_declared && let Some(variable) = self.build.module().global(&name) {
            return (variable, ty);
        }
        let mut description = self.reflect(signal);
        let mut decorations = vec![vec![Decoration::BuiltIn as u32, built_in as u32]];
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
        let space = if is_input { vulkan::INPUT } else { vulkan::OUTPUT };
        let variable = self.session.add_stage_variable(name, ty, space, is_input);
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
