//! One run of one pass: its way to analyses, edits and diagnostics.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_void};

use either::Either;

use super::bridge::{self, Text};
use super::{Editor, Function, Inst, Module, Namer, Value};

/// Why a pass cannot do its job. It becomes an LLVM error diagnostic.
pub struct Error {
    place: Option<Place>,
    message: String,
}

pub type Result<T = ()> = std::result::Result<T, Error>;

/// What a diagnostic points at: it names the function, and the source line if there is one.
#[derive(Clone, Copy)]
pub struct Place(Either<Inst, Function>);

impl From<Inst> for Place {
    fn from(inst: Inst) -> Self {
        Self(Either::Left(inst))
    }
}

impl From<Function> for Place {
    fn from(function: Function) -> Self {
        Self(Either::Right(function))
    }
}

impl Place {
    fn value(self) -> Value {
        self.0.either_into()
    }
}

impl Error {
    pub fn at(place: impl Into<Place>, message: impl Into<String>) -> Self {
        Self { place: Some(place.into()), message: message.into() }
    }

    /// An error that belongs to no function.
    pub fn general(message: impl Into<String>) -> Self {
        Self { place: None, message: message.into() }
    }
}

/// Which of `-pass-remarks`, `-pass-remarks-missed` and `-pass-remarks-analysis` shows a remark.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum Remark {
    Passed,
    Missed,
    Analysis,
}

pub struct Session {
    pass: &'static CStr,
    module: Module,
    pub(super) analyses: *mut c_void,
    pub(super) changed: Cell<bool>,
    /// Constants that others have replaced, each after its parts.
    pub(super) stale_constants: RefCell<Vec<Value>>,
    /// What editors removed, freed when the run ends.
    pub(super) retired: RefCell<Vec<Value>>,
}

impl Session {
    /// # Safety
    /// `unit` is a module if `on_module`, else a function. It and the function analysis manager
    /// stay valid, and no one else touches them, until the session is dropped.
    pub unsafe fn new(
        pass: &'static CStr,
        unit: *mut c_void,
        on_module: bool,
        analyses: *mut c_void,
    ) -> (Self, Option<Function>) {
        let function = if on_module { None } else { Function::new(unit.cast()) };
        let module = function.map_or(Module(unit.cast()), Function::module);
        (
            Self {
                pass,
                module,
                analyses,
                changed: Cell::new(false),
                stale_constants: RefCell::default(),
                retired: RefCell::default(),
            },
            function,
        )
    }

    pub fn module(&self) -> Module {
        self.module
    }

    pub fn changed(&self) -> bool {
        self.changed.get()
    }

    /// Starts to edit a function. Ask for an editor only when there is something to change.
    pub fn edit(&self, function: Function) -> Editor<'_> {
        self.changed.set(true);
        Editor::new(self, function)
    }

    /// Names one value for a diagnostic. For many, keep a [`Namer`].
    pub fn name_of(&self, value: impl Into<Value>) -> String {
        Namer::for_diagnostics(self.module).of(value)
    }

    pub fn remarks_enabled(&self) -> bool {
        // SAFETY: the module is live, and the name is a C string.
        unsafe { bridge::gpuRemarksEnabled(self.module.0, self.pass.as_ptr()) }
    }

    pub fn remark(
        &self,
        kind: Remark,
        name: &str,
        place: impl Into<Place>,
        message: impl FnOnce() -> String,
    ) {
        if self.remarks_enabled() {
            let (at, message) = (place.into().value(), message());
            // SAFETY: the place is live; LLVM keeps the pass's name, which is static.
            unsafe { bridge::gpuRemark(kind, self.pass.as_ptr(), Text::new(name), at.0, Text::new(&message)) }
        }
    }

    pub fn warn(&self, place: impl Into<Place>, message: &str) {
        let message = format!("{}: {message}", self.pass.to_string_lossy());
        // SAFETY: the place is live.
        unsafe { bridge::gpuDiagnose(place.into().value().0, Text::new(&message), false) }
    }

    /// A warning that belongs to no function.
    pub fn warn_generally(&self, message: &str) {
        let message = format!("{}: {message}", self.pass.to_string_lossy());
        // SAFETY: the module is live.
        unsafe { bridge::gpuModuleWarning(self.module.0, Text::new(&message)) }
    }

    /// Raises the error. `opt` ends there; other hosts may go on.
    pub fn raise(&self, error: &Error) {
        let message = format!("{}: {}", self.pass.to_string_lossy(), error.message);
        // SAFETY: the module and the place are live.
        unsafe {
            match error.place {
                Some(place) => bridge::gpuDiagnose(place.value().0, Text::new(&message), true),
                None => bridge::gpuModuleError(self.module.0, Text::new(&message)),
            }
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        for value in self.retired.get_mut().drain(..) {
            // SAFETY: it was detached once, nothing uses it, and the run that held handles to it is over.
            unsafe { bridge::gpuFree(value.0) }
        }
        for constant in self.stale_constants.get_mut().drain(..).rev() {
            // SAFETY: each is listed once, and is destroyed only after all that use it.
            unsafe { bridge::gpuDestroyIfUnused(constant.0) }
        }
    }
}
