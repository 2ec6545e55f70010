//! Finds the expressions that clang miscompiles without a trace in its IR. Each becomes an error at its place.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::syntax::{
    callee, implicit_casts, is_function, is_initialized, is_matrix, is_operator, matrix_size, references,
    type_of, without_casts,
};
use super::types::name_of;
use super::{Problem, TranslationUnit, checks, truncations};
use crate::ir::LLVM_VERSION;
use crate::ir::clang::{Node, Tree};

/// What the checks know of the whole source.
#[derive(Default)]
struct Context<'t> {
    has_header: bool,
    is_row_major: bool,
    /// The identities of the functions that the source declares.
    functions: FxHashSet<usize>,
    /// The identities of the variables that clang can fold.
    constants: FxHashSet<usize>,
    /// Whether the language is older than HLSL 2021. Only then are the writers known: the functions that have an effect.
    is_eager: bool,
    writers: FxHashSet<usize>,
    /// Known only then too: the functions that hold a derivative or a wave operation.
    lane_users: FxHashSet<usize>,
    /// The names of the structs that hold a vector of three.
    with_three_lanes: FxHashSet<&'t str>,
}

struct Fault {
    versions: RangeInclusive<u32>,
    is_at: fn(Node, &Context) -> bool,
    message: &'static str,
}

const FAULTS: &[Fault] = &[
    Fault {
        versions: 22..=23,
        is_at: computes_in_one_bit,
        message: "clang does this arithmetic on bools in one bit; cast them to int first",
    },
    Fault {
        versions: 22..=23,
        is_at: assigns_in_integers,
        message: "clang converts the floats to integers before it computes, and not after; cast one side or the other",
    },
    Fault {
        versions: 23..=23,
        is_at: converts_row_component,
        message: "clang 23 miscompiles this conversion of a row's component; write m[0][0] for m[0].x",
    },
    Fault {
        versions: 22..=23,
        is_at: skips_effects,
        message: "this version of HLSL evaluates all operands here, and clang skips one that has an effect; write an if, or use -HV 2021",
    },
    Fault {
        versions: 22..=23,
        is_at: branches_round_lanes,
        message: "this version of HLSL evaluates all operands of this condition, and clang skips one that needs its lanes together; assign the condition to a bool first",
    },
    Fault {
        versions: 22..=23,
        is_at: uses_folded_comparison,
        message: "clang gives -1 for true where it compares constant vectors; write select(a < b, 1, 0)",
    },
    Fault {
        versions: 22..=23,
        is_at: truncates_argument,
        message: "clang lacks this intrinsic for matrices, and would take only the first element; call it for each row",
    },
    Fault {
        versions: 22..=23,
        is_at: |node, context| {
            !context.has_header && is_operator(node, &["*", "*="]) && node.children().all(is_matrix)
        },
        message: "clang takes * of two matrices for mul; multiply row by row, or compile with gpu-clang",
    },
    Fault {
        versions: 22..=23,
        is_at: reduces_unsigned_vector,
        message: "clang takes a vector of unsigned integers for signed here; reduce each component",
    },
    Fault {
        versions: 22..=22,
        is_at: lists_matrix,
        message: "clang 22 lists the elements of a matrix in the wrong order; assign the matrix, or list each element",
    },
    Fault {
        versions: 22..=22,
        is_at: measures_three_lanes,
        message: "clang 22 gives a vector of three the size of four; write the size as a number",
    },
    Fault {
        versions: 22..=22,
        is_at: |node, context| context.is_row_major && takes_columns(node),
        message: "clang 22 miscompiles this under -Zpr; name each element, or compile with gpu-clang",
    },
    Fault {
        versions: 22..=22,
        is_at: |node, _| {
            node.kind() == "VarDecl" && type_of(node).contains("groupshared") && is_initialized(node)
        },
        message: "groupshared memory cannot have an initializer; store the value from one invocation, before a barrier",
    },
];

pub fn run(source: &mut TranslationUnit, trees: &[Tree]) {
    let nodes = || trees.iter().flat_map(|tree| tree.root().descendants());
    let mut context = Context {
        has_header: source.has_header,
        is_row_major: checks::has_row_major_flag(),
        functions: nodes().filter(|&node| is_function(node)).map(Node::identity).collect(),
        is_eager: source.is_eager,
        ..Context::default()
    };
    for variable in nodes()
        .filter(|&node| node.kind() == "VarDecl" && type_of(node).contains("const") && is_initialized(node))
    {
        if context.is_constant(variable) {
            context.constants.insert(variable.identity());
        }
    }
    for function in nodes().filter(|&node| is_function(node)) {
        if context.is_eager && function.descendants().any(|part| context.has_effect(part, false)) {
            context.writers.insert(function.identity());
        }
        if context.is_eager && function.descendants().any(|part| context.needs_lanes(part)) {
            context.lane_users.insert(function.identity());
        }
    }
    for record in nodes().filter(|node| node.kind() == "CXXRecordDecl") {
        if record
            .children()
            .any(|field| field.kind() == "FieldDecl" && context.has_three_lanes(type_of(field)))
        {
            context
                .with_three_lanes
                .extend(record.text().split(' ').skip_while(|&word| word != "struct").nth(1));
        }
    }
    let faults: Vec<&Fault> = FAULTS.iter().filter(|fault| fault.versions.contains(&LLVM_VERSION)).collect();
    let mut work: Vec<(Node, Option<&str>)> = trees.iter().rev().map(|tree| (tree.root(), None)).collect();
    while let Some((node, outer)) = work.pop() {
        // The name of an operator or of an instance of a template is not the one that the IR gives.
        let is_plain = is_function(node) && node.child("TemplateArgument").is_none();
        let function = Some(name_of(node)).filter(|name| is_plain && !name.starts_with("operator")).or(outer);
        let problem = |message: &str| Problem::at(node, message, function);
        source.problems.extend(
            faults.iter().find(|fault| (fault.is_at)(node, &context)).map(|fault| problem(fault.message)),
        );
        if LLVM_VERSION == 22 {
            truncations::note(source, node, problem);
        }
        let first = work.len();
        work.extend(node.children().map(|child| (child, function)));
        work[first..].reverse();
    }
}

impl Context<'_> {
    /// Whether the node itself writes to memory. Without `counts_locals`, only to what outlives its function.
    fn has_effect(&self, node: Node, counts_locals: bool) -> bool {
        let writes = node.kind() == "CompoundAssignOperator"
            || node.kind() == "HLSLOutArgExpr"
            || is_operator(node, &["=", "++", "--"]);
        let outlives = || {
            node.children().next().is_some_and(|to| {
                ["hlsl_device", "hlsl_private", "groupshared"].iter().any(|it| to.text().contains(it))
            })
        };
        let calls_writer = callee(node)
            .is_some_and(|(name, function)| name.contains("Interlocked") || self.writers.contains(&function));
        calls_writer || (writes && (counts_locals || outlives()))
    }

    /// Whether the node calls a derivative, a sample that takes one, or a wave operation.
    fn needs_lanes(&self, node: Node) -> bool {
        const METHODS: [&str; 4] = [".Sample ", ".SampleBias ", ".SampleCmp ", ".CalculateLevelOfDetail"];
        const FUNCTIONS: [&str; 7] = ["ddx", "ddy", "fwidth", "WaveActive", "WavePrefix", "WaveRead", "Quad"];
        let is_method = node.kind() == "MemberExpr" && METHODS.iter().any(|name| node.text().contains(name));
        is_method
            || callee(node).is_some_and(|(name, function)| {
                if self.functions.contains(&function) {
                    self.lane_users.contains(&function)
                } else {
                    FUNCTIONS.iter().any(|start| name.starts_with(start))
                }
            })
    }

    /// Whether clang can fold an expression, or the initializer of a variable.
    fn is_constant(&self, node: Node) -> bool {
        let names_constant = |text: &str| {
            let variable = references(text, " Var 0x").next();
            text.contains(" EnumConstant ")
                || variable.is_some_and(|variable| self.constants.contains(&variable))
        };
        node.descendants().all(|part| match part.kind() {
            "DeclRefExpr" => names_constant(part.text()),
            kind => !kind.ends_with("CallExpr") && kind != "CXXThisExpr",
        })
    }

    fn has_three_lanes(&self, ty: &str) -> bool {
        let mut words = ty.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        let is_array_of_three = |word: &str| {
            ["float3", "int3", "half3", "double3", "bool3", "_t3"].iter().any(|it| word.ends_with(it))
        };
        (ty.contains("vector<") && ty.contains(", 3>"))
            || words.any(|word| is_array_of_three(word) || self.with_three_lanes.contains(word))
    }
}

fn is_bool(node: Node) -> bool {
    type_of(node) == "bool" || type_of(node).starts_with("vector<bool")
}

/// A sum has a repair, unless it is cast to a bool, which leaves no trace.
fn computes_in_one_bit(node: Node, _: &Context) -> bool {
    let is_cast_sum = || {
        node.kind() != "ImplicitCastExpr"
            && node.kind().ends_with("CastExpr")
            && is_bool(without_casts(node))
            && is_operator(without_casts(node), &["+", "-"])
    };
    is_bool(node) && (is_operator(node, &["<<", ">>", "~"]) || is_cast_sum())
}

/// In `integers *= 1.5`, and beside a matrix of integers, the float is converted first. HLSL computes with floats.
fn assigns_in_integers(node: Node, _: &Context) -> bool {
    let is_compound =
        node.kind() == "CompoundAssignOperator" && (type_of(node).starts_with("vector<") || is_matrix(node));
    let operands = node
        .children()
        .filter(|_| is_compound || (is_matrix(node) && is_operator(node, &["+", "-", "*", "/"])));
    let casts = operands.flat_map(implicit_casts);
    let is_whole = |part: Node| match part.kind() {
        "FloatingLiteral" => part
            .text()
            .rsplit(' ')
            .next()
            .and_then(|text| text.parse::<f64>().ok())
            .is_some_and(|it| it.fract() == 0.0),
        "ImplicitCastExpr"
        | "CXXFunctionalCastExpr"
        | "InitListExpr"
        | "IntegerLiteral"
        | "UnaryOperator" => true,
        _ => false,
    };
    casts
        .into_iter()
        .any(|cast| cast.text().contains("<FloatingToIntegral>") && !cast.descendants().all(is_whole))
}

/// `m[0].x` is a vector of one in the IR, and so is what is computed from it. There is no repair if that fills a vector,
/// or is an integer that becomes a float, since clang's `bitcast` for that does not say whether it is signed.
fn converts_row_component(cast: Node, _: &Context) -> bool {
    let is_lost = ["<VectorSplat>", "<HLSLAggregateSplatCast>", "<IntegralToFloating>"]
        .iter()
        .any(|kind| cast.text().contains(kind));
    let passes_on = |node: &Node| {
        ["ParenExpr", "BinaryOperator", "UnaryOperator"].contains(&node.kind())
            || node.text().contains("<LValueToRValue>")
    };
    let last = std::iter::successors(cast.children().last(), |node| {
        node.children().next().filter(|_| passes_on(node))
    })
    .last();
    is_lost
        && last.is_some_and(|part| {
            part.kind() == "ExtVectorElementExpr"
                && !type_of(part).starts_with("vector<")
                && part
                    .children()
                    .next()
                    .is_some_and(|row| without_casts(row).kind() == "MatrixSingleSubscriptExpr")
        })
}

/// Before HLSL 2021, `&&`, `||` and `?:` evaluate all their operands.
fn skips_effects(node: Node, context: &Context) -> bool {
    let is_lazy = node.kind() == "ConditionalOperator" || is_operator(node, &["&&", "||"]);
    context.is_eager
        && is_lazy
        && node.children().skip(1).flat_map(Node::descendants).any(|part| context.has_effect(part, true))
}

/// In a condition, clang turns `&&` and `||` into branches alone, which no repair can tell from nested `if`s.
fn branches_round_lanes(node: Node, context: &Context) -> bool {
    if !context.is_eager || !matches!(node.kind(), "IfStmt" | "ConditionalOperator") {
        return false;
    }
    let mut work = Vec::from_iter(node.children().next());
    while let Some(part) = work.pop().map(without_casts) {
        if is_operator(part, &["&&", "||", "!"]) {
            if part.children().skip(1).flat_map(Node::descendants).any(|it| context.needs_lanes(it)) {
                return true;
            }
            work.extend(part.children());
        }
    }
    false
}

/// Whether it takes a comparison of constant vectors for numbers. As bools they are right.
fn uses_folded_comparison(node: Node, context: &Context) -> bool {
    let is_folded = |comparison: Node| {
        type_of(comparison).starts_with("vector<")
            && !type_of(comparison).starts_with("vector<bool")
            && is_operator(comparison, &["<", ">", "<=", ">=", "==", "!=", "!"])
            && context.is_constant(comparison)
    };
    let is_cast = node.kind().ends_with("CastExpr") || node.kind() == "ParenExpr";
    let takes_bools =
        type_of(node).contains("bool") || callee(node).is_some_and(|(name, _)| matches!(name, "any" | "all"));
    let is_number = |operand: &Node| !type_of(*operand).contains("bool");
    // The first operand of `?:` is its condition.
    let mut operands = node.children().skip(usize::from(node.kind() == "ConditionalOperator"));
    !is_cast
        && !takes_bools
        && operands.any(|operand| is_number(&operand) && is_folded(without_casts(operand)))
}

fn truncates_argument(call: Node, context: &Context) -> bool {
    let is_cut = |argument: Node| {
        implicit_casts(argument)
            .any(|cast| cast.text().contains("<HLSLMatrixTruncation>") && !is_matrix(cast))
    };
    callee(call).is_some_and(|(_, function)| !context.functions.contains(&function))
        && call.children().skip(1).any(is_cut)
}

fn reduces_unsigned_vector(call: Node, _: &Context) -> bool {
    type_of(call).starts_with("vector<u")
        && callee(call).is_some_and(|(name, _)| matches!(name, "WaveActiveMax" | "WaveActiveMin"))
}

/// clang spells out each element, and all of those have the position of the matrix.
fn lists_matrix(list: Node, _: &Context) -> bool {
    let is_square_or_more =
        |matrix: Node| matrix_size(matrix).is_some_and(|size| size.iter().all(|&count| count > 1));
    let is_element = |node: &Node| {
        node.kind() == "MatrixSubscriptExpr" && node.children().next().is_some_and(is_square_or_more)
    };
    let elements =
        list.children().filter(|_| list.kind() == "InitListExpr").map(without_casts).filter(is_element);
    let is_spelled_out = |element: Node| element.children().all(|part| part.position() == element.position());
    elements.into_iter().any(is_spelled_out)
}

/// Whether clang goes through a matrix column by column, whatever its order is.
fn takes_columns(node: Node) -> bool {
    let regroups = matches!(node.kind(), "InitListExpr" | "MatrixSingleSubscriptExpr")
        || ["<HLSLElementwiseCast>", "<HLSLMatrixTruncation>"].iter().any(|kind| node.text().contains(kind));
    regroups && (is_matrix(node) || (node.kind() != "InitListExpr" && node.children().any(is_matrix)))
}

fn measures_three_lanes(node: Node, context: &Context) -> bool {
    let Some((_, named)) =
        node.text().split_once(" sizeof").filter(|_| node.kind() == "UnaryExprOrTypeTraitExpr")
    else {
        return false;
    };
    context.has_three_lanes(node.children().next().map_or(named, type_of))
}
