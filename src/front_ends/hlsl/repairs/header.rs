//! Takes over what `gpu-clang` and its header have added to a source.

use crate::dialects::intrinsics::{self, Effect as IntrinsicEffect};
use crate::dialects::stand_ins::Effect;
use crate::ir::{Function, Session, Value};
use crate::utils::stand_ins;

/// How the mangled name of a function template of the header starts.
pub fn mangled(name: &str) -> String {
    format!("_ZN4hlsl5__gpu{}{name}I", name.len())
}

/// The plugin has read the annotations in the syntax tree. In the IR they would keep variables in memory.
pub fn remove_annotations(session: &Session) {
    let module = session.module();
    for call in module
        .insts()
        .into_iter()
        .filter(|inst| inst.callee().is_some_and(|it| it.name().contains(".annotation")))
    {
        let editor = session.edit_at(call);
        match intrinsics::effect(call) {
            Some(IntrinsicEffect::Identity) => editor.replace(call, call.operand(0)),
            Some(IntrinsicEffect::Nothing) => editor.remove(call),
            _ => {}
        }
    }
    let list = module.global("llvm.global.annotations");
    if let Some(list) = list {
        session.remove_global(list);
    }
}

/// The header has one template for each effect, and clang takes each for a function that may do anything.
pub fn declare_stand_ins(session: &Session) {
    let module = session.module();
    for effect in Effect::ALL {
        let prefix = mangled(effect.name());
        for call in module.calls_of(&prefix) {
            let editor = session.edit_at(call);
            let arguments = call.arguments().collect::<Vec<Value>>();
            let new =
                stand_ins::call(editor.before(call), effect, call.ty(), &arguments, call.convergence_token());
            editor.replace(call, new.value());
        }
        let templates: Vec<Function> =
            module.functions().filter(|function| function.name_starts_with(&prefix)).collect();
        templates.into_iter().for_each(|template| session.remove_global(template.value()));
    }
}
