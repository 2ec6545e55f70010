//! The rules of SPIR-V and of `SPV_KHR_maximal_reconvergence` for declarations, edges and switches.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Constructs, Declared, Id, Problem, Result, Scope};
use crate::Terminator;
use crate::graph::{BlockId, Graph, Tree};

/// What a block is declared to be, and by which header.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    Merge(Id),
    Continue(Id),
    Case(Id),
}

struct Checker<'c> {
    of: &'c Constructs,
    roles: IndexVec<Id, Role>,
    /// From a case's entry to that of the case it falls into.
    falls_into: FxHashMap<Id, Id>,
}

impl Constructs {
    /// Checks the rules for declarations, edges and switches.
    pub fn check_rules(&self) -> Result {
        let roles = index_vec![Role::Plain; self.merges.len()];
        let mut checker = Checker { of: self, roles, falls_into: FxHashMap::default() };
        self.reachable().try_for_each(|block| checker.declaration(block))?;
        self.reachable().try_for_each(|block| checker.terminator(block))?;
        self.reachable().try_for_each(|block| checker.predecessors(block))?;
        self.reachable()
            .filter(|&block| self.is_switch(block))
            .try_for_each(|block| checker.case_order(block))
    }

    /// Checks that blocks follow their ordinary dominators, and that cycles have one entry. `graph` has the same
    /// blocks, with their [`Id`]s as its original numbers.
    pub fn check_dominance(&self, graph: &Graph, dominators: &Tree<BlockId>) -> Result {
        for block in graph.ids() {
            let id = Id::new(graph.original(block));
            if dominators.parent(block).is_some_and(|parent| graph.original(parent) > id.index()) {
                return Err(Problem::BeforeDominator.at(id));
            }
            if graph.retreating(block).iter().any(|&from| !dominators.contains(block, from)) {
                return Err(Problem::Irreducible.at(id));
            }
        }
        Ok(())
    }
}

impl Checker<'_> {
    fn declaration(&mut self, header: Id) -> Result {
        let of = self.of;
        let Some(merge) = of.merges[header] else { return Ok(()) };
        let (terminator, targets) = (of.terminators[header], &of.successors[header]);
        if merge.is_loop() && terminator != Terminator::Branch {
            return Err(Problem::LoopWithoutBranch.at(header));
        }
        if !merge.is_loop() && terminator != Terminator::Switch && targets.len() != 2 {
            return Err(Problem::SelectionWithoutChoice.at(header));
        }
        self.claim(header, merge.block, Role::Merge(header), Declared::Merge)?;
        if let Some(target) = merge.continue_target.filter(|&target| target != header) {
            self.claim(header, target, Role::Continue(header), Declared::Continue)?;
        }
        if terminator == Terminator::Switch {
            for &target in targets.iter().filter(|&&target| target != merge.block) {
                self.claim(header, target, Role::Case(header), Declared::Case)?;
            }
        }
        Ok(())
    }

    fn claim(&mut self, header: Id, block: Id, role: Role, what: Declared) -> Result {
        let of = self.of;
        if ![Role::Plain, role].contains(&self.roles[block]) {
            return Err(Problem::AlreadyDeclared(what, block).at(header));
        }
        // The header has an edge to the block, so it dominates it only if it does so immediately.
        if of.dominators.parent(block) != Some(header) {
            return Err(Problem::DoesNotDominate(what, block).at(header));
        }
        self.roles[block] = role;
        Ok(())
    }

    fn terminator(&mut self, block: Id) -> Result {
        let of = self.of;
        let (terminator, targets) = (of.terminators[block], &of.successors[block]);
        let is_selection = of.merges[block].is_some_and(|merge| !merge.is_loop());
        let is_declared = |&target: &Id| matches!(self.roles[target], Role::Merge(_) | Role::Continue(_));
        let problem = match terminator {
            _ if !terminator.may_have(targets.len()) => Problem::WrongSuccessorCount,
            Terminator::Switch if !is_selection => Problem::SwitchWithoutMerge,
            Terminator::Switch if targets.len() - 1 > of.limits.cases => {
                Problem::TooManyCases(of.limits.cases)
            }
            Terminator::Branch if targets.len() == 2 && targets[0] == targets[1] => Problem::EqualTargets,
            Terminator::Branch if targets.len() == 2 && !is_selection && !targets.iter().any(is_declared) => {
                Problem::BranchWithoutMerge
            }
            Terminator::Return | Terminator::Unreachable if self.in_continue_construct(block) => {
                Problem::EndsInContinueConstruct
            }
            _ => return targets.iter().try_for_each(|&target| self.edge(block, target)),
        };
        Err(problem.at(block))
    }

    fn in_continue_construct(&self, block: Id) -> bool {
        let of = self.of;
        let mut loops =
            std::iter::successors(of.place(block).innermost_loop, |&header| of.place(header).innermost_loop);
        loops.any(|header| of.continue_of(header).is_some_and(|target| of.dominators.contains(target, block)))
    }

    fn edge(&mut self, from: Id, to: Id) -> Result {
        let of = self.of;
        if of.merge_of(from) == Some(to) {
            return Ok(());
        }
        // A header's terminator is inside its own construct.
        let place = of.place_under(from, to);
        let allowed = if of.is_back_edge(from, to) {
            if of.continue_of(to).is_none() {
                return Err(Problem::UndeclaredLoop(to).at(from));
            }
            let ends_there =
                of.successors[from].iter().all(|&other| other == to || Some(other) == of.merge_of(to));
            place.scope == Scope::Continue(to) && ends_there
        } else {
            match self.roles[to] {
                Role::Plain => of.place(to).scope == place.scope,
                Role::Continue(header) => place.innermost_loop == Some(header),
                Role::Merge(header) if place.innermost_loop == Some(header) => {
                    let continues =
                        of.continue_of(header).is_some_and(|target| of.dominators.contains(target, from));
                    !continues || of.successors[from].contains(&header)
                }
                Role::Merge(header) => {
                    place.scope == Scope::Selection(header) || place.innermost_switch == Some(header)
                }
                Role::Case(header) if header == from => true,
                Role::Case(header) => match place.scope {
                    Scope::Case { switch, entry } if switch == header => return self.fall_through(entry, to),
                    _ => false,
                },
            }
        };
        allowed.then_some(()).ok_or_else(|| Problem::LeavesConstruct(to).at(from))
    }

    fn fall_through(&mut self, case: Id, into: Id) -> Result {
        match self.falls_into.insert(case, into) {
            Some(other) if other != into => Err(Problem::FallsIntoTwo.at(case)),
            _ => Ok(()),
        }
    }

    fn predecessors(&self, block: Id) -> Result {
        let of = self.of;
        let all = &of.predecessors[block];
        if of.continue_of(block).is_some() {
            let back_edges =
                all.iter().filter(|&&from| of.is_reachable(from) && of.is_back_edge(from, block)).count();
            if back_edges != 1 {
                return Err(Problem::BackEdges(back_edges).at(block));
            }
        } else if self.roles[block] == Role::Plain && all.len() > 1 {
            return Err(Problem::UndeclaredJoin.at(block));
        }
        Ok(())
    }

    fn case_order(&self, switch: Id) -> Result {
        let of = self.of;
        let (default, mut listed) = (of.successors[switch][0], of.successors[switch][1..].to_vec());
        listed.dedup();
        let mut seen = FxHashSet::default();
        if let Some(&target) = listed.iter().find(|&&target| !seen.insert(target)) {
            return Err(Problem::ScatteredLabels(target).at(switch));
        }
        let hidden_default = (!seen.contains(&default)).then_some(default);
        let mut receivers = FxHashSet::default();
        for (index, case) in listed.iter().chain(&hidden_default).enumerate() {
            let Some(&into) = self.falls_into.get(case).filter(|_| self.roles[*case] == Role::Case(switch))
            else {
                continue;
            };
            if !receivers.insert(into) {
                return Err(Problem::TwoFallInto.at(into));
            }
            let next = if Some(into) == hidden_default { self.falls_into.get(&into) } else { Some(&into) };
            if index < listed.len() && next.is_some() && listed.get(index + 1) != next {
                return Err(Problem::FallthroughOrder(*case).at(switch));
            }
        }
        Ok(())
    }
}
