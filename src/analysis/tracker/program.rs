//! What all traces of one module share: the queries, the decoded functions, the interned facts and the budget.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::answer::Query;
use super::body::Body;
use super::bytes::Bytes;
use super::facts::Facts;
use super::memory::MAX_SIZE;
use crate::dialects::igc::{self, FunctionInfo};
use crate::ir::{Function, Inst, Session, Type, Value};

/// Steps that all traces share, beyond those that each instruction brings.
const SHARED_STEPS: usize = 20_000_000;
pub const STEPS_FOR_EACH: usize = 200;

/// Old LLVMs give some target types no size, yet pass them around.
const SIZE_OF_UNSIZED: u32 = 8;

pub struct Program<'s> {
    pub session: &'s Session,
    pub queries: Vec<Query>,
    /// The numbers of each instruction's queries.
    pub queries_at: FxHashMap<Inst, SmallVec<[usize; 2]>>,
    /// Read on demand: passes on functions make a tracker for each, and few of those need it.
    igc: OnceCell<FxHashMap<Function, FunctionInfo>>,
    pub facts: Facts,
    /// The functions and constants that have been decoded so far.
    pub bodies: FxHashMap<Function, Rc<Body>>,
    pub constants: FxHashMap<Value, Bytes>,
    sizes: RefCell<FxHashMap<Type, u32>>,
    pub steps_left: usize,
    pub has_mutual_recursion: bool,
}

impl<'s> Program<'s> {
    pub fn new(session: &'s Session, queries: Vec<Query>) -> Self {
        let mut queries_at: FxHashMap<Inst, SmallVec<[usize; 2]>> = FxHashMap::default();
        for (index, query) in queries.iter().enumerate() {
            queries_at.entry(query.operand.user).or_default().push(index);
        }
        Self {
            session,
            queries,
            queries_at,
            igc: OnceCell::new(),
            facts: Facts::new(),
            bodies: FxHashMap::default(),
            constants: FxHashMap::default(),
            sizes: RefCell::default(),
            steps_left: SHARED_STEPS,
            has_mutual_recursion: false,
        }
    }

    pub fn igc_info(&self, function: Function) -> Option<FunctionInfo> {
        self.igc
            .get_or_init(|| igc::function_infos(self.session.module(), |_| true).collect())
            .get(&function)
            .copied()
    }

    /// [`MAX_SIZE`] also stands for any larger or scalable size.
    pub fn size(&self, ty: Type) -> u32 {
        *self.sizes.borrow_mut().entry(ty).or_insert_with(|| match self.session.module().size_of(ty) {
            Some(size) => size.stored.min(MAX_SIZE.into()) as u32,
            None if ty.is_void() => 0,
            None if ty.name().is_empty() || ty.is_struct() => MAX_SIZE,
            None => SIZE_OF_UNSIZED,
        })
    }
}
