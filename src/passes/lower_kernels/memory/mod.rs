//! Gives C's memory a form that logical addressing can express.
//!
//! An *object* is a buffer, a variable or a slot. Each becomes a flat array, whatever types the kernel sees in it. Each
//! pointer becomes two integers, the number of its object and an offset, which can be compared, subtracted and stored.
//! An access switches on the number, over the objects that its pointer may be into, and `gpu-lower-pointers` then
//! splits it into elements.
//!
//! | File | Does |
//! |---|---|
//! | [`simplify`] | leaves pointers only in GEPs, casts, choices, comparisons and accesses |
//! | [`objects`] | finds the objects, and which of them each pointer may be into |
//! | [`addresses`] | computes the two integers of a pointer |
//! | [`arrays`] | chooses each object's element, and declares its array |

mod addresses;
mod arrays;
mod objects;
mod simplify;

use rustc_hash::FxHashMap;

use super::interface::Interface;
use crate::dialects::intrinsics::{self, Effect};
use crate::dialects::vulkan;
use crate::ir::{Builder, Editor, Function, Inst, Opcode, Result, Session, Type, Value, bail};
use crate::utils::control_flow;
use crate::utils::tidy::tidy;
use addresses::{Address, Pointers};
use arrays::Usage;
use objects::Objects;

/// How many copies of accesses the switches of a module may hold.
const MAX_CASES: usize = 200_000;

/// One operand through which an instruction reaches memory.
struct Access {
    operand: usize,
    /// `None` for a copy or a fill.
    ty: Option<Type>,
    /// A power of two that divides the offset and the size.
    grain: u64,
    writes: bool,
    /// The objects that it may reach.
    targets: Vec<usize>,
}

/// Returns whether a buffer or a workgroup's variable holds integers of 64 bits.
pub fn flatten(session: &Session, kernels: &[Function], interface: &mut Interface) -> Result<bool> {
    let module = session.module();
    let old_globals: Vec<Value> = module
        .globals()
        .filter(|&global| global.as_function().is_none() && !interface.is_symbol(global))
        .collect();
    simplify::run(session, kernels, &old_globals)?;
    let objects = Objects::find(kernels, &old_globals, interface)?;

    let mut usages: FxHashMap<usize, Usage> = FxHashMap::default();
    let mut plans = Vec::new();
    let mut cases = 0usize;
    for &kernel in kernels {
        let mut plan = Vec::new();
        for inst in kernel.insts() {
            let mut accesses = accesses_of(session, inst);
            for access in &mut accesses {
                access.targets = objects.targets(inst, access.operand, access.writes)?;
                access.targets.iter().for_each(|&target| usages.entry(target).or_default().add(inst, access));
            }
            if !accesses.is_empty() {
                cases +=
                    accesses.iter().map(|access| access.targets.len()).product::<usize>().saturating_sub(1);
                if cases > MAX_CASES {
                    let problem = format!(
                        "choosing among objects takes over {MAX_CASES} copies of accesses; keep indices in memory, not pointers"
                    );
                    bail!(inst.located(), "{problem}");
                }
                plan.push((inst, accesses));
            }
        }
        plans.push(plan);
    }
    let arrays = arrays::declare(session, &objects, &usages, interface)?;

    for (&kernel, plan) in kernels.iter().zip(plans) {
        rewrite(&session.edit(kernel), &objects, &arrays.starts, &plan)?;
    }
    old_globals.into_iter().for_each(|global| session.remove_global(global));
    Ok(arrays.has_wide_integers)
}

fn accesses_of(session: &Session, inst: Inst) -> Vec<Access> {
    let module = session.module();
    let single = |operand: usize, ty: Type, writes: bool| {
        let size = module.size_of(ty).map_or(1, |size| size.stored);
        // An atomic is aligned to its size. The members of an aggregate may be narrow.
        let alignment = if inst.is_atomic() {
            size
        } else if ty.is_aggregate() {
            1
        } else {
            inst.alignment()
        };
        let grain = 1 << (alignment | size).trailing_zeros();
        Access { operand, ty: Some(ty), grain, writes, targets: Vec::new() }
    };
    let bulk = |operand: usize| {
        let alignment = inst.value().argument_attribute(operand, "align").unwrap_or(1);
        let grain = alignment.min(1 << module.trailing_zeros(inst.operand(2)).min(4));
        Access { operand, ty: None, grain, writes: operand == 0, targets: Vec::new() }
    };
    match (inst.opcode(), intrinsics::effect(inst)) {
        (Opcode::Load, _) => vec![single(0, inst.ty(), false)],
        (Opcode::Store, _) => vec![single(1, inst.operand(0).ty(), true)],
        (Opcode::AtomicRMW | Opcode::AtomicCmpXchg, _) => vec![single(0, inst.operand(1).ty(), true)],
        (_, Some(Effect::Copy)) => vec![bulk(0), bulk(1)],
        (_, Some(Effect::Fill)) => vec![bulk(0)],
        _ => Vec::new(),
    }
}

/// `starts` has the pointer to the array of each object.
fn rewrite(
    editor: &Editor,
    objects: &Objects,
    starts: &FxHashMap<usize, Value>,
    plan: &[(Inst, Vec<Access>)],
) -> Result {
    let kernel = editor.function();
    addresses::fold_constants(editor, objects);
    let mut pointers = Pointers::new(editor, objects);
    // An offset may be computed from any of the old results, so those stay until all is built.
    let mut replaced = pointers.lower_comparisons_and_casts(editor);
    for (inst, accesses) in plan.iter().rev() {
        let build = editor.before(*inst);
        let addresses: Vec<Address> =
            accesses.iter().map(|it| pointers.address(build, inst.operand(it.operand))).collect();

        let copier = Copier { editor, starts, original: *inst };
        let result = copier.each_target(*inst, accesses, &addresses, inst.inputs().collect());
        replaced.push((*inst, result));
    }
    replaced.into_iter().for_each(|(old, new)| editor.replace_or_remove(old, new));
    for atomic in kernel.insts_where(|inst| inst.is_atomic()) {
        match atomic.operand(0).ty().address_space().and_then(vulkan::shared_within) {
            Some(_) if atomic.operand(1).ty().bits() < Some(32) => {
                bail!(atomic.located(), "Vulkan has atomics only of 32 and 64 bits; widen the number");
            }
            Some(scope) => editor.set_scope(atomic, scope),
            None => editor.make_plain(atomic),
        }
    }
    tidy(editor);
    Ok(())
}

/// Copies an instruction for each object that it may reach.
struct Copier<'a> {
    editor: &'a Editor<'a>,
    starts: &'a FxHashMap<usize, Value>,
    original: Inst,
}

impl Copier<'_> {
    fn each_target(
        &self,
        at: Inst,
        accesses: &[Access],
        addresses: &[Address],
        operands: Vec<Value>,
    ) -> Option<Value> {
        let ty = self.original.ty();
        let (Some((access, later)), Some((address, later_addresses))) =
            (accesses.split_first(), addresses.split_first())
        else {
            let copy = self.editor.before(at).copy_as(self.original, ty, &operands);
            return Some(copy.value()).filter(|_| !ty.is_void());
        };
        let case = |at: Inst, index: usize| {
            let mut operands = operands.clone();
            let start = self.starts[&access.targets[index]];
            operands[access.operand] = point_into(self.editor.before(at), start, address, access.grain);
            self.each_target(at, later, later_addresses, operands)
        };
        match access.targets.len() {
            0 => Some(ty).filter(|ty| !ty.is_void()).map(Type::undef),
            1 => case(at, 0),
            _ => {
                let labels: Vec<u64> =
                    access.targets.iter().map(|&target| objects::number(target).into()).collect();
                control_flow::switch(self.editor, at, address.number, &labels, case)
            }
        }
    }
}

/// The GEP steps by the grain, which tells `gpu-lower-pointers` that the access straddles no more elements than it must.
fn point_into(build: Builder, start: Value, address: &Address, grain: u64) -> Value {
    let step = build.module().int_type(8).array_of(grain);
    build.access_chain(step, start, &[address.offset_in(build, grain)])
}
