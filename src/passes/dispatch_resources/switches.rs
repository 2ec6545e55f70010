//! Copies each access once for each resource that it may name, behind a switch that its neighbours share.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::accesses::ResourceUses;
use super::families::{Families, too_many};
use crate::analysis::pointer_uses::is_derived;
use crate::dialects::handles::{self, is_handle};
use crate::dialects::{convergence, images};
use crate::ir::{Block, Builder, Error, Inst, Opcode, Result, Session, Type, Value};
use crate::utils::control_flow;
use crate::utils::handles::codes::Codes;
use crate::utils::handles::sources::Source;
use crate::utils::handles::web::NodeId;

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

pub fn plan(uses: &ResourceUses, families: &Families, limit: usize) -> Result<Vec<Group>> {
    let mut groups: Vec<Group> = Vec::new();
    for &(access, ref roots) in &uses.accesses {
        let choices: SmallVec<[NodeId; 2]> = roots.iter().filter_map(|&root| families.choice(root)).collect();
        if choices.is_empty() {
            continue;
        }
        let copies = choices
            .iter()
            .map(|&choice| families.sources.of(choice).len().max(1))
            .fold(1, usize::saturating_mul);
        if copies > limit {
            return Err(too_many(access, limit));
        }
        let runs_all = copies > 1 && needs_all_lanes(access);
        if runs_all {
            check_running_all(access, &choices, families)?;
        }
        let joins = |last: &&mut Group| {
            last.choices == choices && copies > 1 && !runs_all && !last.runs_all && is_mergeable(access.ty())
        };
        match groups.last_mut().filter(joins).and_then(|last| Some((last.gap_to(access, uses)?, last))) {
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

fn check_running_all(access: Inst, choices: &[NodeId], families: &Families) -> Result {
    let varies = |&choice: &NodeId| {
        families.sources.of(choice).len() > 1
            && families.sources.of(choice).any(|source| families.family(choice).varies(source))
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
    fn gap_to(&self, access: Inst, uses: &ResourceUses) -> Option<Vec<Inst>> {
        let can_copy = |&inst: &Inst| {
            let only_computes = inst.is_removable()
                && !inst.has_convergent_attribute()
                && !convergence::is_known_convergent(inst);
            let uses_resource = || {
                inst.operands().any(|operand| {
                    is_handle(operand.ty()) || operand.ty().is_pointer() && operand.as_function().is_none()
                })
            };
            uses.naming.contains(&inst)
                || is_derived(inst.value())
                || (only_computes && is_mergeable(inst.ty()) && !uses_resource())
        };
        let last = self.insts[self.insts.len() - 1];
        let after = last.following().take(MAX_GAP + 1);
        let gap: Vec<Inst> = after.take_while(|&inst| inst != access).collect();
        let arrives = gap.last().unwrap_or(&last).next() == Some(access);
        (arrives && is_mergeable(last.ty()) && gap.iter().all(can_copy)).then_some(gap)
    }

    pub fn emit(&self, session: &Session, uses: &ResourceUses, codes: &Codes<&Families>) {
        let families = codes.encoding;
        let first = self.first();
        let editor = session.edit_at(first);
        let (selector, cases) = self.cases(editor.before(first), codes);
        let is_replaced = |inst: &Inst| !uses.naming.contains(inst) && !is_derived(inst.value());
        let replaced: Vec<Inst> = self.insts.iter().copied().filter(is_replaced).collect();

        // For each case, its last block, and the members of the result of each replaced instruction.
        let mut results: Vec<(Block, Vec<Vec<Value>>)> = Vec::new();
        let mut fill = |at: Inst, case: usize| {
            let build = editor.before(at);
            let mut copier = Copier { build, uses, copies: FxHashMap::default() };
            for (&choice, &source) in self.choices.iter().zip(&cases[case].sources) {
                let old = families.value(choice);
                let handle =
                    source.map(|it| families.make_handle(build, choice, codes.of(build, choice, choice), it));
                copier.copies.insert(old, handle.unwrap_or(old.ty().undef()));
            }
            self.insts.iter().for_each(|&inst| copier.copy(inst));
            let copies = replaced.iter().map(|inst| copier.copies[&inst.value()]);
            let parts = copies.map(|copy| if cases.len() == 1 { vec![copy] } else { members(build, copy) });
            results.push((at.block(), parts.collect()));
            None
        };
        let has_switch = cases.len() > 1 && !self.runs_all;
        if has_switch {
            let labels: Vec<u64> = cases.iter().map(|case| case.label.into()).collect();
            control_flow::switch(&editor, first, selector, &labels, fill);
        } else {
            (0..cases.len()).for_each(|case| _ = fill(first, case));
        }

        let build = editor.before(first);
        let merge = |position: usize, member: usize| {
            let value_in = |case: usize| results[case].1[position][member];
            if has_switch {
                let phi = editor.add_phi(first.block(), value_in(0).ty(), cases.len(), c"");
                editor.set_incoming(phi, (0..cases.len()).map(|case| (value_in(case), results[case].0)));
                return phi.value();
            }
            (1..cases.len()).fold(value_in(0), |others, case| {
                let is_it = build.equals(selector, editor.module().i32(cases[case].label));
                build.select(is_it, value_in(case), others, c"")
            })
        };
        for (position, &inst) in replaced.iter().enumerate().filter(|(_, inst)| !inst.ty().is_void()) {
            let result = if cases.len() > 1 && is_merged_by_members(inst.ty()) {
                build.compose(inst.ty(), (0..inst.ty().member_count() as usize).map(|it| merge(position, it)))
            } else {
                merge(position, 0)
            };
            if result.as_inst().is_some() {
                editor.take_name(result, inst);
            }
            editor.replace_uses(inst, result);
        }
        replaced.into_iter().for_each(|inst| editor.remove(inst));
    }

    /// Builds the selector, in which several choices are digits, and lists what it may select.
    ///
    /// A digit is the source's number in its family. Where those overflow the selector, it is the source's position among
    /// those of its choice, which costs a few selects. Then there are only as many labels as copies.
    fn cases(&self, build: Builder, codes: &Codes<&Families>) -> (Value, Vec<Case>) {
        let families = codes.encoding;
        let mut open = self.choices.iter().filter(|&&choice| families.sources.of(choice).len() > 1);
        let times_base =
            |product: u32, &choice| product.checked_mul(families.family(choice).numbers.len() as u32);
        let fits_numbers = open.try_fold(1, times_base).is_some();
        let mut selector = build.module().i32(0);
        let mut cases = vec![Case { label: 0, sources: Vec::new() }];
        for &choice in &self.choices {
            let family = families.family(choice);
            let sources: Vec<Source> = families.sources.of(choice).collect();
            if sources.len() < 2 {
                cases.iter_mut().for_each(|case| case.sources.push(sources.first().copied()));
                continue;
            }
            let numbers: Vec<u32> = sources.iter().map(|source| family.numbers[source].number).collect();
            let base = if fits_numbers { family.numbers.len() } else { sources.len() } as u32;
            let shifted = build.binary(Opcode::Mul, selector, build.module().i32(base));
            let number = family.number_in(build, codes.of(build, choice, choice));
            let digit = if fits_numbers { number } else { position_among(build, number, &numbers) };
            selector = build.binary(Opcode::Add, shifted, digit);
            let extended = |case: &Case, position: usize| Case {
                label: case.label * base + if fits_numbers { numbers[position] } else { position as u32 },
                sources: [&case.sources[..], &[Some(sources[position])]].concat(),
            };
            cases =
                cases.iter().flat_map(|case| (0..sources.len()).map(move |it| extended(case, it))).collect();
        }
        (selector, cases)
    }
}

/// Builds the position of `number` among `numbers`, which hold it.
fn position_among(build: Builder, number: Value, numbers: &[u32]) -> Value {
    let module = build.module();
    (1..).zip(&numbers[1..]).fold(module.i32(0), |others, (position, &candidate)| {
        build.select(build.equals(number, module.i32(candidate)), module.i32(position), others, c"")
    })
}

struct Case {
    label: u32,
    /// A source for each of the group's choices. A choice that is always undefined has none.
    sources: Vec<Option<Source>>,
}

/// DXIL's operations return structs, and it has no phi or select of those.
fn is_merged_by_members(ty: Type) -> bool {
    ty.is_struct() && !is_handle(ty)
}

fn members(build: Builder, value: Value) -> Vec<Value> {
    if is_merged_by_members(value.ty()) {
        (0..value.ty().member_count() as u32).map(|member| build.extract(value, member)).collect()
    } else {
        vec![value]
    }
}

/// Fills one case.
struct Copier<'a> {
    build: Builder<'a>,
    uses: &'a ResourceUses,
    copies: FxHashMap<Value, Value>,
}

impl Copier<'_> {
    /// Copies the instruction, after all that names a resource for it.
    fn copy(&mut self, wanted: Inst) {
        let mut work = vec![wanted];
        while let Some(&inst) = work.last() {
            let is_missing = |operand: &Inst| {
                self.uses.naming.contains(operand) && !self.copies.contains_key(&operand.value())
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
