//! `gpu-resolve-resources`: traces each image and sampler operand to its source, and uses that directly.
//!
//! ```text
//! ./gpu-opt -passes='print<gpu-resources>' -disable-output examples/blur.ll
//! ```

mod replace;

use crate::analysis::resources::{Options, TracedOperands};
use crate::ir::{Namer, Remark, Result, Session};

pub fn run(session: &Session, options: &Options) -> Result {
    let mut traced = TracedOperands::new(session, options);
    let namer = Namer::for_diagnostics(session.module());
    if options.strict {
        traced.refuse_unresolved(&namer)?;
    }
    let replacements = replace::plan(session, &mut traced);
    for (index, verdict) in traced.verdicts.iter().enumerate() {
        let (kind, name) =
            if verdict.is_resolved { (Remark::Passed, "Resolved") } else { (Remark::Missed, "Unresolved") };
        session.remark(kind, name, traced.operands[index].user, || traced.describe(index, &namer));
    }
    log::debug!("{} operands, of which {} are replaced", traced.operands.len(), replacements.len());
    let needs_second_round = !replacements.is_empty() && traced.tracker.has_seen_mutual_recursion();
    drop(traced);
    replace::apply(session, &replacements);
    // Functions that call each other blur their values. An operand that has now become its function's
    // argument is clear of that, and may be traced further, to a constant.
    if needs_second_round {
        let replacements = replace::plan(session, &mut TracedOperands::new(session, options));
        replace::apply(session, &replacements);
    }
    Ok(())
}
