//! Rewrites each access of a function, on each object that it may reach.

use std::cell::RefCell;

use super::carried::Carried;
use super::location::{Location, Root};
use super::request::Request;
use crate::analysis::memory::accesses::{Access, Accesses, Operation};
use crate::analysis::memory::addresses::{Address, Base, Object};
use crate::analysis::memory::linear::Linear;
use crate::analysis::memory::type_facts::TypeFacts;
use crate::ir::{Builder, Editor, Inst, Module, Type, Value};
use crate::utils::tidy::tidy;
use crate::utils::{bits, control_flow};

/// Given the scalar or vector that an access has arrived at, says where that has moved to, if anywhere.
pub type Relocate<'a> = &'a dyn Fn(Builder, &Location) -> Option<Moved>;

pub type Moved = Result<Location, Unplaced>;

/// Why a scalar or a vector has no one place to move to.
pub enum Unplaced {
    /// Each lane has its own.
    ByLane,
    /// The member only filled a gap.
    Dropped,
}

pub(super) struct Emitter<'a> {
    pub editor: &'a Editor<'a>,
    pub module: Module,
    pub accesses: &'a Accesses,
    carried: Carried<'a>,
    pub relocate: Relocate<'a>,
    pub facts: RefCell<TypeFacts>,
}

pub fn rewrite(editor: &Editor, accesses: &Accesses, relocate: Relocate) {
    let carried = Carried::build(editor, accesses);
    let emitter =
        Emitter { editor, module: editor.module(), accesses, carried, relocate, facts: RefCell::default() };
    // From the last to the first: an index may be the result of an earlier load, which must still be
    // there, and a block that is split then has only a short tail to move.
    for access in accesses.untyped.iter().rev() {
        let result = emitter.emit(access);
        if let Some(new) = result.and_then(Value::as_inst) {
            editor.take_name(new, access.inst);
        }
        editor.replace_or_remove(access.inst, result);
    }
    tidy(editor);
}

impl Emitter<'_> {
    fn emit(&self, access: &Access) -> Option<Value> {
        let Access { inst, ref address, ref operation } = *access;
        let single = |request: Request| {
            self.each_object(inst, address, request.result(), &|at, to| self.access(at, &to, request))
        };
        match operation {
            Operation::Load => single(Request::Load(inst.ty(), inst)),
            Operation::Store => single(Request::Store(inst.operand(0), inst)),
            Operation::Atomic(operand) => single(Request::Atomic(inst, *operand)),
            Operation::Fill { length } => self.each_object(inst, address, None, &|at, to| {
                let byte = inst.argument(1).unwrap_or_else(|| self.module.int_type(8).zero());
                self.fill(at, inst, to, byte, length);
                None
            }),
            Operation::Copy { source, length, may_overlap } => {
                self.each_object(inst, address, None, &|at, to| {
                    self.each_object(at, source, None, &|at, from| {
                        self.copy(at, inst, [to.clone(), from], length, *may_overlap);
                        None
                    })
                })
            }
            Operation::Compare(other) => Some(self.compare(inst, [address, other])),
            Operation::Hint => None,
        }
    }

    /// Runs `body` on the object that the address is in, behind a switch if there are several.
    fn each_object(
        &self,
        at: Inst,
        address: &Address,
        result: Option<Type>,
        body: &dyn Fn(Inst, Location) -> Option<Value>,
    ) -> Option<Value> {
        let choice = match address.base {
            Base::Object(object) => return body(at, self.locate(object, address.offset.clone())),
            Base::Choice(choice) => choice,
            Base::Undefined | Base::Unknown(_) => return result.map(Type::undef),
        };
        let alternatives = &self.accesses.choices.of[&choice].alternatives;
        let case = |at: Inst, index: usize| {
            let build = self.editor.before(at);
            let alternative = &alternatives[index];
            let offset = self.carried.offset(build, choice, alternative).plus(&address.offset);
            body(at, self.carried.locate(build, choice, alternative, offset))
        };
        match alternatives.len() {
            0 => result.map(Type::undef),
            1 => case(at, 0),
            _ => {
                let labels: Vec<u64> =
                    alternatives.iter().map(|alternative| alternative.object as u64).collect();
                control_flow::switch(self.editor, at, self.carried.selector(choice), &labels, case)
            }
        }
    }

    fn locate(&self, object: Object, offset: Linear) -> Location {
        match object {
            Object::Variable(variable, ty) => Location::in_variable(self.module, variable, ty, offset),
            Object::Resource(call, contents) => {
                let getter = call.callee().expect("it calls getpointer");
                let root = Root::Resource { getter, handle: call.operand(0), original: Some(call) };
                let language = self.accesses.language;
                Location::in_resource(self.module, language, root, contents, call.operand(1), offset)
            }
        }
    }

    /// Both pointers are into one variable, so their offsets compare as they do.
    fn compare(&self, inst: Inst, addresses: [&Address; 2]) -> Value {
        let build = self.editor.before(inst);
        let [left, right] = addresses.map(|address| self.carried.bytes(build, address));
        // An offset just before the start is negative.
        let predicate = bits::signed(inst.predicate().expect("it is an icmp"));
        build.compare(predicate, left, right, c"")
    }
}
