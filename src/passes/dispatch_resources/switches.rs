//! Copies each access once for each resource that it may name, behind a switch that its neighbours share.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::accesses::{Accesses, is_address_step};
use super::codes::Codes;
use super::web::{NodeId, Source, Web};
use crate::ir::{Block, Builder, Error, Inst, IntPredicate, Opcode, Result, Session, Type, Value};
use crate::target::handles::{self, is_handle};
use crate::target::{convergence, images};
use crate::utils::control_flow;

/// So many other instructions may lie between two accesses that share a switch. They are copied into each case.
const MAX_GAP: usize = 16;

/// Accesses that follow each other in a block, and depend on the same choices.
pub struct Group {
    choices: SmallVec<[NodeId; 2]>,
    /// The accesses, and what lies between them.
    insts: Vec<Inst>,
    copies: usize,
    /// Whether every copy runs and the result is selected, so that lanes do not part.
    runs_all: bool,
}

pub fn plan(accesses: &Accesses, web: &Web, limit: usize) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    for &(access, ref roots) in &accesses.list {
        let choices: SmallVec<[NodeId; 2]> = roots.iter().filter_map(|&root| web.choice(root)).collect();
        if choices.is_empty() {
            continue;
        }
        let copies = choices
            .iter()
            .map(|&choice| web.nodes[choice].sources.len().max(1))
            .fold(1, usize::saturating_mul);
        if copies > limit {
            return Err(super::too_many(access, limit));
        }
        let runs_all = copies > 1 && needs_all_lanes(access);
        if runs_all {
            check_running_all(access, &choices, web)?;
        }
        let joins = |last: &&mut Group| {
            last.choices == choices && copies > 1 && !runs_all && !last.runs_all && is_mergeable(access.ty())
        };
        match groups.last_mut().filter(joins).and_then(|last| Some((last.gap_to(access, accesses)?, last))) {
            Some((gap, last)) => last.insts.extend(gap.into_iter().chain([access])),
            None => groups.push(Group { choices, insts: vec![access], copies, runs_all }),
        }
    }
    Ok(groups)
}

/// OpenCL makes every call convergent. Its builtins for images either work by lane, or need one image in all lanes.
fn needs_all_lanes(access: Inst) -> bool {
    let is_builtin = || {
        access.callee().is_some_and(|callee| {
            !callee.name_starts_with("llvm.") && !images::resource_parameters(callee).is_empty()
        })
    };
    let is_plain = || is_builtin() || handles::is_resource_intrinsic(access);
    convergence::is_derivative(access) || (convergence::depends_on_lanes(access) && !is_plain())
}

fn check_running_all(access: Inst, choices: &[NodeId], web: &Web) -> Result {
    let varies = |&choice: &NodeId| {
        let sources = &web.nodes[choice].sources;
        sources.len() > 1 && sources.iter().any(|&source| web.family(choice).varies(source))
    };
    let only_reads = !access.may_write() || (convergence::is_derivative(access) && !access.ty().is_void());
    let cause = match (only_reads, choices.iter().any(varies)) {
        (false, _) => "it has an effect",
        (_, true) => "the index of an array that was not chosen may name no resource",
        _ => return Ok(()),
    };
    let message = format!(
        "this call needs its lanes together, but they may choose different resources, and it cannot run on each: {cause}; \
         call it once for each resource, under a uniform condition"
    );
    Err(Error::at(access.located(), message))
}

/// Whether a phi may take it, if need be by members.
fn is_mergeable(ty: Type) -> bool {
    !ty.holds(|member| member.is_pointer() || member.is_token() || is_handle(member))
}

impl Group {
    pub fn first(&self) -> Inst {
        self.insts[0]
    }

    pub fn describe(&self) -> String {
        format!("made {} copies of {} instructions, one for each resource", self.copies, self.insts.len())
    }

    /// What lies between the last access and this one, if it can all be copied.
    fn gap_to(&self, access: Inst, accesses: &Accesses) -> Option<Vec<Inst>> {
        let can_copy = |&inst: &Inst| {
            let only_computes = inst.is_removable()
                && !inst.has_convergent_attribute()
                && !convergence::is_known_convergent(inst);
            let uses_resource = || {
                inst.operands().any(|operand| {
                    is_handle(operand.ty()) || operand.ty().is_pointer() && operand.as_function().is_none()
                })
            };
            accesses.naming.contains(&inst)
                || is_address_step(inst)
                || (only_computes && is_mergeable(inst.ty()) && !uses_resource())
        };
        let last = self.insts[self.insts.len() - 1];
        let after = std::iter::successors(last.next(), |inst| inst.next()).take(MAX_GAP + 1);
        let gap: Vec<Inst> = after.take_while(|&inst| inst != access).collect();
        let arrives = gap.last().unwrap_or(&last).next() == Some(access);
        (arrives && is_mergeable(last.ty()) && gap.iter().all(can_copy)).then_some(gap)
    }

    pub fn emit(&self, session: &Session, accesses: &Accesses, web: &Web, codes: &Codes) {
        let (first, module) = (self.first(), session.module());
        let editor = session.edit(first.block().function());
        let build = editor.before(first);

        // Several choices are the digits of one selector.
        let (mut selector, mut cases) =
            (module.i32(0), vec![(0, SmallVec::<[(NodeId, Option<Source>); 2]>::new())]);
        for &choice in &self.choices {
            let (family, sources) = (web.family(choice), &web.nodes[choice].sources);
            let base = if sources.len() > 1 { family.numbers.len() as u32 } else { 1 };
            if base > 1 {
                let shifted = build.binary(Opcode::Mul, selector, module.i32(base));
                selector = build.binary(Opcode::Add, shifted, family.number(build, codes.of(choice)));
            }
            let digit = |source: Option<Source>| {
                source.filter(|_| base > 1).map_or(0, |source| family.numbers[&source].0)
            };
            let options: Vec<Option<Source>> =
                (0..sources.len().max(1)).map(|index| sources.get(index).copied()).collect();
            cases = (cases.iter().flat_map(|case| options.iter().map(move |&source| (case, source))))
                .map(|((label, chosen), source)| {
                    (label * base + digit(source), chosen.iter().copied().chain([(choice, source)]).collect())
                })
                .collect();
        }

        let stays = |inst: &Inst| accesses.naming.contains(inst) || is_address_step(*inst);
        let replaced: Vec<Inst> = self.insts.iter().copied().filter(|inst| !stays(inst)).collect();
        let mut results: Vec<(Vec<Vec<Value>>, Block)> = Vec::new();
        let mut fill = |at: Inst, case: usize| {
            let mut copier = Copier { build: editor.before(at), accesses, copies: FxHashMap::default() };
            for &(choice, source) in &cases[case].1 {
                let old = web.nodes[choice].value;
                copier.copies.insert(
                    old,
                    source
                        .map_or(old.ty().undef(), |source| codes.name(&editor, copier.build, choice, source)),
                );
            }
            self.insts.iter().for_each(|&inst| copier.copy(inst));
            let by_members = |inst: &Inst| match cases.len() {
                1 => vec![copier.copies[&inst.value()]],
                _ => members(copier.build, copier.copies[&inst.value()]),
            };
            results.push((replaced.iter().map(by_members).collect(), at.block()));
            None
        };
        if cases.len() == 1 || self.runs_all {
            (0..cases.len()).for_each(|case| _ = fill(first, case));
        } else {
            let labels: Vec<u64> = cases.iter().map(|case| case.0.into()).collect();
            control_flow::switch(&editor, first, selector, &labels, fill);
        }

        let build = editor.before(first);
        let merge = |position: usize, member: usize| {
            let values = results.iter().map(|(values, block)| (values[position][member], *block));
            if cases.len() == 1 || self.runs_all {
                let choose = |others: Option<Value>, ((value, _), case): ((Value, Block), &(u32, _))| {
                    let is_it = || build.compare(IntPredicate::EQ, selector, module.i32(case.0), c"");
                    Some(others.map_or(value, |others| build.select(is_it(), value, others, c"")))
                };
                return values.zip(&cases).fold(None, choose).expect("there is a case");
            }
            let phi = editor.add_phi(first.block(), results[0].0[position][member].ty(), results.len(), c"");
            editor.set_incoming(phi, values);
            phi.value()
        };
        let merged: Vec<Option<Value>> = (replaced.iter().enumerate())
            .map(|(position, inst)| match results[0].0[position].len() {
                _ if inst.ty().is_void() => None,
                count if cases.len() > 1 && is_merged_by_members(inst.ty()) => {
                    Some((0..count).fold(inst.ty().undef(), |whole, member| {
                        build.insert(whole, member as u32, merge(position, member))
                    }))
                }
                _ => Some(merge(position, 0)),
            })
            .collect();
        for (inst, result) in replaced.into_iter().zip(merged) {
            if let Some(result) = result {
                result.as_inst().into_iter().for_each(|result| editor.take_name(result, inst));
                editor.replace_uses(inst, result);
            }
            editor.remove(inst);
        }
    }
}

/// DXIL's operations return structs, and it has no phi or select of those.
fn is_merged_by_members(ty: Type) -> bool {
    ty.is_struct() && !is_handle(ty)
}

fn members(build: Builder, value: Value) -> Vec<Value> {
    match is_merged_by_members(value.ty()) {
        true => (0..value.ty().member_count() as u32).map(|member| build.extract(value, member)).collect(),
        false => vec![value],
    }
}

/// Fills one case.
struct Copier<'a> {
    build: Builder<'a>,
    accesses: &'a Accesses,
    copies: FxHashMap<Value, Value>,
}

impl Copier<'_> {
    /// Copies the instruction, after all that names a resource for it.
    fn copy(&mut self, wanted: Inst) {
        let mut work = vec![wanted];
        while let Some(&inst) = work.last() {
            let is_missing = |operand: &Inst| {
                self.accesses.naming.contains(operand) && !self.copies.contains_key(&operand.value())
            };
            if let Some(operand) = inst.operands().filter_map(Value::as_inst).find(is_missing) {
                work.push(operand);
                continue;
            }
            work.pop();
            let operands =
                inst.operands().enumerate().filter_map(|(index, old)| Some((index, *self.copies.get(&old)?)));
            let copy = self.build.rematerialize(inst, operands);
            self.copies.insert(inst.value(), copy.value());
        }
    }
}
