//! DXIL allows no declaration and no variable of the shader's own that nothing uses.

use crate::dialects::dxil;
use crate::ir::{Session, Value};

pub fn remove(session: &Session) {
    let module = session.module();
    for global in module.globals().collect::<Vec<Value>>() {
        let is_unused = global.users().iter().all(|user| user.is_dead_constant());
        let is_own = global.is_variable()
            && (global.is_internal() || global.ty().address_space() == Some(dxil::GROUP_SHARED));
        if is_unused && (is_own || global.as_function().is_some_and(|function| !function.is_defined())) {
            session.remove_global(global);
        } else if global.is_variable() && global.is_private() {
            // The optimizer's tables are private, and the validator takes only an internal variable for a static one.
            session.internalize(global);
        }
    }
}
