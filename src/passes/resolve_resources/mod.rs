//! `gpu-resolve-resources`: traces each image and sampler operand to its source, and uses that directly.
//!
//! ```text
//! ./gpu-opt -passes='print<gpu-resources>' -disable-output examples/blur.ll
//! ```

mod replace;
mod survey;
mod verify;

pub use verify::verify;

use crate::ir::{Error, Remark, Result, Session};
use survey::Survey;

pub struct Options<'a> {
    /// Functions of the user's, whose every operand is traced too.
    pub callees: Vec<&'a str>,
    /// Whether an operand without a single source is an error.
    pub strict: bool,
}

pub fn run(session: &Session, options: &Options) -> Result {
    let mut survey = Survey::new(session, options);
    if options.strict {
        refuse_unresolved(&survey)?;
    }
    let replacements = replace::plan(session, &mut survey);
    for (index, verdict) in survey.verdicts.iter().enumerate() {
        let (kind, name) =
            if verdict.is_resolved { (Remark::Passed, "Resolved") } else { (Remark::Missed, "Unresolved") };
        session.remark(kind, name, survey.operands[index].user, || survey.describe(index));
    }
    log::debug!("{} operands, of which {} are replaced", survey.operands.len(), replacements.len());
    let goes_on = !replacements.is_empty() && !survey.tracker.mutually_recursive.is_empty();
    drop(survey);
    replace::apply(session, &replacements);
    // An operand that has become its function's argument may now be traced further, to a constant.
    if goes_on {
        let replacements = replace::plan(session, &mut Survey::new(session, options));
        replace::apply(session, &replacements);
    }
    Ok(())
}

/// `print<gpu-resources>`
pub fn print(session: &Session, options: &Options) -> Result {
    let survey = Survey::new(session, options).with_ir_names(session.module());
    let line = |index: usize| {
        format!("{}: {}\n", survey.name(survey.function(index).value()), survey.describe(index))
    };
    eprint!("{}", (0..survey.operands.len()).map(line).collect::<String>());
    if options.strict { refuse_unresolved(&survey) } else { Ok(()) }
}

fn refuse_unresolved(survey: &Survey) -> Result {
    match survey.verdicts.iter().position(|verdict| !verdict.is_resolved) {
        Some(index) => Err(Error::at(
            survey.operands[index].user,
            format!("no single source: {}", survey.describe(index)),
        )),
        None => Ok(()),
    }
}
