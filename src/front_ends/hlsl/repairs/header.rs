//! Takes over what `gpu-clang` and its header have added to a source.

use crate::dialects::intrinsics::{self, Effect as IntrinsicEffect};
use crate::dialects::stand_ins::Effect;
use crate::ir::{Session, Value};
use crate::utils::stand_ins;

/// How the mangled name of a function template of the header starts.
pub fn mangled(name: &str) -> String {
    format!("_ZN4hlsl5__gpu{}{name}I", name.len())
}

/// The plugin has read the annotations in the syntax tree. In the IR they would keep variables in memory.
pub fn remove_annotations(session: &Session) {
    let module = session.module();
    for call in module.insts_where(|inst| inst.callee().is_some_and(|it| it.name().contains(".annotation"))) {
        match intrinsics::effect(call) {
            Some(IntrinsicEffect::Identity) => session.replace(call, |_| call.operand(0)),
            Some(IntrinsicEffect::Nothing) => session.remove(call),
            _ => {}
        }
    }
    session.remove_globals(|global| global.name() == "llvm.global.annotations");
}

/// The header has one template for each effect, and clang takes each for a function that may do anything.
pub fn declare_stand_ins(session: &Session) {
    let module = session.module();
    for effect in Effect::ALL {
        let prefix = mangled(effect.name());
        for call in module.calls_of(&prefix) {
            let arguments: Vec<Value> = call.arguments().collect();
            let token = call.convergence_token();
            session
                .replace(call, |build| stand_ins::call(build, effect, call.ty(), &arguments, token).value());
        }
        session.remove_globals(|global| global.as_function().is_some_and(|it| it.name_starts_with(&prefix)));
    }
}
