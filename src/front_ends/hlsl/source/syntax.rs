//! Questions about one node of clang's syntax tree.

use crate::ir::clang::Node;

pub fn is_initialized(variable: Node) -> bool {
    variable.text().rsplit('\'').next().is_some_and(|flags| flags.contains("init"))
}

pub fn is_function(node: Node) -> bool {
    matches!(node.kind(), "FunctionDecl" | "CXXMethodDecl")
}

/// The first type that a line quotes, without its typedefs.
pub fn type_of<'t>(node: Node<'t, '_>) -> &'t str {
    let parts: Vec<&str> = node.text().splitn(5, '\'').collect();
    match parts[..] {
        [_, _, ":", plain, _] | [_, plain, ..] => plain,
        _ => "",
    }
}

/// The rows and the columns.
pub fn matrix_size(node: Node) -> Option<[u32; 2]> {
    let inside = type_of(node)
        .split_once("matrix<")
        .filter(|(before, after)| !before.contains(['<', '(']) && !after.contains(['[', '(']))?;
    let (inside, _) = inside.1.split_once('>')?;
    let mut numbers = inside.rsplit(", ").map(str::parse);
    let columns = numbers.next()?.ok()?;
    let rows = numbers.next()?.ok()?;
    Some([rows, columns])
}

pub fn is_matrix(node: Node) -> bool {
    matrix_size(node).is_some()
}

pub fn is_operator(node: Node, symbols: &[&str]) -> bool {
    node.kind().ends_with("Operator") && node.text().split('\'').any(|quoted| symbols.contains(&quoted))
}

pub fn without_casts<'t, 'u>(node: Node<'t, 'u>) -> Node<'t, 'u> {
    let is_cast = |node: &Node| node.kind().ends_with("CastExpr") || node.kind() == "ParenExpr";
    std::iter::successors(Some(node), |node| node.children().last().filter(|_| is_cast(node)))
        .last()
        .unwrap_or(node)
}

/// The node and those below it, for as long as they are implicit casts.
pub fn implicit_casts<'t, 'u>(node: Node<'t, 'u>) -> impl Iterator<Item = Node<'t, 'u>> {
    let chain = std::iter::successors(Some(node), |cast| cast.children().next());
    chain.take_while(|it| it.kind() == "ImplicitCastExpr")
}

/// The identities of the declarations that a line refers to, after a `marker` such as ` Var 0x`.
pub fn references(text: &str, marker: &'static str) -> impl Iterator<Item = usize> {
    text.split(marker).skip(1).filter_map(|rest| usize::from_str_radix(rest.split(' ').next()?, 16).ok())
}

/// The name and the identity of the function that a call names.
pub fn callee<'t>(call: Node<'t, '_>) -> Option<(&'t str, usize)> {
    let reference = without_casts(call.children().next().filter(|_| call.kind() == "CallExpr")?);
    let (digits, rest) = reference.text().split_once(" Function 0x")?.1.split_once(" '")?;
    Some((rest.split('\'').next()?, usize::from_str_radix(digits, 16).ok()?))
}
