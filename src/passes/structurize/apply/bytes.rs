//! Widens added phis of `i1` to `i8`, so that a function that had none still has none.
//!
//! That keeps the promise of `gpu-promote-bools`, which runs first for targets other than Vulkan and DXIL.

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use crate::dialects::convergence::in_place_of;
use crate::ir::{Block, Editor, Inst, Value};
use crate::utils::merges;

/// Turns these phis of bools into phis of bytes.
pub fn widen(editor: &Editor, phis: &[Inst]) {
    let byte = editor.module().int_type(8);
    let mut extended: FxHashMap<(Value, Block), Value> = FxHashMap::default();
    let wide = merges::split(
        editor,
        phis,
        |phi| [(phi.ty().with_scalar(byte), c"")],
        |wide, build, usage| {
            let bools = usage.value();
            let extend = || build.resize(bools, bools.ty().with_scalar(byte), false);
            wide.get(&bools)
                .cloned()
                .unwrap_or_else(|| smallvec![*extended.entry((bools, usage.block())).or_insert_with(extend)])
        },
    );
    for &phi in phis {
        editor.set_incoming(phi, []);
        editor.take_name(wide[&phi.value()][0], phi);
    }
    for &phi in phis {
        if phi.value().is_used() {
            let build = editor.before(in_place_of(editor, phi));
            editor.replace_uses(phi, build.resize(wide[&phi.value()][0], phi.ty(), false));
        }
        editor.remove(phi);
    }
}
