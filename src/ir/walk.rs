//! Walks over any graph whose nodes are handles.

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

/// Like [`std::iter::successors`], but it ends on a cycle, as where an instruction in dead code is its own operand. It finds
/// that by Brent's method, and so may go round a few times first.
pub fn chain<T: Copy + Eq>(
    start: Option<T>,
    mut next: impl FnMut(&T) -> Option<T>,
) -> impl Iterator<Item = T> {
    let mut landmark = start;
    let mut steps = 0usize;
    std::iter::successors(start, move |link| {
        steps += 1;
        if steps.is_power_of_two() {
            landmark = Some(*link);
        }
        next(link).filter(|&it| Some(it) != landmark)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_ends_at_its_end_or_soon_after_it_has_closed_a_cycle() {
        assert!(chain(Some(0), |&link| Some(link + 1).filter(|&next| next < 100)).eq(0..100));
        for start_of_cycle in 0..20 {
            let links = chain(Some(0), |&link| Some(if link == 19 { start_of_cycle } else { link + 1 }));
            assert!((20..60).contains(&links.take(60).count()));
        }
    }
}
