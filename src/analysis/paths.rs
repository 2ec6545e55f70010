//! Runs a small state machine along all paths of a function, such as "held or released".
//!
//! Two paths in different states may meet in a block, and be parted again by a branch on a *flag*: a value that
//! is one constant on the first path and another on the second. The structurizer's selectors are such. So a
//! path also remembers the constants that flags hold on it, and takes only the edges that they allow.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::numbers::{arithmetic, compare, low_bits};
use crate::dialects::structure::Annotations;
use crate::ir::{BlockId, Cfg, Error, Inst, Lists, Opcode, Result, Value};

/// Visits allowed for each block, and in all. Beyond them paths forget their constants.
const VISITS_FOR_EACH: usize = 64;
const VISITS_AT_LEAST: usize = 100_000;

/// The values that are constants on one path.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Known(SmallVec<[(Value, u64); 2]>);

impl Known {
    pub fn get(&self, value: Value) -> Option<u64> {
        value.as_integer().or_else(|| self.0.iter().find(|entry| entry.0 == value).map(|entry| entry.1))
    }

    fn set(&mut self, value: Value, number: Option<u64>) {
        self.0.retain(|entry| entry.0 != value);
        self.0.extend(number.map(|number| (value, number)));
    }
}

/// Calls `step` for each event on each path, and for each return. It starts in the default state.
pub fn check<S: Copy + Default + Eq + std::hash::Hash>(
    cfg: &Cfg,
    is_event: impl Fn(Inst) -> bool,
    step: impl Fn(S, Inst, &Known) -> std::result::Result<S, &'static str>,
) -> Result {
    let events = events(cfg, is_event);
    // Ignoring flags is much cheaper, and only adds paths. So if that finds no fault, there is none.
    let blind =
        Paths { cfg, steps: Lists::new(cfg.len(), events.iter().copied()), last_use: FxHashMap::default() };
    blind.walk(&step).or_else(|_| Paths::with_flags(cfg, &events).walk(&step))
}

/// The first marker that the same lanes may not pass as often as its partner. `opens` says of each
/// marker whether it opens a region or closes one, and the two must alternate on every path.
///
/// The same lanes pass two markers if each is the other's partner on all paths. A close and an open that
/// belong together in that way only interrupt the region around them, so they are set aside first.
pub fn unpaired(cfg: &Cfg, opens: impl Fn(Inst) -> Option<bool>) -> Result<Option<Inst>> {
    let closes_first = partners(cfg, |inst| opens(inst).map(|opens| !opens))?;
    let is_interruption = |inst: Inst| closes_first.get(&inst).is_some_and(Option::is_some);
    let partners = partners(cfg, |inst| opens(inst).filter(|_| !is_interruption(inst)))?;
    Ok(cfg.reachable().find(|inst| partners.get(inst) == Some(&None)))
}

/// Pairs each marker that `comes_first` with the next that does not, in both directions. A marker has
/// `None` if its partner is not the same on all paths, or has other partners too.
fn partners(cfg: &Cfg, comes_first: impl Fn(Inst) -> Option<bool>) -> Result<FxHashMap<Inst, Option<Inst>>> {
    let found: RefCell<FxHashMap<Inst, Option<Inst>>> = RefCell::default();
    let meet = |marker: Inst, other: Option<Inst>| {
        let mut found = found.borrow_mut();
        let partner = found.entry(marker).or_insert(other);
        *partner = partner.filter(|_| *partner == other);
    };
    let markers = events(cfg, |inst| comes_first(inst).is_some());
    Paths::with_flags(cfg, &markers).walk(&|waiting: Option<Inst>, inst, _: &Known| {
        let is_first = comes_first(inst);
        if is_first == Some(true) {
            return Ok(Some(inst));
        }
        if let Some(first) = waiting {
            meet(first, is_first.map(|_| inst));
        }
        if is_first.is_some() {
            meet(inst, waiting);
        }
        Ok(None)
    })?;
    let found = found.into_inner();
    Ok(found
        .iter()
        .map(|(&marker, partner)| (marker, partner.filter(|partner| found[partner] == Some(marker))))
        .collect())
}

fn events(cfg: &Cfg, is_event: impl Fn(Inst) -> bool) -> Vec<(BlockId, Inst)> {
    cfg.insts().filter(|&(_, inst)| inst.opcode() == Opcode::Return || is_event(inst)).collect()
}

struct Paths<'c> {
    cfg: &'c Cfg,
    /// Events and flags, in order.
    steps: Lists<BlockId, Inst>,
    /// For each flag, the last block that uses it.
    last_use: FxHashMap<Value, BlockId>,
}

impl<'c> Paths<'c> {
    /// Flags are what branches and events depend on through phis, selects, casts, logic and compares.
    fn with_flags(cfg: &'c Cfg, events: &[(BlockId, Inst)]) -> Self {
        let deciding = cfg
            .ids()
            .filter(|&block| cfg.successors(block).len() > 1)
            .map(|block| (block, cfg.terminator(block)));
        let mut work: Vec<(BlockId, Value, bool)> = deciding
            .chain(events.iter().copied())
            .filter_map(|(block, inst)| Some((block, inst.operands().next()?, false)))
            .collect();
        let mut last_use: FxHashMap<Value, BlockId> = FxHashMap::default();
        while let Some((user, value, is_compared)) = work.pop() {
            let Some(inst) =
                value.as_inst().filter(|inst| inst.ty().integer_width().is_some_and(|bits| bits <= 64))
            else {
                continue;
            };
            let is_flag = match inst.opcode() {
                Opcode::Phi | Opcode::Select | Opcode::ICmp | Opcode::ZExt | Opcode::Trunc => true,
                Opcode::And | Opcode::Or | Opcode::Xor => inst.ty().is_bool(),
                // A range test. Elsewhere arithmetic would unroll loops.
                Opcode::Sub => is_compared && inst.users().all(|user| user.opcode() == Opcode::ICmp),
                _ => false,
            };
            let Some(home) = cfg.id(inst.block()).filter(|_| is_flag) else { continue };
            if let Some(last) = last_use.get_mut(&value) {
                *last = user.max(*last);
            } else if inst.is_phi() {
                last_use.insert(value, user);
                work.extend(inst.incoming().filter_map(|(value, from)| Some((cfg.id(from)?, value, false))));
            } else {
                last_use.insert(value, user);
                work.extend(inst.operands().map(|operand| (home, operand, inst.opcode() == Opcode::ICmp)));
            }
        }
        let events: FxHashSet<Inst> = events.iter().map(|event| event.1).collect();
        let insts = cfg.insts();
        let steps = Lists::new(
            cfg.len(),
            insts.filter(|(_, inst)| events.contains(inst) || last_use.contains_key(&inst.value())),
        );
        Self { cfg, steps, last_use }
    }

    fn walk<S: Copy + Default + Eq + std::hash::Hash>(
        &self,
        step: &impl Fn(S, Inst, &Known) -> std::result::Result<S, &'static str>,
    ) -> Result {
        let cfg = self.cfg;
        let annotations = Annotations::new(self.cfg.function().module());
        let budget = VISITS_AT_LEAST + VISITS_FOR_EACH * cfg.len();
        let mut seen: FxHashSet<(BlockId, S, Known)> = FxHashSet::default();
        let mut work = vec![(Cfg::ENTRY, 0, S::default(), Known::default())];
        while let Some((block, start, mut state, mut known)) = work.pop() {
            for (index, &inst) in self.steps[block].iter().enumerate().skip(start) {
                if !self.last_use.contains_key(&inst.value()) {
                    state = step(state, inst, &known).map_err(|problem| Error::at(inst, problem))?;
                } else if let Some((yes, no)) =
                    open_choice(inst, &known).filter(|_| seen.len() + work.len() < budget)
                {
                    let mut other = known.clone();
                    other.set(inst.value(), Some(no));
                    work.push((block, index + 1, state, other));
                    known.set(inst.value(), Some(yes));
                } else if !inst.is_phi() {
                    known.set(inst.value(), evaluate(inst, &known));
                }
            }
            if annotations.was_unreachable(cfg.block(block)) {
                continue;
            }
            for &to in self.edges(block, &known) {
                let known =
                    if seen.len() < budget { self.across(block, to, &known) } else { Known::default() };
                if seen.insert((to, state, known.clone())) {
                    work.push((to, 0, state, known));
                }
            }
        }
        Ok(())
    }

    fn edges(&self, block: BlockId, known: &Known) -> &[BlockId] {
        let all = self.cfg.successors(block);
        let terminator = self.cfg.terminator(block);
        let known = if terminator.has_condition() && all.len() > 1 {
            known.get(terminator.condition())
        } else {
            None
        };
        let Some(number) = known else { return all };
        let taken = match terminator.opcode() {
            _ if terminator.is_branch() => usize::from(number == 0),
            _ => (1..all.len())
                .find(|&edge| terminator.case_label(edge - 1).as_integer() == Some(number))
                .unwrap_or(0),
        };
        &all[taken..=taken]
    }

    fn across(&self, from: BlockId, to: BlockId, known: &Known) -> Known {
        let mut after = known.clone();
        // What the target defines, or what comes after it, is about to be computed anew.
        after.0.retain(|(value, _)| {
            self.last_use[value] >= to
                && value.as_inst().and_then(|inst| self.cfg.id(inst.block())) < Some(to)
        });
        for phi in self.steps[to].iter().take_while(|inst| inst.is_phi()) {
            let incoming = phi.incoming().find(|entry| entry.1 == self.cfg.block(from));
            after.set(phi.value(), incoming.and_then(|entry| known.get(entry.0)));
        }
        after
    }
}

/// The two constants of a select whose condition is not known.
fn open_choice(inst: Inst, known: &Known) -> Option<(u64, u64)> {
    let is_open = inst.opcode() == Opcode::Select && known.get(inst.operand(0)).is_none();
    if is_open { known.get(inst.operand(1)).zip(known.get(inst.operand(2))) } else { None }
}

fn evaluate(inst: Inst, known: &Known) -> Option<u64> {
    let operand = |index| known.get(inst.operand(index));
    let bits = inst.operand(0).ty().integer_width()?;
    match inst.opcode() {
        Opcode::Select => operand(if operand(0)? != 0 { 1 } else { 2 }),
        Opcode::ZExt | Opcode::Trunc => Some(low_bits(operand(0)?, inst.ty().integer_width()?)),
        Opcode::ICmp => Some(compare(inst.predicate()?, operand(0)?, operand(1)?, bits).into()),
        opcode => arithmetic(opcode, operand(0)?, operand(1)?, bits),
    }
}
