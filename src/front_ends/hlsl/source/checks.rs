//! Finds in the syntax tree what the plugin cannot honour, and what clang miscompiles without a trace in its IR.

use rustc_hash::FxHashSet;

use super::attributes::Attribute;
use super::types::{PAST_LIMITS, name_of};
use super::{Problem, TranslationUnit};
use crate::dialects::shapes::{Field, Shape};
use crate::ir::LLVM_VERSION;
use crate::ir::clang::{Node, Tree, Unit};

/// The attributes of dxc that `gpu-clang` passes on as annotations, and that the plugin honours.
const HONOURED: &[&str] = &[
    "vk::builtin",
    "vk::combinedImageSampler",
    "vk::counter_binding",
    "vk::image_format",
    "vk::index",
    "vk::input_attachment_index",
    "vk::location",
    "vk::offset",
    "vk::post_depth_coverage",
];

/// Whether clang was told to keep matrices row by row. Neither its syntax tree nor its IR says so.
pub fn has_row_major_flag() -> bool {
    let mut orders =
        std::env::args_os().filter_map(|word| match word.to_str()?.trim_start_matches(['-', '/']) {
            "Zpr" | "fmatrix-memory-layout=row-major" => Some(true),
            "Zpc" | "fmatrix-memory-layout=column-major" => Some(false),
            _ => None,
        });
    orders.next_back() == Some(true)
}

/// Whether a version of HLSL before 2021 was asked for. clang takes the flag, and keeps to the rules of 2021.
pub fn has_old_language_flag() -> bool {
    let words: Vec<String> = std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    let names_old = |text: &str| {
        ["HV201", "HV 201", "std=hlsl201", "D__gpu_language=201"]
            .iter()
            .any(|it| text.trim_start_matches(['-', '/']).starts_with(it))
    };
    words.windows(2).any(|pair| names_old(&pair.join(" ")))
}

/// Whether a variable is a member of its constant buffer. One that is too large to read is, so that it is refused.
pub fn takes_room(shape: &Shape) -> bool {
    shape.has_data() || too_large(shape).is_some()
}

pub fn run(source: &mut TranslationUnit, trees: &[Tree], unit: Unit) {
    let ignored: FxHashSet<usize> = unit.with_ignored_attributes().iter().copied().collect();
    for node in trees.iter().flat_map(|tree| tree.root().descendants()) {
        note_widths(source, node);
        if ignored.contains(&node.identity()) {
            let message = format!(
                "clang ignores an attribute of '{}' that changes the shader; compile it with gpu-clang",
                name_of(node)
            );
            let is_global = node.kind() == "FunctionDecl"
                || source.resources.iter().any(|it| it.declaration.name == name_of(node));
            source.problems.push(Problem::at(node, &message, is_global.then(|| name_of(node))));
        }
        let Some(attribute) = Attribute::read(node).filter(|_| node.kind() == "AnnotateAttr") else {
            continue;
        };
        source.is_precise |= attribute.name == "precise";
        if attribute.name.starts_with("vk::") && !HONOURED.contains(&attribute.name.as_str()) {
            let message = format!("the attribute {} is not supported; do without it", attribute.name);
            source.problems.push(Problem::at(node, &message, None));
        }
    }
    let pushed = source.push_constants.iter().map(|declaration| (declaration, false));
    let buffers = source
        .resources
        .iter()
        .map(|it| (&it.declaration, matches!(&*it.class, "cbuffer" | "ConstantBuffer")));
    for (declaration, is_constant) in buffers.chain(pushed) {
        let misplaced = || misplaced_in_constant_buffer(&declaration.shape, true).filter(|_| is_constant);
        let misordered = || {
            let is_ignored =
                unit.has_matrix_pragma(!has_row_major_flag()) && holds_matrix(&declaration.shape);
            is_ignored.then(|| {
                "a matrix, and clang ignores #pragma pack_matrix; compile it with gpu-clang".to_owned()
            })
        };
        if let Some(problem) = too_large(&declaration.shape).or_else(misplaced).or_else(misordered) {
            let position = declaration.position.clone();
            let scope = Some(declaration.name.clone());
            let message = format!("{} holds {problem}", declaration.name);
            source.problems.push(Problem { position, message, scope });
        }
    }
}

fn note_widths(source: &mut TranslationUnit, node: Node) {
    // `sizeof` has 64 bits, and so has the length of an array.
    if !node.kind().ends_with("Decl") && !node.kind().ends_with("Expr")
        || node.kind() == "UnaryExprOrTypeTraitExpr"
    {
        return;
    }
    for (bits, names) in [(16, ["int16_t", "short"]), (64, ["int64_t", "long"])] {
        let mut types = node.text().split('\'').skip(1).step_by(2);
        if !source.widths.contains(&bits) && types.any(|ty| names.iter().any(|name| ty.contains(name))) {
            source.widths.push(bits);
        }
    }
}

fn holds_matrix(shape: &Shape) -> bool {
    shape.find_leaf(&|leaf| matches!(leaf, Shape::Matrix(_))).is_some()
}

fn too_large(shape: &Shape) -> Option<String> {
    match shape.find_leaf(&|leaf| matches!(leaf, Shape::Opaque(name) if name.ends_with(PAST_LIMITS)))? {
        Shape::Opaque(name) => Some(name.clone()),
        _ => None,
    }
}

/// clang numbers the fields of a struct as if its base were one field, but lays each member of the base out on its own.
fn is_one_member(base: &Shape) -> bool {
    matches!(base, Shape::Struct(base) if matches!(&base.fields[..], [only] if !only.name.is_empty() || is_one_member(&only.shape)))
}

/// What clang reads from the wrong place in a constant buffer.
fn misplaced_in_constant_buffer(shape: &Shape, is_outermost: bool) -> Option<String> {
    let whole = match shape {
        Shape::Array(element, _) => return misplaced_in_constant_buffer(element, false),
        Shape::Struct(whole) => whole,
        _ => return None,
    };
    let mut after_gap = whole.fields.iter().skip_while(|field| field.shape.has_data());
    let problem = if whole.fields.iter().any(|field| field.bits.is_some()) {
        "bit-fields, which clang misreads in a constant buffer; declare the word, and shift and mask it"
    } else if whole.fields.iter().any(|field| field.name.is_empty() && !is_one_member(&field.shape)) {
        "a base of several members, which clang misplaces in a constant buffer; make the base a member"
    } else if LLVM_VERSION == 22 && !is_outermost && after_gap.any(|field| field.shape.has_data()) {
        "a resource or an empty struct before other members, which clang 22 then misplaces; move it to the end"
    } else {
        return whole
            .fields
            .iter()
            .find_map(|Field { shape, .. }| misplaced_in_constant_buffer(shape, false));
    };
    Some(format!("{}, a struct with {problem}", whole.name))
}
