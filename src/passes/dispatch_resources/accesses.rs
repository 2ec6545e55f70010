//! Which instructions use a resource, and which values say what resource that is.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::analysis::pointer_uses::{self, is_derived};
use crate::dialects::handles::{self, Creation, is_handle};
use crate::dialects::images;
use crate::ir::{Cfg, Function, Inst, Module, Opcode, Use, Value};

/// Tells the operands that are resources. OpenCL's may be plain pointers or integers.
pub struct Operands(FxHashMap<Function, Vec<usize>>);

impl Operands {
    pub fn new(module: Module) -> Self {
        let all = module.functions().map(|function| (function, images::resource_parameters(function)));
        Self(all.filter(|(_, parameters)| !parameters.is_empty()).collect())
    }

    pub fn of(&self, user: Inst) -> impl Iterator<Item = Use> {
        let listed = user.callee().and_then(|callee| self.0.get(&callee));
        let takes_bits = images::makes_sampler(user);
        let is_resource = move |usage: &Use| {
            is_handle(usage.value().ty())
                || (takes_bits && usage.operand == 0)
                || listed.is_some_and(|listed| {
                    listed.contains(&usage.operand) && usage.operand < user.argument_count()
                })
        };
        (0..user.operand_count()).map(move |operand| Use { user, operand }).filter(is_resource)
    }
}

/// The values that say which resources an instruction uses.
pub type Roots = SmallVec<[Value; 2]>;

#[derive(Default)]
pub struct ResourceUses {
    /// Calls, loads, stores and atomics, with each block's in order, and the blocks in reverse postorder.
    pub accesses: Vec<(Inst, Roots)>,
    /// What lies between a root and an access, and only names a resource or a place in one: annotations,
    /// `getpointer`, GEPs and casts. These are copied with their access.
    pub naming: FxHashSet<Inst>,
}

impl ResourceUses {
    pub fn find(cfgs: &[Cfg], operands: &Operands, is_in_variable: impl Fn(Inst) -> bool) -> Self {
        let mut uses = Self::default();
        let mut named = FxHashMap::<Value, Roots>::default();
        for inst in cfgs.iter().flat_map(Cfg::reachable) {
            let is_step = is_derived(inst.value()) || inst.value().casts().nth(1).is_some();
            if !is_step && (!can_be_access(inst) || is_in_variable(inst)) {
                continue;
            }
            let mut roots: Roots =
                inst.operands().filter_map(|operand| named.get(&operand)).flatten().copied().collect();
            for value in operands.of(inst).map(Use::value).filter(|value| !named.contains_key(value)) {
                let casts: SmallVec<[Value; 2]> = value.casts().collect();
                uses.naming.extend(casts[..casts.len() - 1].iter().filter_map(|cast| cast.as_inst()));
                roots.extend(casts.last().copied());
            }
            let mut seen = FxHashSet::default();
            roots.retain(|root| seen.insert(*root));
            if roots.is_empty() {
                continue;
            }
            if is_step || only_names(inst) {
                uses.naming.insert(inst);
                named.insert(inst.value(), roots);
            } else {
                uses.accesses.push((inst, roots));
            }
        }
        uses
    }
}

fn can_be_access(inst: Inst) -> bool {
    use Opcode::*;
    matches!(inst.opcode(), Call | Load | Store | AtomicRMW | AtomicCmpXchg)
}

fn only_names(inst: Inst) -> bool {
    matches!(handles::creation(inst), Some(Creation::Derived { .. }))
        || images::only_names_resource(inst)
        || (handles::gives_pointer(inst) && is_only_accessed(inst.value()))
}

/// A pointer that is also merged or compared has to exist outside the cases, so its `getpointer` is an access itself.
fn is_only_accessed(pointer: Value) -> bool {
    pointer_uses::ends(pointer, is_derived).all(|usage| usage.user.as_inst().is_some_and(can_be_access))
}
