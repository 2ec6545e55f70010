//! Forests over typed indices, such as dominator trees.

use std::ops::Range;

use index_vec::{Idx, IndexVec, index_vec};

use super::Lists;

/// A forest that answers "is this node under that one" in constant time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree<I: Idx> {
    parents: IndexVec<I, Option<I>>,
    children: Lists<I, I>,
    preorder: Vec<I>,
    spans: IndexVec<I, Range<u32>>,
}

impl<I: Idx> Tree<I> {
    /// Siblings are ordered by their index. A node whose parent is past the last is left out.
    pub fn new(parents: IndexVec<I, Option<I>>) -> Self {
        let has_place = |&node: &I| parents[node].is_none_or(|parent| parent.index() < parents.len());
        let nodes: Vec<I> = parents.indices().filter(has_place).collect();
        Self::ordered(parents, &nodes)
    }

    /// The forest holds only `nodes`, and siblings keep their order there.
    pub fn ordered(parents: IndexVec<I, Option<I>>, nodes: &[I]) -> Self {
        let children =
            Lists::new(parents.len(), nodes.iter().filter_map(|&node| Some((parents[node]?, node))));
        let mut spans: IndexVec<I, Range<u32>> = index_vec![0..0; parents.len()];
        let mut preorder = Vec::with_capacity(nodes.len());
        let mut stack: Vec<I> = nodes.iter().rev().copied().filter(|&node| parents[node].is_none()).collect();
        while let Some(node) = stack.pop() {
            spans[node] = preorder.len() as u32..preorder.len() as u32 + 1;
            preorder.push(node);
            stack.extend(children[node].iter().rev());
        }
        for &node in preorder.iter().rev() {
            if let Some(&last) = children[node].last() {
                spans[node].end = spans[last].end;
            }
        }
        Self { parents, children, preorder, spans }
    }

    /// `None` for a root.
    pub fn parent(&self, node: I) -> Option<I> {
        self.parents[node]
    }

    /// In the order of siblings.
    pub fn children(&self, node: I) -> &[I] {
        &self.children[node]
    }

    /// The node, its parent, and so on up.
    pub fn ancestors(&self, node: I) -> impl Iterator<Item = I> {
        std::iter::successors(Some(node), |&node| self.parents[node])
    }

    /// All nodes, each before its children.
    pub fn preorder(&self) -> &[I] {
        &self.preorder
    }

    /// The node's place in preorder.
    pub fn position(&self, node: I) -> u32 {
        self.spans[node].start
    }

    /// The positions of the node and all under it.
    pub fn span(&self, node: I) -> Range<u32> {
        self.spans[node].clone()
    }

    /// Whether `inner` is `outer` or under it.
    pub fn contains(&self, outer: I, inner: I) -> bool {
        self.spans
            .get(outer)
            .zip(self.spans.get(inner))
            .is_some_and(|(outer, inner)| outer.contains(&inner.start))
    }

    /// Which of `roots`, disjoint subtrees in preorder, holds `node`.
    pub fn find_in(&self, roots: &[I], node: I) -> Option<I> {
        let after = roots.partition_point(|&root| self.position(root) <= self.position(node));
        Some(roots[after.checked_sub(1)?]).filter(|&root| self.contains(root, node))
    }

    /// Folds each node's value into its parent's, children first.
    pub fn accumulate<T: Copy>(&self, values: &mut IndexVec<I, T>, fold: impl Fn(T, T) -> T) {
        for &node in self.preorder.iter().rev() {
            if let Some(parent) = self.parents[node] {
                values[parent] = fold(values[parent], values[node]);
            }
        }
    }

    /// The lowest node that holds all of `nodes`. It takes as many steps as the first must climb.
    pub fn common_ancestor(&self, nodes: impl IntoIterator<Item = I>) -> Option<I> {
        let mut nodes = nodes.into_iter();
        let first = nodes.next()?;
        nodes.try_fold(first, |common, node| self.ancestors(common).find(|&above| self.contains(above, node)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::BlockId;

    /// `a` has the children `b` and `c`, and `b` has the child `d`.
    fn tree() -> (Tree<BlockId>, [BlockId; 4]) {
        let [a, b, c, d] = [0, 1, 2, 3].map(BlockId::new);
        (Tree::new(index_vec![None, Some(a), Some(a), Some(b)]), [a, b, c, d])
    }

    #[test]
    fn a_subtree_is_a_range_of_the_preorder() {
        let (tree, [a, b, c, d]) = tree();
        assert_eq!(tree.preorder(), [a, b, d, c]);
        assert_eq!(tree.span(b), 1..3);
        assert!(tree.contains(b, d) && tree.contains(b, b) && !tree.contains(b, c));
    }

    #[test]
    fn finds_the_subtree_that_holds_a_node() {
        let (tree, [a, b, c, d]) = tree();
        assert_eq!(tree.find_in(&[b, c], d), Some(b));
        assert_eq!(tree.find_in(&[d], c), None);
        assert_eq!(tree.common_ancestor([d, c]), Some(a));
    }

    #[test]
    fn accumulates_from_the_leaves() {
        let mut sizes = index_vec![1; 4];
        tree().0.accumulate(&mut sizes, |a, b| a + b);
        assert_eq!(sizes.raw, [4, 2, 1, 1]);
    }
}
