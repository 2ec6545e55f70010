#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod input;
mod output;
mod source;
mod writer;

use std::panic::{AssertUnwindSafe, catch_unwind};

use gpu_structurize::graph::NaturalLoops;
use gpu_structurize::values::Values;
use gpu_structurize::{Function, Structure};

pub use input::*;
pub use output::*;
use source::Source;
use writer::{Failure, Owner, Writer};

/// Structurizes a function. `options` may be null, for the defaults.
///
/// The result is never null: its `status` says whether it has blocks or an error. It holds no pointer into the input,
/// and belongs to the caller, who passes it to `gpu_structurize_free`. Any number of threads may call this at once.
///
/// # Safety
/// Each pointer that is not null, here and in the function, points to as many items as its count says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpu_structurize(
    function: *const GsFunction,
    options: *const GsOptions,
) -> *mut GsResult {
    let work = || {
        // SAFETY: the caller promises that each is null or valid.
        let (function, options) = unsafe { (function.as_ref(), options.as_ref()) };
        let function = function.ok_or_else(|| Failure::malformed("the function is null"))?;
        // SAFETY: the caller promises the same of the function's lists.
        let source = unsafe { Source::read(function) }?;
        structurize(&source, options.unwrap_or(&GsOptions::default()))
    };
    let fault = |_| {
        Err(Failure::new(GsStatus::InternalError, "the structurizer has a fault; please report this input"))
    };
    let outcome = catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(fault);
    Box::into_raw(Box::new(Owner::new(outcome))).cast()
}

/// Frees a result, and all that it points to. It does nothing for null.
///
/// # Safety
/// `result` is null, or came from `gpu_structurize` and has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpu_structurize_free(result: *mut GsResult) {
    if !result.is_null() {
        // SAFETY: it is the first field of an `Owner` that `gpu_structurize` has boxed.
        drop(unsafe { Box::from_raw(result.cast::<Owner>()) });
    }
}

fn structurize(source: &Source, options: &GsOptions) -> Result<Writer, Failure> {
    let Source { graph, infos, token_uses, .. } = source;
    let dominators = graph.dominators();
    let loops = NaturalLoops::find(graph, &dominators);
    let function = Function { graph, dominators: &dominators, loops: &loops, blocks: infos, token_uses };
    let structure = Structure::new(function, options.read()?)?;
    let values = Values::plan(&structure, source)?;
    let mut writer = Writer::new(graph);
    structure.emit(source, &values, &mut writer)?;
    Ok(writer)
}
