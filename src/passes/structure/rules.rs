//! The rules of SPIR-V and of `SPV_KHR_maximal_reconvergence` for declarations, edges and switches.

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::MAX_CASES;
use super::constructs::{Constructs, Id, Scope};
use crate::ir::{Cfg, Opcode, Result};

/// What a block is declared to be, and by which header.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    Merge(Id),
    Continue(Id),
    Case(Id),
}

struct Rules<'c> {
    of: &'c Constructs<'c>,
    roles: IndexVec<Id, Role>,
    /// From a case's entry to that of the case it falls into.
    falls_into: FxHashMap<Id, Id>,
}

pub fn check(of: &Constructs) -> Result {
    let mut rules =
        Rules { of, roles: index_vec![Role::Plain; of.blocks.len()], falls_into: FxHashMap::default() };
    of.reachable().try_for_each(|block| rules.declaration(block))?;
    of.reachable().try_for_each(|block| rules.terminator(block))?;
    of.reachable().try_for_each(|block| rules.predecessors(block))?;
    of.reachable().filter(|&block| of.is_switch(block)).try_for_each(|block| rules.case_order(block))?;
    block_order(of)
}

impl Rules<'_> {
    fn declaration(&mut self, header: Id) -> Result {
        let of = self.of;
        let Some(merge) = of.merges[header] else { return Ok(()) };
        let (opcode, targets) = (of.terminator(header).opcode(), &of.successors[header]);
        if merge.is_loop() && opcode != Opcode::Br {
            return Err(of.fault(header, "declares a loop but does not end in a branch"));
        }
        if !merge.is_loop() && opcode != Opcode::Switch && targets.len() != 2 {
            return Err(of.fault(header, "declares a selection but ends in no conditional branch or switch"));
        }
        self.claim(header, merge.block, Role::Merge(header), "merge block")?;
        if let Some(target) = merge.continue_target.filter(|&target| target != header) {
            self.claim(header, target, Role::Continue(header), "continue target")?;
        }
        if opcode == Opcode::Switch {
            for &target in targets.iter().filter(|&&target| target != merge.block) {
                self.claim(header, target, Role::Case(header), "case")?;
            }
        }
        Ok(())
    }

    fn claim(&mut self, header: Id, block: Id, role: Role, what: &str) -> Result {
        let of = self.of;
        if ![Role::Plain, role].contains(&self.roles[block]) {
            let message = format!(
                "has {} as its {what}, which is already a merge, continue target or case",
                of.name(block)
            );
            return Err(of.fault(header, message));
        }
        // The header has an edge to the block, so it dominates it only if it does so immediately.
        if of.dominators.parent(block) != Some(header) {
            return Err(of.fault(header, format!("does not strictly dominate its {what} {}", of.name(block))));
        }
        self.roles[block] = role;
        Ok(())
    }

    fn terminator(&mut self, block: Id) -> Result {
        let of = self.of;
        let (terminator, targets) = (of.terminator(block), &of.successors[block]);
        let is_selection = of.merges[block].is_some_and(|merge| !merge.is_loop());
        let is_declared = |&target: &Id| matches!(self.roles[target], Role::Merge(_) | Role::Continue(_));
        let problem = match terminator.opcode() {
            Opcode::Switch if !is_selection => "ends in a switch without a selection merge".to_owned(),
            Opcode::Switch if targets.len() - 1 > MAX_CASES => format!("has more than {MAX_CASES} cases"),
            Opcode::Br if targets.len() == 2 && targets[0] == targets[1] => {
                "has two equal targets".to_owned()
            }
            Opcode::Br if targets.len() == 2 && !is_selection && !targets.iter().any(is_declared) => {
                "ends in a conditional branch without a selection merge".to_owned()
            }
            Opcode::Return | Opcode::Unreachable if self.in_continue_construct(block) => {
                "ends the function inside a continue construct".to_owned()
            }
            Opcode::Br | Opcode::Switch | Opcode::Return | Opcode::Unreachable => {
                return targets.iter().try_for_each(|&target| self.edge(block, target));
            }
            _ => format!("ends in {}", terminator.mnemonic()),
        };
        Err(of.fault(block, problem))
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
                return Err(
                    of.fault(from, format!("branches back to {}, which declares no loop", of.name(to)))
                );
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
        allowed
            .then_some(())
            .ok_or_else(|| of.fault(from, format!("may not leave its construct for {}", of.name(to))))
    }

    fn fall_through(&mut self, case: Id, into: Id) -> Result {
        match self.falls_into.insert(case, into) {
            Some(other) if other != into => Err(self.of.fault(case, "is a case that falls into two others")),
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
                return Err(of.fault(block, format!("declares a loop with {back_edges} back edges, not one")));
            }
        } else if self.roles[block] == Role::Plain && all.len() > 1 {
            return Err(
                of.fault(block, "joins paths but is no merge block, continue target, case or loop header")
            );
        }
        Ok(())
    }

    fn case_order(&self, switch: Id) -> Result {
        let of = self.of;
        let (default, mut listed) = (of.successors[switch][0], of.successors[switch][1..].to_vec());
        listed.dedup();
        let mut seen = FxHashSet::default();
        if let Some(&target) = listed.iter().find(|&&target| !seen.insert(target)) {
            return Err(of.fault(switch, format!("does not list the labels of {} together", of.name(target))));
        }
        let hidden_default = (!seen.contains(&default)).then_some(default);
        let mut receivers = FxHashSet::default();
        for (index, case) in listed.iter().chain(&hidden_default).enumerate() {
            let Some(&into) = self.falls_into.get(case).filter(|_| self.roles[*case] == Role::Case(switch))
            else {
                continue;
            };
            if !receivers.insert(into) {
                return Err(of.fault(into, "is a case that two others fall into"));
            }
            let next = if Some(into) == hidden_default { self.falls_into.get(&into) } else { Some(&into) };
            if index < listed.len() && next.is_some() && listed.get(index + 1) != next {
                return Err(of.fault(
                    switch,
                    format!("does not list {} right before the case it falls into", of.name(*case)),
                ));
            }
        }
        Ok(())
    }
}

/// Blocks follow their ordinary dominators, and cycles have one entry.
fn block_order(of: &Constructs) -> Result {
    let cfg = Cfg::new(of.function);
    let dominators = of.session.dominators(&cfg);
    for block in cfg.ids() {
        let id = of.ids[&cfg.block(block)];
        if dominators.parent(block).is_some_and(|parent| of.ids[&cfg.block(parent)] > id) {
            return Err(of.fault(id, "comes before its dominator"));
        }
        if cfg.retreating(block).iter().any(|&from| !dominators.contains(block, from)) {
            return Err(of.fault(id, "is on a cycle that has several entries"));
        }
    }
    Ok(())
}
