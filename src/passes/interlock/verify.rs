//! `verify<gpu-interlock>`: every returning path runs one begin, then all ordered accesses, then one end.

use rustc_hash::{FxHashMap, FxHashSet};

use super::accesses::{self, Entry};
use super::{marker, markers_by_function};
use crate::analysis::paths;
use crate::ir::{Cfg, Error, Function, Inst, Opcode, Result, Session};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum State {
    #[default]
    Before,
    Inside,
    After,
}

pub fn verify(session: &Session) -> Result {
    let (entries, markers) = (accesses::by_root(session)?.pixel_shaders, markers_by_function(session));
    refuse_stray_markers(session, &entries, &markers)?;
    for entry in &entries {
        let own = markers.get(&entry.function).map_or(&[][..], Vec::as_slice);
        if !own.is_empty() || !entry.sites.is_empty() {
            check(&Cfg::new(entry.function), entry, own)?;
        }
    }
    Ok(())
}

pub fn refuse_stray_markers(
    session: &Session,
    entries: &[Entry],
    markers: &FxHashMap<Function, Vec<Inst>>,
) -> Result {
    let allowed: FxHashSet<_> = entries.iter().map(|entry| entry.function).collect();
    let mut others = session.module().functions().filter(|function| !allowed.contains(function));
    match others.find_map(|function| markers.get(&function)?.first()) {
        Some(&call) => {
            Err(Error::at(call, "an interlock marker is outside the entry points of pixel shaders"))
        }
        None => Ok(()),
    }
}

pub fn check(cfg: &Cfg, entry: &Entry, markers: &[Inst]) -> Result {
    for (is_begin, problem) in [(true, "there is a second begin"), (false, "there is a second end")] {
        if let Some(&second) = markers.iter().filter(|&&call| marker(call) == Some(is_begin)).nth(1) {
            return Err(Error::at(second, problem));
        }
    }
    let sites: FxHashSet<Inst> = entry.sites.iter().copied().collect();
    let has_any = !markers.is_empty();
    paths::check(
        cfg,
        |inst| sites.contains(&inst) || marker(inst).is_some(),
        |state, inst, _| match (marker(inst), state) {
            (Some(true), State::Before) => Ok(State::Inside),
            (Some(true), _) => Err("the interlock may begin twice"),
            (Some(false), State::Inside) => Ok(State::After),
            (Some(false), State::Before) => Err("the interlock may end before it begins"),
            (Some(false), State::After) => Err("the interlock may end twice"),
            (None, State::Before | State::Inside) if inst.opcode() == Opcode::Return && has_any => {
                Err("a path returns without a begin and an end")
            }
            (None, _) if inst.opcode() == Opcode::Return => Ok(state),
            (None, State::Inside) => Ok(state),
            (None, _) => Err("an ordered access may run outside the interlock"),
        },
    )
}
