//! Widens added phis of `i1` to `i8`, so that a function that had none still has none.
//!
//! That keeps the promise of `gpu-promote-bools`, which runs first for targets other than Vulkan and DXIL.

use rustc_hash::FxHashMap;

use crate::ir::{Block, Editor, Inst, Value};
use crate::target::convergence::in_place_of;

/// Turns these phis of bools into phis of bytes.
pub fn widen(editor: &Editor, phis: &[Inst]) {
    let byte = editor.module().int_type(8);
    let wide = |phi: &Inst| {
        let ty = if phi.ty().is_vector() { phi.ty().with_subtypes(&[byte]) } else { byte };
        (phi.value(), editor.add_phi(phi.block(), ty, phi.operand_count(), c""))
    };
    let wide: FxHashMap<Value, Inst> = phis.iter().map(wide).collect();
    let mut extended: FxHashMap<(Value, Block), Value> = FxHashMap::default();
    for &phi in phis {
        let new = wide[&phi.value()];
        let entry = |(value, from): (Value, Block)| {
            let extend = || editor.before(from.terminator()).resize(value, new.ty(), false);
            (
                wide.get(&value)
                    .map_or_else(|| *extended.entry((value, from)).or_insert_with(extend), |phi| phi.value()),
                from,
            )
        };
        editor.set_incoming(new, phi.incoming().map(entry));
        editor.set_incoming(phi, []);
        editor.take_name(new, phi);
    }
    for &phi in phis {
        if phi.value().is_used() {
            editor.replace_uses(
                phi,
                editor.before(in_place_of(editor, phi)).resize(wide[&phi.value()].value(), phi.ty(), false),
            );
        }
        editor.remove(phi);
    }
}
