//! Finds the literals whose type changes a value before HLSL 202x.
//!
//! There a literal without a suffix takes the type of its neighbour. clang always makes it an `int` or a `float`.
//!
//! | Source | dxc | clang |
//! |---|---|---|
//! | `a_double * 0.1` | has all digits | rounds the literal to a float |
//! | `a_uint16 + 1` | wraps at 16 bits | adds in 32 |
//! | `-1 >> a_uint` | shifts zeros in | shifts ones in |
//! | `uint64_t mask = 1 << 40` | computes in 64 bits | computes in 32 |

use rustc_hash::FxHashMap;

use super::syntax::{callee, is_operator, type_of, without_casts};
use crate::ir::clang::Node;

const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "%", "&", "|", "^", "~", "<<", ">>"];
/// The operators whose low bits do not depend on the high bits or on the sign of their operands.
const WRAPPING: &[&str] = &["+", "-", "*", "&", "|", "^", "~", "<<"];

/// A literal, and the type that it has with dxc.
pub struct Literal {
    /// `file:line:column`.
    pub position: String,
    pub ty: &'static str,
}

/// The type that dxc gives an expression, where that matters here.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Typing {
    /// The expression holds only literals, and has no type yet.
    Open,
    /// An integer of 16 bits, by the name of its type.
    Narrow(&'static str),
    Other,
}

pub fn find(root: Node) -> Vec<Literal> {
    let nodes: Vec<Node> = root.descendants().collect();
    let mut typer = Typer::default();
    // Operands come before their operators.
    for &node in nodes.iter().rev() {
        let typing = typer.typing_from_operands(node);
        typer.typings.insert(node.identity(), typing);
        typer.visit_wide_use(node);
        typer.visit_signed_use(node);
    }
    typer.found
}

#[derive(Default)]
struct Typer {
    typings: FxHashMap<usize, Typing>,
    found: Vec<Literal>,
}

impl Typer {
    fn typing(&self, node: Node) -> Typing {
        self.typings.get(&node.identity()).copied().unwrap_or(Typing::Other)
    }

    fn is_open(&self, node: Node) -> bool {
        self.typing(node) == Typing::Open
    }

    /// Gives this type to each literal of that kind in an open expression.
    fn settle(&mut self, expression: Node, kind: &str, ty: &'static str) {
        let literals = expression.descendants().filter(|part| part.kind() == kind);
        self.found.extend(literals.map(|literal| Literal { position: literal.position(), ty }));
    }

    fn typing_from_operands(&mut self, node: Node) -> Typing {
        let declared = narrow_type(node).map_or(Typing::Other, Typing::Narrow);
        let is_arithmetic = node.kind() != "CompoundAssignOperator" && is_operator(node, ARITHMETIC);
        let operands: Vec<Node> = node.children().take(3).collect();
        match (node.kind(), &operands[..]) {
            ("IntegerLiteral" | "FloatingLiteral", _) if matches!(type_of(node), "int" | "float") => {
                Typing::Open
            }
            ("ParenExpr", &[operand]) => self.typing(operand),
            ("ImplicitCastExpr", &[operand]) if self.is_open(operand) => Typing::Open,
            ("ImplicitCastExpr", &[operand]) if scalar_of(node) == "int" => self.typing(operand),
            (_, &[operand]) if is_arithmetic => self.typing(operand),
            (_, &[left, right]) if is_arithmetic => match [self.typing(left), self.typing(right)] {
                [Typing::Open, Typing::Open] => Typing::Open,
                [shifted @ Typing::Narrow(_), _] if is_operator(node, &["<<", ">>"]) => shifted,
                [Typing::Narrow(ty), Typing::Open] => self.narrow(right, ty),
                [Typing::Open, Typing::Narrow(ty)] => self.narrow(left, ty),
                [Typing::Narrow(a), Typing::Narrow(b)] => Typing::Narrow(a.max(b)),
                _ => declared,
            },
            _ => declared,
        }
    }

    /// Gives literals the type of a 16-bit neighbour, unless they need more bits to be computed.
    fn narrow(&mut self, literals: Node, ty: &'static str) -> Typing {
        let fits = |part: Node| match part.kind() {
            "FloatingLiteral" => false,
            "IntegerLiteral" => {
                part.text().rsplit(' ').next().is_some_and(|text| text.parse::<u16>().is_ok())
            }
            "BinaryOperator" | "UnaryOperator" => is_operator(part, WRAPPING),
            _ => true,
        };
        if !literals.descendants().all(fits) {
            return Typing::Other;
        }
        self.settle(literals, "IntegerLiteral", ty);
        Typing::Narrow(ty)
    }

    /// Literals that become a double or a 64-bit integer have that type from the start.
    fn visit_wide_use(&mut self, node: Node) {
        let takes_double = || callee(node).is_some() && node.children().any(|it| scalar_of(it) == "double");
        if !node.kind().ends_with("CastExpr") && !takes_double() {
            return;
        }
        for operand in node.children() {
            if !self.is_open(operand) {
                continue;
            }
            let is_computed = || operand.descendants().any(|part| part.kind() == "BinaryOperator");
            match scalar_of(node) {
                "double" => self.settle(operand, "FloatingLiteral", "double"),
                "long" | "unsigned long" | "int64_t" | "uint64_t" if is_computed() => {
                    self.settle(operand, "IntegerLiteral", "int64_t");
                }
                _ => {}
            }
        }
    }

    /// A literal that is shifted by an unsigned number is unsigned. That shows where the sign of the result counts.
    fn visit_signed_use(&mut self, node: Node) {
        let widens = node.kind().ends_with("CastExpr")
            && !matches!(scalar_of(node), "int" | "unsigned int" | "uint" | "bool");
        if !widens && !is_operator(node, &[">>", "/", "%", "<", ">", "<=", ">="]) {
            return;
        }
        let mut work: Vec<Node> = node.children().chain([node]).collect();
        while let Some(part) = work.pop() {
            if scalar_of(part) != "int" {
                continue;
            }
            if let [left, right] = part.children().collect::<Vec<Node>>()[..]
                && self.is_open(left)
                && matches!(scalar_of(without_casts(right)), "unsigned int" | "uint")
                && (is_operator(part, &["<<"])
                    || (is_operator(part, &[">>"])
                        && left.descendants().any(|it| is_operator(it, &["-", "~"]))))
            {
                self.settle(left, "IntegerLiteral", "uint");
            } else if part.kind() == "ParenExpr" || is_operator(part, WRAPPING) {
                work.extend(part.children());
            }
        }
    }
}

/// The type of a number, or of the components of a vector.
fn scalar_of<'t>(node: Node<'t, '_>) -> &'t str {
    let qualifiers = ["const ", "hlsl_private ", "hlsl_device ", "hlsl_constant ", "groupshared "];
    let ty = qualifiers.iter().fold(type_of(node), |ty, qualifier| ty.trim_start_matches(qualifier));
    ty.strip_prefix("vector<").and_then(|rest| rest.split(',').next()).unwrap_or(ty)
}

fn narrow_type(node: Node) -> Option<&'static str> {
    match scalar_of(node) {
        "short" | "int16_t" => Some("int16_t"),
        "unsigned short" | "uint16_t" => Some("uint16_t"),
        _ => None,
    }
}
