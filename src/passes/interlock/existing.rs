//! Whether the markers that the input already has can stay.

use rustc_hash::FxHashSet;

use crate::analysis::paths;
use crate::dialects::ordered;
use crate::ir::{Cfg, Inst};

/// Whether every returning path runs one begin and one end, and all `accesses` between them.
pub fn encloses(cfg: &Cfg, markers: &[Inst], accesses: &[Inst]) -> bool {
    let is_unique =
        |is_begin| markers.iter().filter(|&&call| ordered::marker(call) == Some(is_begin)).count() <= 1;
    let accesses: FxHashSet<Inst> = accesses.iter().copied().collect();
    // The state is the count of markers passed: 0 at the begin, 1 at each access and at the end, and 2 at a return.
    let step = |passed: u8, inst: Inst, _: &paths::Known| {
        let (expected, after) = match ordered::marker(inst) {
            Some(true) => (0, 1),
            Some(false) => (1, 2),
            None if accesses.contains(&inst) => (1, 1),
            None => (2, 2),
        };
        if passed == expected { Ok(after) } else { Err("out of order") }
    };
    let is_event = |inst: Inst| ordered::marker(inst).is_some() || accesses.contains(&inst);
    !markers.is_empty() && is_unique(true) && is_unique(false) && paths::check(cfg, is_event, step).is_ok()
}
