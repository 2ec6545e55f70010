//! Sees through the stack slots in which unoptimized code keeps the arguments of a handle's creation.

use rustc_hash::FxHashMap;

use crate::analysis::slots::copies_of_stored;
use crate::analysis::tracker::Tracker;
use crate::dialects::handles;
use crate::ir::{BlockId, Cfg, Function, Opcode, Session, Tree, Use, Value};
use crate::utils::handles::resources::naming_arguments;

/// What was stored, if the value is loaded from a slot that `reg2mem` may have made for it.
pub fn before_demotion(cfg: &Cfg, dominators: &Tree<BlockId>, value: Value) -> Option<Value> {
    let load = value.as_inst_of(Opcode::Load)?;
    let slot = load.operand(0).as_inst_of(Opcode::Alloca)?;
    let store =
        slot.value().uses().into_iter().find(|it| it.user.opcode() == Opcode::Store && it.operand == 1)?.user;
    (cfg.dominates(dominators, store, load) && copies_of_stored(store).is_some()).then(|| store.operand(0))
}

/// The arguments that say which resource a call names, where only the tracker can tell that they are constants.
pub fn trace(session: &Session, function: Function) -> FxHashMap<Use, Value> {
    let arguments =
        function.insts().filter_map(|call| Some(naming_arguments(call, handles::creation(call)?)));
    let open: Vec<Use> = arguments.flatten().filter(|usage| !usage.value().is_constant()).collect();
    let answers = Tracker::ask(session, function, open.iter().copied());
    let constants =
        open.into_iter().zip(answers).filter_map(|(usage, answer)| Some((usage, answer.only()?.value)));
    constants.filter(|(usage, value)| value.is_constant() && value.ty() == usage.value().ty()).collect()
}
