//! The checks for the optional [`Rules`](crate::Rules), which go beyond SPIR-V's.

use rustc_hash::FxHashSet;

use super::{Constructs, Id, Problem, Result, Scope};
use crate::Terminator;

impl Constructs {
    /// Checks that every block is reachable and in reverse postorder, as
    /// [`Rules::reachable_merges`](crate::Rules::reachable_merges) promises.
    pub fn check_reverse_postorder(&self) -> Result {
        self.merges.indices().try_for_each(|block| in_reverse_postorder(self, block))
    }

    /// Checks what [`Rules::single_exit`](crate::Rules::single_exit) promises.
    pub fn check_single_exit(&self) -> Result {
        self.reachable().try_for_each(|block| single_exit(self, block))?;
        let mut ends = self.reachable().filter(|&block| self.successors[block].is_empty());
        ends.nth(1).map_or(Ok(()), |second| Err(Problem::SecondEnd.at(second)))
    }
}

fn in_reverse_postorder(of: &Constructs, block: Id) -> Result {
    let predecessors = &of.predecessors[block];
    if block != 0 && predecessors.first().is_none_or(|&first| first >= block) {
        return Err(Problem::NoEarlierPredecessor.at(block));
    }
    match predecessors.iter().find(|&&from| from >= block && !of.is_back_edge(from, block)) {
        Some(&from) => Err(Problem::BeforePredecessor(from).at(block)),
        None => Ok(()),
    }
}

fn single_exit(of: &Constructs, block: Id) -> Result {
    let (scope, targets) = (of.place(block).scope, &of.successors[block]);
    if let Some(merge) = of.merges[block] {
        let Some(latch) = merge.continue_target else {
            let mut cases = FxHashSet::default();
            if !targets.iter().all(|&target| target == merge.block || cases.insert(target)) {
                return Err(Problem::SharedCase.at(block));
            }
            return targets.iter().try_for_each(|&target| stays_in_construct(of, block, target));
        };
        if targets.len() != 1 || latch == block || of.predecessors[latch].len() != 1 {
            return Err(Problem::SharedHeaderOrLatch.at(block));
        }
        if of.predecessors[merge.block].len() != 1 {
            return Err(Problem::SeveralExits.at(block));
        }
        return Ok(());
    }
    if targets.is_empty() && (scope != Scope::Function || of.terminators[block] != Terminator::Return) {
        return Err(Problem::EarlyEnd.at(block));
    }
    if targets.len() > 1 && !matches!(scope, Scope::Loop(_) | Scope::Continue(_)) {
        return Err(Problem::SharedMerge.at(block));
    }
    targets.iter().try_for_each(|&target| stays_in_construct(of, block, target))
}

/// The edge stays in its innermost construct, or goes to that construct's own end.
fn stays_in_construct(of: &Constructs, from: Id, to: Id) -> Result {
    let scope = of.place_under(from, to).scope;
    let allowed = of.place(to).scope == scope
        || match scope {
            Scope::Function => false,
            Scope::Selection(header) | Scope::Case { switch: header, .. } => of.merge_of(header) == Some(to),
            Scope::Loop(header) | Scope::Continue(header) => {
                [of.merge_of(header), of.continue_of(header), Some(header)].contains(&Some(to))
            }
        };
    allowed.then_some(()).ok_or_else(|| Problem::Jump(to).at(from))
}
