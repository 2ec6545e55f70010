//! A shader's flags must say exactly what it needs, and the optimizer may have removed the last use of a feature.

use crate::dialects::dxil;
use crate::ir::Session;

pub fn clear_unneeded(session: &Session) {
    let module = session.module();
    let needed = module.insts().into_iter().fold(0, |needed, inst| needed | dxil::flags_of(inst));
    let declared = dxil::flags(module);
    let kept = declared & (needed | !dxil::flag::OF_INSTRUCTIONS);
    if let Some((properties, index)) = dxil::place_of_flags(module).filter(|_| kept != declared) {
        session.set_metadata_operand(properties, index, module.int_type(64).constant(kept));
    }
}
