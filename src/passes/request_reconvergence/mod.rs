//! `gpu-request-reconvergence`: asks for maximal reconvergence where a shader's result depends on it.
//!
//! Where the whole workgroup takes one path, Vulkan promises that a wave operation sees all its lanes.
//! Anywhere else it promises nothing without `SPV_KHR_maximal_reconvergence`. Not every device has that
//! extension, so an entry point that can do without does not ask.

use crate::analysis::calls::CallGraph;
use crate::analysis::divergence;
use crate::analysis::entry_points::marked_entry_points;
use crate::dialects::convergence::is_wave_operation;
use crate::ir::{Cfg, Function, Inst, Remark, Result, Session, bail};

pub const EXTENSION: &str = "SPV_KHR_maximal_reconvergence";
/// The back end turns this into the execution mode `MaximallyReconvergesKHR`.
const ATTRIBUTE: &str = "enable-maximal-reconvergence";

/// Without the `extension`, an entry point that needs it gets a warning instead.
pub fn run(session: &Session, extension: bool) -> Result {
    let module = session.module();
    let entries = marked_entry_points(module);
    let graph = CallGraph::new(module);
    let has_asked = |entry: &Function| entry.attribute(ATTRIBUTE).is_some_and(|value| value == "true");
    if let Some(&entry) = entries.iter().find(|entry| has_asked(entry) && !extension) {
        bail!(entry, "maximal reconvergence was asked for, but {EXTENSION} is not among the extensions");
    }

    let waves =
        graph.with_callers(module.functions().filter(|function| function.insts().any(is_wave_operation)));
    let dependent = module.functions().filter(|function| waves.contains(function)).filter_map(|function| {
        let cfg = Cfg::new(function);
        let is_divergent = divergence::find(session, &cfg).blocks;
        let is_wave = |inst: Inst| {
            is_wave_operation(inst) || inst.callee().is_some_and(|callee| waves.contains(&callee))
        };
        cfg.insts()
            .find(|&(block, inst)| is_divergent[block] && is_wave(inst))
            .map(|(_, call)| (function, call))
    });
    let dependent: Vec<(Function, Inst)> = dependent.collect();

    for entry in entries.into_iter().filter(|entry| !has_asked(entry) && !dependent.is_empty()) {
        let reached = graph.with_callees([entry]);
        let Some(&(_, call)) = dependent.iter().find(|(function, _)| reached.contains(function)) else {
            continue;
        };
        if extension {
            session.remark(Remark::Passed, "Requested", call, || {
                "this wave operation needs maximal reconvergence".to_owned()
            });
            session.edit(entry).set_attribute(ATTRIBUTE, Some("true"));
        } else {
            let message = format!(
                "which lanes run this wave operation together is up to the driver; allow {EXTENSION}, \
                 with clang's -fspv-extension= or llc's -spirv-ext=+"
            );
            session.warn(call, &message);
        }
    }
    Ok(())
}
