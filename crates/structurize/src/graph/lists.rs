//! Adjacency lists in one allocation.

use std::ops::{Index, Range};

use index_vec::{Idx, IndexVec, index_vec};

/// A list of items for each index, all in one allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lists<I: Idx, T> {
    spans: IndexVec<I, Range<u32>>,
    items: Vec<T>,
}

impl<I: Idx, T: Copy> Lists<I, T> {
    /// Groups items by their index. Each list keeps the order of `pairs`.
    pub fn new(count: usize, pairs: impl IntoIterator<Item = (I, T)>) -> Self {
        let mut spans: IndexVec<I, Range<u32>> = index_vec![0..0; count];
        // Most callers flatten nested iterators, which know no length and are faster by `for_each`.
        let mut listed: Vec<(I, T)> = Vec::with_capacity(2 * count);
        pairs.into_iter().for_each(|(index, item)| {
            spans[index].end += 1;
            listed.push((index, item));
        });
        let mut total = 0;
        for span in &mut spans {
            let size = span.end;
            *span = total..total;
            total += size;
        }
        let mut items: Vec<T> = listed.iter().map(|&(_, item)| item).collect();
        for (index, item) in listed {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::BlockId;

    #[test]
    fn each_list_keeps_the_order_of_the_pairs() {
        let [a, b, c] = [0, 1, 2].map(BlockId::new);
        let lists = Lists::new(3, [(c, 'x'), (a, 'y'), (c, 'z')]);
        assert_eq!([&lists[a], &lists[b], &lists[c]], [&['y'][..], &[], &['x', 'z']]);
    }
}
