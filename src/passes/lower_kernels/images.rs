//! OpenCL's `read_image*`, `write_image*` and `get_image_*`.

use gpu_spirv_fixups::spirv::{ImageOperands, Op};

use super::descriptors::ImageType;
use super::interface::Interface;
use crate::dialects::opencl::Builtin;
use crate::dialects::stand_ins::Effect;
use crate::ir::{Builder, Error, Function, Inst, Kind, Opcode, Result, Session, Type, Value};
use crate::utils::formula::Number;
use crate::utils::stand_ins::{instruction, statement};
use crate::utils::tidy::sweep_also;

const NORMALIZED_COORDINATES: u32 = 1;
/// The ends of the builtins' names, each of which sees the channels as another type.
const VIEWS: [&str; 4] = ["f", "h", "ui", "i"];

pub fn is_builtin(builtin: &Builtin) -> bool {
    ["read_image", "write_image", "get_image_"].iter().any(|prefix| builtin.name.starts_with(prefix))
}

/// Whether it is the call with which clang makes a sampler of its flags.
fn makes_sampler(call: Inst) -> bool {
    call.callee().is_some_and(|callee| callee.name() == "__translate_sampler_initializer")
}

pub fn lower(session: &Session, kernel: Function, interface: &mut Interface) -> Result {
    let editor = session.edit(kernel);
    let builtins: Vec<Builtin> = kernel.insts().filter_map(Builtin::of).filter(is_builtin).collect();
    let view_of =
        |builtin: &Builtin| VIEWS.into_iter().find(|&view| builtin.name.split("_image").nth(1) == Some(view));
    let views: Vec<(Option<Value>, &str)> =
        builtins.iter().filter_map(|builtin| Some((builtin.call.argument(0), view_of(builtin)?))).collect();
    for builtin in &builtins {
        let call = builtin.call;
        let refuse = |problem: &str| Error::at(call.located(), problem);
        let image = call.argument(0).filter(|image| image.kind() == Kind::Argument);
        let (image, shape) = image
            .and_then(|image| Some((image, ImageType::of(image.ty())?)))
            .ok_or_else(|| refuse("this image is no argument of the kernel; compile for SPIR-V, and use each image by its name"))?;
        // A query takes the view that the kernel has anyway.
        let any_view = || views.iter().find(|row| row.0 == Some(image)).map_or("f", |row| row.1);
        let view = view_of(builtin).unwrap_or_else(any_view);
        let build = editor.before(call);
        let mut lowering = Lowering { interface, build, image, shape, view };
        editor.replace_or_remove(call, Some(lowering.lower(builtin).map_err(refuse)?));
    }
    sweep_also(&editor, makes_sampler);
    Ok(())
}

struct Lowering<'a> {
    interface: &'a mut Interface,
    build: Builder<'a>,
    image: Value,
    shape: ImageType,
    view: &'static str,
}

type Lowered = std::result::Result<Value, &'static str>;

impl Lowering<'_> {
    fn lower(&mut self, builtin: &Builtin) -> Lowered {
        let call = builtin.call;
        let build = self.build;
        let module = build.module();
        let texel = self.channel().vector_of(4);
        let arguments: Vec<Value> = call.arguments().collect();
        let size = |sizes: Vec<Value>, index: usize| Ok(build.resize(sizes[index], call.ty(), false));
        match (builtin.name.trim_end_matches(self.view), &*builtin.name, &arguments[1..]) {
            ("read_image", _, &[coordinate]) => {
                Ok(resize_floats(build, self.fetch(coordinate, texel), call.ty()))
            }
            ("read_image", _, &[sampler, coordinate]) => {
                Ok(resize_floats(build, self.sample(sampler, coordinate, texel)?, call.ty()))
            }
            ("write_image", _, &[coordinate, value]) => {
                let operands = [self.handle(), self.position(coordinate), resize_floats(build, value, texel)];
                Ok(statement(build, Op::ImageWrite, &operands, 0))
            }
            (_, "get_image_width", []) => size(self.sizes(), 0),
            (_, "get_image_height", []) if self.shape.axes() > 1 => size(self.sizes(), 1),
            (_, "get_image_depth", []) if self.shape.axes() > 2 => size(self.sizes(), 2),
            (_, "get_image_array_size", []) if self.shape.is_arrayed => size(self.sizes(), self.shape.axes()),
            (_, "get_image_dim", []) => {
                let sizes = self.sizes().into_iter().take(self.shape.axes()).chain([module.i32(0)]);
                Ok(build.vector(&sizes.take(call.ty().lanes() as usize).collect::<Vec<Value>>()))
            }
            _ => Err(
                "Vulkan cannot ask an image for its format, and a kernel's has one level; pass what you need as an argument",
            ),
        }
    }

    fn channel(&self) -> Type {
        let module = self.build.module();
        if self.view.ends_with('i') { module.int_type(32) } else { module.float_of_width(32) }
    }

    fn handle(&mut self) -> Value {
        let ImageType { dimension, is_arrayed, is_read_only } = self.shape;
        let name = if self.view == "i" { c"spirv.SignedImage" } else { c"spirv.Image" };
        let parameters = [dimension as u32, 0, is_arrayed.into(), 0, if is_read_only { 1 } else { 2 }, 0];
        let ty = self.build.module().target_type(name, &[self.channel()], &parameters);
        self.interface.descriptor(self.build, self.image, ty, &self.view.replace('h', "f"))
    }

    /// OpenCL gives three coordinates as four.
    fn position(&self, coordinate: Value) -> Value {
        self.build.join(&self.build.lanes(coordinate)[..self.shape.coordinates()])
    }

    /// The size along each axis, and then the count of layers.
    fn sizes(&mut self) -> Vec<Value> {
        let zero = self.build.module().i32(0);
        let count = self.shape.coordinates() as u32;
        let ty = if count == 1 { zero.ty() } else { zero.ty().vector_of(count) };
        let operands = [self.handle(), zero];
        let (opcode, count) =
            if self.shape.has_levels() { (Op::ImageQuerySizeLod, 2) } else { (Op::ImageQuerySize, 1) };
        self.build.lanes(instruction(self.build, opcode, Effect::Pure, ty, &operands[..count], 0))
    }

    fn fetch(&mut self, coordinate: Value, texel: Type) -> Value {
        let module = self.build.module();
        let operands =
            [self.handle(), self.position(coordinate), module.i32(ImageOperands::LOD.bits()), module.i32(0)];
        let opcode = if self.shape.is_read_only { Op::ImageFetch } else { Op::ImageRead };
        let count = if self.shape.has_levels() { 4 } else { 2 };
        instruction(self.build, opcode, Effect::Reads, texel, &operands[..count], 0b100)
    }

    fn sample(&mut self, sampler: Value, coordinate: Value, texel: Type) -> Lowered {
        let build = self.build;
        let module = build.module();
        let axes = self.shape.axes();
        let to_float = |(axis, value): (usize, Value)| {
            let number = Number { build, value };
            if value.ty().is_float() {
                return number;
            }
            let corner = number.cast(Opcode::SIToFP, module.float_of_width(32));
            if axis < axes { corner + corner.float(0.5) } else { corner }
        };
        let mut lanes: Vec<Number> =
            build.lanes(self.position(coordinate)).into_iter().enumerate().map(to_float).collect();

        // Vulkan has coordinates in texels only for images of one or two dimensions that are no arrays.
        let must_normalize = self.shape.is_arrayed || axes == 3;
        let made = sampler.as_inst().filter(|&call| makes_sampler(call));
        let sampler = match made.and_then(|call| call.integer_argument(0)) {
            Some(flags) => {
                let mut flags = flags as u32;
                if must_normalize && flags & NORMALIZED_COORDINATES == 0 {
                    for (lane, size) in lanes[..axes].iter_mut().zip(self.sizes()) {
                        *lane = lane.apply(Opcode::FDiv, lane.with(size).cast(Opcode::UIToFP, lane.ty()));
                    }
                    flags |= NORMALIZED_COORDINATES;
                }
                self.interface.literal_sampler(build, sampler.ty(), flags)
            }
            None if sampler.kind() == Kind::Argument && !must_normalize => {
                self.interface.descriptor(build, sampler, sampler.ty(), "")
            }
            None => {
                return Err(
                    "Vulkan must know this sampler's kind of coordinates; declare the sampler as a constant",
                );
            }
        };
        let position = build.join(&lanes.iter().map(|lane| lane.value).collect::<Vec<Value>>());
        let level = [module.i32(ImageOperands::LOD.bits()), module.float_of_width(32).zero()];
        let operands = [self.handle(), sampler, position, level[0], level[1]];
        Ok(instruction(build, Op::ImageSampleExplicitLod, Effect::Reads, texel, &operands, 0b1000))
    }
}

/// Between halves and floats.
fn resize_floats(build: Builder, value: Value, ty: Type) -> Value {
    match value.ty().scalar().bits().cmp(&ty.scalar().bits()) {
        std::cmp::Ordering::Less => build.cast(Opcode::FPExt, value, ty),
        std::cmp::Ordering::Greater => build.cast(Opcode::FPTrunc, value, ty),
        std::cmp::Ordering::Equal => value,
    }
}
