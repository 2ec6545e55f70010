//! Lists the casts to a smaller matrix, for their repair.

use super::syntax::matrix_size;
use super::{Problem, TranslationUnit};
use crate::ir::clang::Node;

/// A cast to a smaller matrix, which clang 22 emits as if matrices were kept row by row.
#[derive(Clone, Copy)]
pub struct Truncation {
    from: [u32; 2],
    to: [u32; 2],
}

impl Truncation {
    pub fn lanes(self) -> u32 {
        self.from[0] * self.from[1]
    }

    /// The lanes that clang takes.
    pub fn emitted(self) -> Vec<u32> {
        (0..self.to[0])
            .flat_map(|row| (0..self.to[1]).map(move |column| row * self.from[1] + column))
            .collect()
    }

    pub fn right(self) -> Vec<u32> {
        (0..self.to[1])
            .flat_map(|column| (0..self.to[0]).map(move |row| column * self.from[0] + row))
            .collect()
    }
}

/// The IR shows only the lanes. Where those could also be a swizzle's, or another cast's, there is no repair.
pub fn note(source: &mut TranslationUnit, cast: Node, problem: impl Fn(&str) -> Problem) {
    let from = cast
        .children()
        .last()
        .filter(|_| cast.text().contains("<HLSLMatrixTruncation>"))
        .and_then(matrix_size);
    let Some(new) = from.zip(matrix_size(cast)).map(|(from, to)| Truncation { from, to }) else { return };
    let twin =
        source.truncations.iter().find(|old| old.lanes() == new.lanes() && old.emitted() == new.emitted());
    if twin.is_some_and(|twin| twin.right() != new.right())
        || (new.lanes() <= 4 && new.emitted() != new.right())
    {
        source
            .problems
            .push(problem("clang 22 takes the wrong elements in this cast of a matrix; copy each element"));
    } else if twin.is_none() {
        source.truncations.push(new);
    }
}
