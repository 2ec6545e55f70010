//! Every change to a function goes through its editor.

use std::cell::RefCell;
use std::ffi::{CStr, CString};

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use rustc_hash::FxHashMap;

use super::bridge::{self, List, Text, Values};
use super::{
    Block, Builder, Function, Inst, Memory, Metadata, MetadataKind, Module, Opcode, Session, Type, Value,
};

/// Dropping it invalidates the function's analyses.
pub struct Editor<'s> {
    session: &'s Session,
    function: Function,
    pub(super) builder: LLVMBuilderRef,
    last_phis: RefCell<FxHashMap<Block, Inst>>,
}

impl Session {
    /// Starts to edit a function. Ask for an editor only when there is something to change.
    pub fn edit(&self, function: Function) -> Editor<'_> {
        self.changed.set(true);
        // SAFETY: the context is live.
        let builder = unsafe { LLVMCreateBuilderInContext(self.module().context()) };
        Editor { session: self, function, builder, last_phis: RefCell::default() }
    }

    /// Starts to edit the function that holds `inst`.
    pub fn edit_at(&self, inst: Inst) -> Editor<'_> {
        self.edit(inst.function())
    }

    pub fn remove(&self, inst: Inst) {
        self.edit_at(inst).remove(inst);
    }

    /// Replaces an instruction by the value that `build` makes in front of it.
    pub fn replace(&self, old: Inst, build: impl FnOnce(Builder) -> Value) {
        let editor = self.edit_at(old);
        editor.replace(old, build(editor.before(old)));
    }
}

impl Editor<'_> {
    /// In [checked runs](Session::check), panics unless the types of an instruction's operands fit.
    #[track_caller]
    pub(super) fn check_types(&self, fit: impl FnOnce() -> bool) {
        assert!(!self.session.is_checked || fit(), "the operands have the wrong types");
    }

    pub fn module(&self) -> Module {
        self.session.module()
    }

    pub fn session(&self) -> &Session {
        self.session
    }

    /// Fails the compilation, from where an edit can no longer be given up.
    pub fn refuse(&self, at: Inst, message: &str) {
        self.session.report(&super::Error::at(at, message), true);
    }

    pub fn function(&self) -> Function {
        self.function
    }

    pub fn append_block(&self, name: &str) -> Block {
        let function = self.function.0;
        Block(function.get_type().get_context().append_basic_block(function, &name.replace('\0', "")))
    }

    pub fn move_block_after(&self, block: Block, previous: Block) {
        block.0.move_after(previous.0).expect("both blocks are in the function");
    }

    /// Moves `first` and all that follows it into a new block, which the old one branches to.
    pub fn split_block(&self, first: Inst, name: &str) -> Block {
        assert!(!first.is_phi() && first.block().0.get_terminator().is_some());
        // SAFETY: the instruction is live, no phi, and in a complete block.
        Block::new(unsafe { bridge::gpuSplitBlock(first.raw(), Text::new(name)) }).expect("LLVM made a block")
    }

    /// Undoes the [`Self::split_block`] that made `block`.
    pub fn rejoin_block(&self, block: Block) {
        let [branch] = Value::from(block).uses()[..] else { panic!("the block has one predecessor") };
        // SAFETY: the block is live and has one predecessor.
        unsafe { bridge::gpuMoveIntoPredecessor(block.raw()) };
        self.remove(branch.user);
        self.remove_blocks(&[block]);
    }

    /// Removes blocks that no other block branches to. Phis must have forgotten them first.
    pub fn remove_blocks(&self, blocks: &[Block]) {
        for &block in blocks {
            assert!(block.0.get_parent().is_some());
            // SAFETY: the block is live and in a function.
            unsafe { bridge::gpuRetireBlock(block.raw()) };
            self.session.retired.borrow_mut().push(block.into());
        }
    }

    /// Removes an instruction. Any use that is left becomes `undef`.
    pub fn remove(&self, inst: Inst) {
        assert!(inst.0.get_parent().is_some());
        // SAFETY: the instruction is live and in a block.
        unsafe { bridge::gpuRetire(inst.raw()) };
        self.session.retired.borrow_mut().push(inst.into());
    }

    /// Gives all uses of `old`, debug records among them, to `new`, and removes `old`.
    pub fn replace(&self, old: Inst, new: Value) {
        self.replace_uses(old, new);
        self.remove(old);
    }

    pub fn replace_uses(&self, old: Inst, new: Value) {
        assert!(old.ty() == new.ty() && old.value() != new);
        // SAFETY: both are live, distinct and of one type.
        unsafe { LLVMReplaceAllUsesWith(old.raw(), new.0) }
    }

    /// Like [`Self::replace`], where `old` or what was built for it may have no result.
    pub fn replace_or_remove(&self, old: Inst, new: Option<Value>) {
        match new.filter(|new| !new.ty().is_void() && !old.ty().is_void()) {
            Some(new) => self.replace(old, new),
            None => self.remove(old),
        }
    }

    pub fn set_operand(&self, user: Inst, index: usize, value: Value) {
        assert!(user.operand(index).ty() == value.ty());
        // SAFETY: both are live, and the operand exists and keeps its type.
        unsafe { LLVMSetOperand(user.raw(), index as u32, value.0) }
    }

    /// Redirects one edge, and leaves phis to the caller.
    pub fn set_successor(&self, terminator: Inst, index: usize, target: Block) {
        assert!(index < terminator.successors().len());
        // SAFETY: it is a live terminator with that edge.
        unsafe { LLVMSetSuccessor(terminator.raw(), index as u32, target.raw()) }
    }

    /// Case `i` becomes what case `order[i]` was.
    pub fn permute_cases(&self, switch: Inst, order: &[u32]) {
        assert!(switch.opcode() == Opcode::Switch && order.len() + 1 == switch.successors().len());
        assert!(order.iter().all(|&case| (case as usize) < order.len()));
        // SAFETY: it is a live switch, and `order` has an index in range for each case.
        unsafe { bridge::gpuPermuteCases(switch.raw(), order.as_ptr()) }
    }

    /// Adds a phi without entries at the start of a block.
    pub fn add_phi(&self, block: Block, ty: Type, edges: usize, name: &CStr) -> Inst {
        // SAFETY: the block and the type are live.
        unsafe { bridge::gpuInsertPhi(block, ty, edges as u32, name.as_ptr()) }
    }

    /// The first instruction after the phis of this one's block. Asking for each of many phis does not walk them all
    /// each time.
    pub fn after_phis(&self, phi: Inst) -> Inst {
        let mut last_phis = self.last_phis.borrow_mut();
        let last = last_phis.entry(phi.block()).or_insert(phi);
        if last.0.get_parent() != phi.0.get_parent() {
            *last = phi;
        }
        loop {
            match last.next().expect("the block has a terminator") {
                next if next.is_phi() => *last = next,
                next => return next,
            }
        }
    }

    /// Replaces all entries of a phi.
    pub fn set_incoming(&self, phi: Inst, entries: impl IntoIterator<Item = (Value, Block)>) {
        type Column<T> = smallvec::SmallVec<[T; 8]>;
        assert!(phi.is_phi());
        let (values, blocks): (Column<Value>, Column<Block>) = entries.into_iter().unzip();
        self.check_types(|| values.iter().all(|value| value.ty() == phi.ty()));
        // SAFETY: it is a live phi, and the lists have one length.
        unsafe { bridge::gpuSetIncoming(phi, List::new(&values), List::new(&blocks)) }
    }

    /// Leaves the entry's value alone, which may not have the phi's type yet.
    pub fn set_incoming_block(&self, phi: Inst, index: usize, from: Block) {
        assert!(phi.is_phi() && index < phi.operand_count());
        // SAFETY: it is a live phi that has this entry.
        unsafe { bridge::gpuSetIncomingBlock(phi, index as u32, from) }
    }

    pub fn set_metadata(&self, inst: Inst, kind: MetadataKind, node: Option<Metadata>) {
        // SAFETY: the instruction and the node are live; null removes the attachment.
        unsafe {
            bridge::gpuSetMetadata(inst.raw(), kind.0, node.map_or(std::ptr::null_mut(), |node| node.0))
        }
    }

    /// Puts the property `name` in the `!llvm.loop` of a back edge, in place of all that start with `replaced`.
    pub fn set_loop_property(&self, terminator: Inst, replaced: &str, name: &str) {
        bridge::gpuSetLoopProperty(terminator, Text::new(replaced), Text::new(name))
    }

    /// Copies the source location, and all other metadata but branch weights.
    pub fn copy_metadata(&self, to: Inst, from: Inst) {
        bridge::gpuCopyMetadata(to, from)
    }

    pub fn take_name(&self, to: impl Into<Value>, from: impl Into<Value>) {
        bridge::gpuTakeName(to.into(), from.into())
    }

    pub fn block_address(&self, block: Block) -> Value {
        // SAFETY: the block is live and in this function.
        Value(unsafe { LLVMBlockAddress(self.function.raw(), block.raw()) })
    }

    /// Declares an intrinsic that this LLVM knows, for the given overloaded types.
    pub fn intrinsic(&self, name: &str, overloads: &[Type]) -> Function {
        assert!(self.module().knows_intrinsic(name));
        let raw = overloads.as_ptr().cast_mut().cast();
        // SAFETY: the id exists, and `Type` is transparent over live pointers that LLVM only reads.
        Function::new(unsafe {
            let id = LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len());
            LLVMGetIntrinsicDeclaration(self.module().0, id, raw, overloads.len())
        })
        .expect("LLVM declared it")
    }

    /// Leads the edges from `predecessors` through one new block, whose name ends in `suffix`.
    pub fn split_predecessors(&self, block: Block, predecessors: &[Block], suffix: &CStr) -> Block {
        // SAFETY: all blocks are live, and the suffix is a C string.
        unsafe { bridge::gpuSplitPredecessors(block, List::new(predecessors), suffix.as_ptr()) }
            .expect("the block is no exception handler")
    }

    /// Lets debuggers find the variable of a slot that is about to go in the values of these stores.
    pub fn describe_stores(&self, slot: Inst, stores: &[Inst]) {
        assert!(stores.iter().all(|store| store.opcode() == Opcode::Store));

        let mut obsolete = Vec::new();
        // SAFETY: all are live.
        unsafe { bridge::gpuDescribeStores(slot, List::new(stores), Values::new(&mut obsolete)) };
        for declaration in obsolete {
            self.remove(Inst::from_value(declaration));
        }
    }

    pub fn set_alignment(&self, access: Inst, alignment: u64) {
        access.0.set_alignment(alignment as u32).expect("it is an access, and that a power of two");
    }

    /// Adds an attribute such as `nounwind` to a function or a call.
    pub fn add_attribute(&self, to: impl Into<Value>, name: &str) {
        let to: Value = to.into();
        assert!(to.as_function().is_some() || to.as_inst().is_some_and(Inst::is_call));
        // SAFETY: it is a live function or call.
        unsafe { bridge::gpuAddAttribute(to.0, Text::new(name)) }
    }

    /// The function of this name, declared with these attributes if it is new. See [`Module::can_declare`].
    pub fn declare(&self, name: &str, signature: Type, attributes: &[&str]) -> Function {
        self.module().function(name).unwrap_or_else(|| {
            assert!(signature.is_function());
            let name = CString::new(name).expect("our names hold no NUL");
            // SAFETY: the module and the function type are live.
            let function =
                Function::new(unsafe { LLVMAddFunction(self.module().0, name.as_ptr(), signature.0) });
            let function = function.expect("LLVM declared it");
            attributes.iter().for_each(|attribute| self.add_attribute(function, attribute));
            function
        })
    }

    /// Moves an instruction to the first place after its block's phis.
    pub fn move_to_start(&self, inst: Inst) {
        assert!(!inst.is_phi() && !inst.is_terminator());
        // SAFETY: the instruction is live and in a block.
        unsafe { bridge::gpuMoveToStart(inst.raw()) }
    }

    /// Points a call of an intrinsic at the overload for the types that it and its arguments have now.
    pub fn redeclare_callee(&self, call: Inst) {
        let intrinsic = call.callee().expect("it calls an intrinsic");
        let signature = call.ty().function_taking(&Vec::from_iter(call.arguments()));
        assert!(intrinsic.has_overload(signature));
        // SAFETY: all are live, and the intrinsic has that overload.
        unsafe { bridge::gpuSetCallee(call.raw(), bridge::gpuDeclareOverload(intrinsic.raw(), signature.0)) }
    }

    /// Says what a declared function does to memory. An unused call of one that writes none can be removed.
    pub fn set_memory(&self, function: Function, memory: Memory) {
        bridge::gpuSetMemory(function, memory)
    }

    /// Sets a string attribute of the function, or with `None` removes it.
    pub fn set_attribute(&self, key: &str, value: Option<&str>) {
        let function = self.function.0;
        function.remove_string_attribute(AttributeLoc::Function, key);
        if let Some(value) = value {
            let attribute = function.get_type().get_context().create_string_attribute(key, value);
            function.add_attribute(AttributeLoc::Function, attribute);
        }
    }

    pub fn set_volatile(&self, access: Inst, volatile: bool) {
        access.0.set_volatile(volatile).expect("it is an access");
    }
}

impl Drop for Editor<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the builder's only owner; the manager and the function are live.
        unsafe {
            LLVMDisposeBuilder(self.builder);
            bridge::gpuInvalidate(self.session.analyses, self.function.raw());
        }
    }
}
