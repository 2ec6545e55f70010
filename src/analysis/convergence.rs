//! Which calls of a function are convergent: by their attribute, by their dialect, or by what their callee holds.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Function, Inst};
use crate::target::pattern::DXIL_PREFIX;
use crate::target::{convergence, images, triple};

/// A helper that reaches more functions than this is not searched, and counts as convergent. That is always safe.
const MAX_HELPERS: usize = 64;

pub struct Convergence {
    function: Function,
    is_dxil: OnceCell<bool>,
    /// The answer for each callee. DXIL's operations are left out: theirs depends on the call's opcode.
    known: RefCell<FxHashMap<Function, bool>>,
}

impl Convergence {
    pub fn new(function: Function) -> Self {
        Self { function, is_dxil: OnceCell::new(), known: RefCell::default() }
    }

    pub fn is_convergent(&self, inst: Inst) -> bool {
        if !inst.is_call() {
            return false;
        } else if inst.has_convergent_attribute() {
            return inst.convergence_operand().is_some() || !images::only_names_resource(inst);
        }
        match inst.callee() {
            Some(callee) if callee.name_starts_with(DXIL_PREFIX) => convergence::is_listed(inst),
            Some(callee) => *self.known.borrow_mut().entry(callee).or_insert_with(|| {
                convergence::is_listed(inst)
                    || (!callee.name_starts_with("llvm.") && self.is_dxil())
                    || holds_listed_call(callee)
            }),
            None => self.is_dxil(),
        }
    }

    /// DXIL has no attribute to go by, so any function may hide a wave operation, also one that is linked later.
    fn is_dxil(&self) -> bool {
        *self.is_dxil.get_or_init(|| triple::is_dxil(self.function))
    }
}

/// A helper's own attribute cannot be trusted: derivatives lack `convergent`, so the optimizer removes it from a
/// helper that holds nothing else convergent.
fn holds_listed_call(helper: Function) -> bool {
    let (mut work, mut seen) = (vec![helper], FxHashSet::from_iter([helper]));
    while let Some(function) = work.pop() {
        for (call, callee) in function.insts().filter_map(|inst| Some((inst, inst.callee()?))) {
            if convergence::is_listed(call) || seen.len() > MAX_HELPERS {
                return true;
            }
            work.extend((callee.is_defined() && seen.insert(callee)).then_some(callee));
        }
    }
    false
}
