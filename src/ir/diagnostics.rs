//! Errors, warnings and remarks.

use std::ffi::CStr;

use either::Either;

use super::bridge::{self, Text};
use super::{Function, Inst, Namer, Remark, Session, Value};

/// Why a pass cannot do its job. It becomes an LLVM error diagnostic.
pub struct Error {
    place: Option<Site>,
    /// `file:line:column`, for what has no instruction.
    position: Option<String>,
    message: String,
    /// The pass that it names, if that is not the running one.
    pass: Option<&'static CStr>,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

/// Returns an [`Error`] at an instruction or a function, or with only a message a general one. It formats as `format!` does.
macro_rules! bail {
    ($text:literal $($rest:tt)*) => { return Err($crate::ir::Error::general(format!($text $($rest)*))) };
    ($place:expr, $($message:tt)+) => { return Err($crate::ir::Error::at($place, format!($($message)+))) };
}
pub(crate) use bail;

/// What a job returns: a [`Result`], or nothing if it cannot fail.
pub trait Outcome {
    fn into_result(self) -> Result;
}

impl Outcome for () {
    fn into_result(self) -> Result {
        Ok(())
    }
}

impl Outcome for Result {
    fn into_result(self) -> Result {
        self
    }
}

/// What a diagnostic points at: it names the function, and the source line if there is one.
#[derive(Clone, Copy)]
pub struct Site(Either<Inst, Function>);

/// A module has this note if clang was given its source preprocessed. clang then cannot point into the user's files, so
/// each message spells its line out.
pub const PREPROCESSED: &CStr = c"gpu.preprocessed";

impl From<Inst> for Site {
    fn from(inst: Inst) -> Self {
        Self(Either::Left(inst))
    }
}

impl From<Function> for Site {
    fn from(function: Function) -> Self {
        Self(Either::Right(function))
    }
}

impl Site {
    fn value(self) -> Value {
        self.0.either_into()
    }
}

impl Error {
    pub fn at(place: impl Into<Site>, message: impl Into<String>) -> Self {
        Self { place: Some(place.into()), position: None, message: message.into(), pass: None }
    }

    /// An error that belongs to no function.
    pub fn general(message: impl Into<String>) -> Self {
        Self { place: None, position: None, message: message.into(), pass: None }
    }

    /// An error about a declaration, whose position is `file:line:column`.
    pub fn in_source(position: &str, message: impl Into<String>) -> Self {
        Self { place: None, position: Some(position.to_owned()), message: message.into(), pass: None }
    }

    /// Names `pass` in place of the running one, which has called it.
    #[cfg(with_vulkan)]
    pub fn of_pass(self, pass: &'static CStr) -> Self {
        Self { pass: Some(pass), ..self }
    }

    pub fn message(&self) -> &str {
        &self.message
    }
}

impl Session {
    /// Names one value for a diagnostic. For many, keep a [`Namer`].
    pub fn name_of(&self, value: impl Into<Value>) -> String {
        Namer::for_diagnostics(self.module()).of(value)
    }

    pub fn remarks_enabled(&self) -> bool {
        // SAFETY: the module is live, and the name is a C string.
        unsafe { bridge::gpuRemarksEnabled(self.module().0, self.pass.as_ptr()) }
    }

    pub fn remark(&self, kind: Remark, name: &str, place: impl Into<Site>, message: impl FnOnce() -> String) {
        if matches!(kind, Remark::Missed) {
            self.note_incomplete();
        }
        if self.remarks_enabled() {
            let at = place.into().value();
            let message = message();
            // SAFETY: the place is live; LLVM keeps the pass's name, which is static.
            unsafe { bridge::gpuRemark(kind, self.pass.as_ptr(), Text::new(name), at.0, Text::new(&message)) }
        }
    }

    pub fn warn(&self, place: impl Into<Site>, message: &str) {
        self.report(&Error::at(place, message), false);
    }

    /// Raises the error. `opt` ends there; other hosts may go on.
    pub fn raise(&self, error: &Error) {
        self.report(error, true);
    }

    pub fn report(&self, problem: &Error, is_error: bool) {
        self.note_incomplete();
        let spelled = || {
            let inst = problem.place?.0.left()?.located();
            let line = inst.source_line()?;
            let (file, column) = inst.source_file();
            self.module().note(PREPROCESSED).map(|_| format!("{file}:{line}:{column}"))
        };
        let position = problem.position.clone().or_else(spelled);
        let prefix = position.as_ref().map(|position| format!("{position}: ")).unwrap_or_default();
        let message =
            format!("{prefix}{}: {}", problem.pass.unwrap_or(self.pass).to_string_lossy(), problem.message);
        // SAFETY: the module and the place are live.
        unsafe {
            match problem.place.filter(|_| position.is_none()) {
                Some(place) => bridge::gpuDiagnose(place.value().0, Text::new(&message), is_error),
                None if is_error => bridge::gpuModuleError(self.module().0, Text::new(&message)),
                None => bridge::gpuModuleWarning(self.module().0, Text::new(&message)),
            }
        }
    }
}
