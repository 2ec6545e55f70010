//! A walk over any graph whose nodes are handles.

use std::hash::Hash;

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// The starts and all that `next` leads to from them, depth first. Only a start can come twice.
pub fn reachable<T: Copy + Eq + Hash, Next: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> Next,
) -> impl Iterator<Item = T> {
    let mut work: SmallVec<[T; 4]> = starts.into_iter().collect();
    let mut seen = FxHashSet::default();
    std::iter::from_fn(move || {
        let node = work.pop()?;
        work.extend(next(node).into_iter().filter(|&it| seen.insert(it)));
        Some(node)
    })
}
