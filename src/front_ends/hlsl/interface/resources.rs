//! Puts each resource's binding into the call that makes its handle, and describes it for the later passes.

use gpu_spirv_fixups::spirv::{Decoration, Dim, ImageFormat};
use gpu_spirv_fixups::{self as fixups, Image, Variable};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Options;
use super::bindings::{Binding, Bindings};
use super::signature::row_shape;
use crate::dialects::handles::{self, Creation};
use crate::dialects::shapes::{self, Buffer, Buffers, Rules, Scalar, Shape};
use crate::dialects::{hlsl, ordered, vulkan};
use crate::front_ends::hlsl::repairs;
use crate::front_ends::hlsl::source::{Declaration, Resource, TranslationUnit};
use crate::ir::{Error, Function, Inst, Result, Session, Type, Value};
use crate::utils::stand_ins;

const COUNTER_FROM_BINDING: &str = "llvm.spv.resource.counterhandlefrombinding";

/// Gives the names of the resources that the shader uses.
pub fn bind(session: &Session, source: &TranslationUnit, options: &Options) -> Result<FxHashSet<String>> {
    let module = session.module();
    let unused_buffers: Vec<Value> = (hlsl::constant_buffers(module).into_iter())
        .filter(|buffer| !buffer.members.iter().flatten().any(|member| member.is_used()))
        .map(|buffer| buffer.handle)
        .collect();
    let (mut creations, mut counters) =
        (IndexMap::<String, Vec<Inst>>::new(), IndexMap::<String, Vec<Inst>>::new());
    let indexed_name = |call: Inst| match handles::creation(call) {
        Some(Creation::Indexed { .. }) => handles::resource_name(call),
        _ => None,
    };
    let mut seen = FxHashSet::default();
    for call in module.functions().flat_map(Function::insts) {
        if let Some(name) = indexed_name(call) {
            creations.entry(name).or_default().push(call);
        }
        // Counters are listed in the order of their uses.
        for counter in call.operands().filter_map(Value::as_inst).filter(|&operand| seen.insert(operand)) {
            if let Some(Creation::Derived { inner }) = handles::creation(counter)
                && let Some(name) = counter.operand(inner).as_inst().and_then(indexed_name)
            {
                counters.entry(name).or_default().push(counter);
            }
        }
    }
    let is_used = |calls: &[Inst]| {
        let mut uses = calls.iter().flat_map(|call| call.value().uses());
        uses.any(|usage| !usage.user.operands().any(|operand| unused_buffers.contains(&operand)))
    };
    let mut used: FxHashSet<String> =
        creations.iter().filter(|(_, calls)| is_used(calls)).map(|(name, _)| name.clone()).collect();

    let counted: Vec<String> = counters.keys().cloned().collect();
    // With clang's own command line, an unused resource does not keep others from its register.
    let holds_its_binding = |resource: &&Resource| {
        let Declaration { name, attributes, .. } = &resource.declaration;
        source.has_header
            || used.contains(name)
            || !(attributes.register().is_some() || attributes.has("vk::binding"))
    };
    let declared: Vec<&Resource> = source.resources.iter().filter(holds_its_binding).collect();
    let bindings = Bindings::assign(&declared, &counted, &options.bindings)?;
    let mut variables = Vec::new();
    let resources = source.resources.iter().filter(|resource| used.contains(&resource.declaration.name));
    let resources: Vec<&Resource> = resources.collect();
    check_names_and_bindings(session, &resources, &bindings)?;
    let mut coherent: Vec<Type> = Vec::new();
    for resource in &resources {
        let name = &resource.declaration.name;
        let handle = creations[name][0].ty();
        let mut variable = describe(resource, handle)?;
        if options.reflects {
            variable.texts.push((Decoration::UserTypeGOOGLE as u32, resource.spelling.clone()));
            variable.counter = Some(format!("{name}.counter"));
        }
        variables.push(variable);
        if resource.declaration.attributes.has("globallycoherent") {
            coherent.push(handle);
        }
        if let Some(calls) = counters.get(name) {
            let Binding { set, number } = bindings.counters[name.as_str()];
            for &counter in calls {
                let overloads = [counter.ty(), counter.operand(0).ty()];
                rebind(session, counter, COUNTER_FROM_BINDING, &overloads, [number, set], 1);
            }
            // The back end misreads either number if it equals the length of some array.
            let decorations =
                vec![vec![Decoration::DescriptorSet as u32, set], vec![Decoration::Binding as u32, number]];
            let symbol = Some(format!("{name}.counter"));
            let name = Some(format!("counter.var.{name}"));
            variables.push(Variable { symbol, name, decorations, ..Default::default() });
        }
        for &creation in &creations[name] {
            let Binding { set, number } = bindings.resources[name.as_str()];
            let bound = rebind(session, creation, vulkan::FROM_BINDING, &[handle], [set, number], 0);
            if resource.class.starts_with("RasterizerOrdered") {
                session.edit_at(bound).add_attribute(bound, ordered::ATTRIBUTE);
            }
        }
    }
    repairs::keep_coherent(session, &coherent);

    let mut buffers: Vec<Buffer> = resources.iter().filter_map(|resource| buffer(resource)).collect();
    if let Some(pushed) = &source.push_constants {
        used.insert(pushed.name.clone());
        variables.push(Variable { name: Some(pushed.name.clone()), ..Default::default() });
        let block = format!("type.PushConstant.{}", type_name(&pushed.shape));
        buffers.push(Buffer {
            name: None,
            block,
            contents: pushed.shape.clone(),
            position: pushed.position.clone(),
        });
    }
    let rules = options.layout.unwrap_or(Rules::Dx);
    let is_chosen = options.layout.is_some();
    stand_ins::write_note(session, shapes::BUFFERS, &Buffers { rules, is_chosen, buffers });
    stand_ins::add_fixups(session, |fixups| fixups.variables.extend(variables));
    Ok(used)
}

/// Replaces a call by one of `intrinsic`, whose arguments from `first` on start with these numbers.
fn rebind(
    session: &Session,
    call: Inst,
    intrinsic: &str,
    overloads: &[Type],
    numbers: [u32; 2],
    first: usize,
) -> Inst {
    let module = session.module();
    let editor = session.edit_at(call);
    let mut arguments: Vec<Value> = call.arguments().collect();
    arguments.splice(first..first + 2, numbers.map(|number| module.i32(number)));
    let bound = editor.before(call).call(editor.intrinsic(intrinsic, overloads), &arguments);
    editor.replace(call, bound.value());
    bound
}

/// What kind of descriptor a resource takes. An image and a sampler may share a binding, as a combined descriptor.
fn descriptor_kind(resource: &Resource) -> &'static str {
    let is_storage = resource.class.starts_with("RW") || resource.class.starts_with("RasterizerOrdered");
    match resource.class.trim_start_matches("RW").trim_start_matches("RasterizerOrdered") {
        "cbuffer" | "ConstantBuffer" => "uniform buffer",
        "Buffer" if is_storage => "storage texel buffer",
        "Buffer" => "uniform texel buffer",
        class if class.ends_with("Buffer") => "storage buffer",
        class if class.starts_with("Subpass") => "input attachment",
        _ if is_storage => "storage image",
        _ => "texture or sampler",
    }
}

fn check_names_and_bindings(session: &Session, resources: &[&Resource], bindings: &Bindings) -> Result {
    let mut names = FxHashSet::default();
    let mut first_at = FxHashMap::default();
    for &resource in resources {
        let name = &resource.declaration.name;
        let position = &resource.declaration.position;
        if !names.insert(name) {
            let message = format!(
                "two resources are named '{name}', and the back end would make them one; rename either"
            );
            return Err(Error::in_source(position, message));
        }
        let binding = bindings.resources[name.as_str()];
        let first: &Resource = first_at.entry(binding).or_insert(resource);
        if descriptor_kind(first) != descriptor_kind(resource) {
            let message = format!(
                "the {} '{name}' and the {} '{}' share binding {} of set {}, which only a mutable descriptor can serve; \
                 part them with vk::binding, or with gpu-clang's -fvk-b-shift and its kin",
                descriptor_kind(resource),
                descriptor_kind(first),
                first.declaration.name,
                binding.number,
                binding.set
            );
            session.report(&Error::in_source(position, message), false);
        }
    }
    Ok(())
}

fn type_name(shape: &Shape) -> String {
    let scalar_name = |scalar: Scalar| match scalar {
        Scalar::Bool => "bool",
        Scalar::Signed(16) => "short",
        Scalar::Signed(64) => "long",
        Scalar::Signed(_) => "int",
        Scalar::Unsigned(16) => "ushort",
        Scalar::Unsigned(64) => "ulong",
        Scalar::Unsigned(_) => "uint",
        Scalar::Float(16) => "half",
        Scalar::Float(64) => "double",
        Scalar::Float(_) => "float",
    };
    match *shape {
        Shape::Scalar(scalar) => scalar_name(scalar).to_owned(),
        Shape::Vector(scalar, lanes) => format!("v{lanes}{}", scalar_name(scalar)),
        Shape::Matrix(matrix) => {
            format!("mat{}v{}{}", matrix.rows, matrix.columns, scalar_name(matrix.scalar))
        }
        Shape::Array(ref element, _) => type_name(element),
        Shape::Struct(ref whole) => whole.name.clone(),
        Shape::Opaque(ref name) => name.clone(),
    }
}

fn buffer(resource: &Resource) -> Option<Buffer> {
    let declaration = &resource.declaration;
    let class = &resource.class;
    let block = match descriptor_kind(resource) {
        _ if class == "cbuffer" => format!("type.{}", declaration.name),
        _ if class.ends_with("ByteAddressBuffer") => format!("type.{class}"),
        "uniform buffer" | "storage buffer" => format!("type.{class}.{}", type_name(&declaration.shape)),
        _ => return None,
    };
    let name = Some(declaration.name.clone());
    let position = declaration.position.clone();
    Some(Buffer { name, block, contents: declaration.shape.clone(), position })
}

fn describe(resource: &Resource, handle: Type) -> Result<Variable> {
    let attributes = &resource.declaration.attributes;
    let mut variable = Variable { symbol: Some(resource.declaration.name.clone()), ..Default::default() };
    if attributes.has("globallycoherent") {
        variable.decorations.push(vec![Decoration::Coherent as u32]);
    }
    if vulkan::channel_type(handle).is_none() {
        return Ok(variable);
    }
    let refuse = |problem: &str| {
        Error::in_source(&resource.declaration.position, format!("'{}' {problem}", resource.declaration.name))
    };
    let (scalar, lanes) = row_shape(&resource.declaration.shape).filter(|&(scalar, _)| scalar != Scalar::Float(64)).ok_or_else(|| {
        refuse("has texels that are doubles or structs, which Vulkan lacks; declare it with float, int or uint, or as a structured buffer")
    })?;
    let channel = match scalar {
        Scalar::Float(_) => Scalar::Float(32),
        Scalar::Signed(bits) => Scalar::Signed(bits.max(32)),
        _ => Scalar::Unsigned(8 * scalar.bytes().max(4)),
    };
    let is_subpass = resource.class.starts_with("SubpassInput");
    if is_subpass {
        let index = attributes
            .number("vk::input_attachment_index")
            .ok_or_else(|| refuse("needs a vk::input_attachment_index"))?;
        variable.decorations.push(vec![Decoration::InputAttachmentIndex as u32, index]);
    }
    let dimension = match &*resource.class {
        "TextureCubeArray" => Some(Dim::DimCube),
        _ => is_subpass.then_some(Dim::DimSubpassData),
    };
    let format = match attributes.get("vk::image_format") {
        Some(named) => Some(
            format_named(named.word(0))
                .ok_or_else(|| refuse(&format!("has the unknown format '{}'", named.word(0))))?,
        ),
        None if scalar.bytes() == 2 => Some(ImageFormat::Unknown),
        // dxc takes a `half` or a minimum precision for a hint that the image has 16 bits.
        None if resource.is_narrow && vulkan::has_format(handle) => {
            let kind = match channel {
                Scalar::Float(_) => "f",
                Scalar::Signed(_) => "i",
                _ => "ui",
            };
            format_named(&format!("{}16{kind}", &"rgba"[..lanes as usize]))
        }
        None => None,
    };
    variable.ty = Some(fixups::Type::Image(Image {
        channel,
        dimension: dimension.map(|dimension| dimension as u32),
        multisampled: resource.class.contains("MS"),
        format: format.map(|format| format as u32),
    }));
    Ok(variable)
}

fn format_named(name: &str) -> Option<ImageFormat> {
    let name = if name == "r11g11b10f" { "r11fg11fb10f" } else { name };
    (0..).map_while(ImageFormat::from_u32).find(|format| format!("{format:?}").eq_ignore_ascii_case(name))
}
