//! Splits phis and selects into one for each part of their values.

use std::ffi::CStr;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::ir::{Block, Builder, Editor, Inst, Type, Use, Value};

pub type Parts = SmallVec<[Value; 4]>;

/// The parts of each phi and select that has been split.
pub type Split = FxHashMap<Value, Parts>;

/// Each select must come after the `merges` that it uses, as in reverse postorder. The old instructions stay.
///
/// `layout` gives the type and the name of each part of a merge. `parts_of` builds the parts of one of its operands,
/// and may look up those of the other merges.
pub fn split<Layout: IntoIterator<Item = (Type, &'static CStr)>>(
    editor: &Editor,
    merges: &[Inst],
    layout: impl Fn(Inst) -> Layout,
    mut parts_of: impl FnMut(&Split, Builder, Use) -> Parts,
) -> Split {
    let mut split = Split::default();
    for &merge in merges {
        let parts = if merge.is_phi() {
            add_phis(editor, merge, layout(merge))
        } else {
            let build = editor.before(merge);
            let [yes, no] = [1, 2].map(|operand| parts_of(&split, build, Use { user: merge, operand }));
            let parts = layout(merge).into_iter().enumerate();
            parts.map(|(part, (_, name))| build.select(merge.operand(0), yes[part], no[part], name)).collect()
        };
        split.insert(merge.value(), parts);
    }
    for &phi in merges.iter().filter(|merge| merge.is_phi()) {
        let sources = phi.incoming().map(|(_, from)| from);
        fill(editor, &split[&phi.value()], sources, |build, operand| {
            parts_of(&split, build, Use { user: phi, operand })
        });
    }
    split
}

/// Adds empty phis beside `phi`, for [`fill`].
pub fn add_phis(
    editor: &Editor,
    phi: Inst,
    layout: impl IntoIterator<Item = (Type, &'static CStr)>,
) -> Parts {
    layout
        .into_iter()
        .map(|(ty, name)| editor.add_phi(phi.block(), ty, phi.operand_count(), name).value())
        .collect()
}

/// Gives the phis of one block an entry for each edge from `sources`. `parts_of` builds the values for an edge, by its
/// number, at the end of its source.
pub fn fill(
    editor: &Editor,
    phis: &[Value],
    sources: impl Iterator<Item = Block>,
    mut parts_of: impl FnMut(Builder, usize) -> Parts,
) {
    let sources: SmallVec<[Block; 4]> = sources.collect();
    // All edges from one block must bring the same values.
    let mut brought: FxHashMap<Block, Parts> = FxHashMap::default();
    for (edge, &from) in sources.iter().enumerate() {
        brought.entry(from).or_insert_with(|| parts_of(editor.before(from.terminator()), edge));
    }
    for (part, phi) in phis.iter().enumerate() {
        let entries = sources.iter().map(|from| (brought[from][part], *from));
        editor.set_incoming(phi.as_inst().expect("it is a phi"), entries);
    }
}
