//! Dense graphs and trees over typed indices. Nothing here recurses.

use std::ops::{Index, Range};

use index_vec::{Idx, IndexVec, index_vec};

/// A list of items for each index, all in one allocation.
pub struct Lists<I: Idx, T> {
    spans: IndexVec<I, Range<u32>>,
    items: Vec<T>,
}

impl<I: Idx, T: Copy> Lists<I, T> {
    /// Groups items by their index. Each list keeps the order of `pairs`.
    pub fn new(count: usize, pairs: impl IntoIterator<Item = (I, T)>) -> Self {
        let pairs: Vec<(I, T)> = pairs.into_iter().collect();
        let mut spans: IndexVec<I, Range<u32>> = index_vec![0..0; count];
        for &(index, _) in &pairs {
            spans[index].end += 1;
        }
        let mut total = 0;
        for span in &mut spans {
            let size = span.end;
            *span = total..total;
            total += size;
        }
        let mut items: Vec<T> = pairs.iter().map(|&(_, item)| item).collect();
        for (index, item) in pairs {
            items[spans[index].end as usize] = item;
            spans[index].end += 1;
        }
        Self { spans, items }
    }
}

impl<I: Idx, T> Index<I> for Lists<I, T> {
    type Output = [T];

    fn index(&self, index: I) -> &[T] {
        let span = &self.spans[index];
        &self.items[span.start as usize..span.end as usize]
    }
}

/// The nodes that `root` reaches. Where the order is free, earlier successors come first.
pub fn reverse_postorder<I: Idx, S>(count: usize, root: I, successors: impl Fn(I) -> S) -> Vec<I>
where
    S: DoubleEndedIterator<Item = I>,
{
    let mut seen: IndexVec<I, bool> = index_vec![false; count];
    let mut order = Vec::with_capacity(count);
    let mut stack = vec![(root, successors(root))];
    seen[root] = true;
    while let Some((node, rest)) = stack.last_mut() {
        if let Some(next) = rest.rfind(|&next| !seen[next]) {
            seen[next] = true;
            stack.push((next, successors(next)));
        } else {
            order.push(*node);
            stack.pop();
        }
    }
    order.reverse();
    order
}

/// A forest that answers "is this node under that one" in constant time.
pub struct Tree<I: Idx> {
    parents: IndexVec<I, Option<I>>,
    children: Lists<I, I>,
    preorder: Vec<I>,
    spans: IndexVec<I, Range<u32>>,
}

impl<I: Idx> Tree<I> {
    /// Siblings are ordered by their index.
    pub fn new(parents: IndexVec<I, Option<I>>) -> Self {
        let nodes: Vec<I> = parents.indices().collect();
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

    pub fn parent(&self, node: I) -> Option<I> {
        self.parents[node]
    }

    pub fn children(&self, node: I) -> &[I] {
        &self.children[node]
    }

    /// The node, its parent, and so on up.
    pub fn ancestors(&self, node: I) -> impl Iterator<Item = I> {
        std::iter::successors(Some(node), |&node| self.parents[node])
    }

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
        self.spans[outer].contains(&self.spans[inner].start)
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
