//! Which calls of a function are convergent: by their attribute, by their dialect, or by what their callee holds.

use std::cell::{OnceCell, RefCell};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::dialects::handles;
use crate::dialects::pattern::DXIL_PREFIX;
use crate::dialects::{convergence, images, triple};
use crate::ir::{Function, Inst};

/// A helper that reaches more functions than this is not searched, and counts as convergent. That is always safe.
const MAX_HELPERS: usize = 64;

pub struct Convergence {
    function: Function,
    is_dxil: OnceCell<bool>,
    /// The answer for each callee. DXIL's operations are left out: theirs depends on the call's opcode.
    known: RefCell<FxHashMap<Function, bool>>,
    /// For each callee, whether it may do no more than name a resource.
    may_name_resource: RefCell<FxHashMap<Function, bool>>,
}

impl Convergence {
    pub fn new(function: Function) -> Self {
        Self {
            function,
            is_dxil: OnceCell::new(),
            known: RefCell::default(),
            may_name_resource: RefCell::default(),
        }
    }

    pub fn is_convergent(&self, inst: Inst) -> bool {
        if !inst.is_call() {
            return false;
        } else if inst.has_convergent_attribute() {
            return !(self.only_names_resource(inst) || handles::gives_pointer(inst))
                || inst.convergence_operand().is_some();
        }
        let Some(callee) = inst.callee() else { return self.is_dxil() };
        if let Some(&answer) = self.known.borrow().get(&callee) {
            return answer;
        } else if callee.name_starts_with(DXIL_PREFIX) {
            return convergence::is_known_convergent(inst);
        }
        let answer = convergence::is_known_convergent(inst)
            || (!callee.name_starts_with("llvm.") && self.is_dxil())
            || holds_listed_call(callee);
        self.known.borrow_mut().insert(callee, answer);
        answer
    }

    /// In OpenCL every call is asked this, so the callee's name is read only once.
    fn only_names_resource(&self, call: Inst) -> bool {
        let mut known = self.may_name_resource.borrow_mut();
        let may = |callee| *known.entry(callee).or_insert_with(|| images::may_name_resource(callee));
        call.callee().is_some_and(may) && images::only_names_resource(call)
    }

    /// DXIL has no attribute to go by, so any function may hide a wave operation, also one that is linked later.
    fn is_dxil(&self) -> bool {
        *self.is_dxil.get_or_init(|| triple::is_dxil(self.function))
    }
}

/// A helper's own attribute cannot be trusted: derivatives lack `convergent`, so the optimizer removes it from a
/// helper that holds nothing else convergent.
fn holds_listed_call(helper: Function) -> bool {
    if !helper.is_defined() {
        return false;
    }
    let mut work = vec![helper];
    let mut seen = FxHashSet::from_iter([helper]);
    while let Some(function) = work.pop() {
        for (call, callee) in function.insts().filter_map(|inst| Some((inst, inst.callee()?))) {
            if convergence::is_known_convergent(call) || seen.len() > MAX_HELPERS {
                return true;
            }
            if callee.is_defined() && seen.insert(callee) {
                work.push(callee);
            }
        }
    }
    false
}
