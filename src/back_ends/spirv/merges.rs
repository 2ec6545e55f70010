//! The merge intrinsics of `form=spv`.

use crate::dialects::structure::{LOOP_INTRINSIC, SELECTION_INTRINSIC};
use crate::ir::Session;

/// Other answers have put instructions between these calls and their terminators.
pub fn move_to_terminators(session: &Session) {
    for call in [SELECTION_INTRINSIC, LOOP_INTRINSIC].into_iter().flat_map(|it| session.module().calls_of(it))
    {
        let terminator = call.block().terminator();
        if call.next() != Some(terminator) {
            let editor = session.edit_at(call);
            editor.before(terminator).copy(call);
            editor.remove(call);
        }
    }
}
