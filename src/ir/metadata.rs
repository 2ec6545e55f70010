//! Reading and making metadata. Readers return `None` on any shape, so that broken input is no fault.

use std::ffi::CStr;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;

use super::{Inst, Metadata, Module, Session, Value, bridge};

/// The name under which metadata is attached, such as `llvm.loop`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct MetadataKind(pub(super) u32);

impl Metadata {
    pub(super) fn new(raw: LLVMMetadataRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    /// A node's count of operands; 0 for strings and values.
    pub fn size(self) -> usize {
        bridge::gpuMetadataSize(self) as usize
    }

    pub fn get(self, index: usize) -> Option<Self> {
        let index = Some(index).filter(|&index| index < self.size())?;
        // SAFETY: it is a live node with that operand.
        Self::new(unsafe { bridge::gpuMetadataOperand(self.0, index as u32) })
    }

    /// The operands that are not null.
    pub fn operands(self) -> impl Iterator<Item = Self> {
        (0..self.size()).filter_map(move |index| self.get(index))
    }

    /// A string's text; empty for all else.
    pub fn text(self) -> &'static [u8] {
        bridge::gpuMetadataText(self).bytes()
    }

    pub fn is_text(self, text: &str) -> bool {
        self.text() == text.as_bytes()
    }

    pub fn as_value(self) -> Option<Value> {
        Value::new(bridge::gpuMetadataValue(self))
    }

    pub fn as_integer(self) -> Option<u64> {
        self.as_value()?.as_integer()
    }
}

impl Module {
    pub fn metadata_kind(self, name: &str) -> MetadataKind {
        // SAFETY: the context is live; the pointer and length span `name`.
        MetadataKind(unsafe {
            LLVMGetMDKindIDInContext(self.context(), name.as_ptr().cast(), name.len() as u32)
        })
    }

    pub fn metadata_node(self, operands: &[Metadata]) -> Metadata {
        let raw = operands.as_ptr().cast_mut().cast();
        // SAFETY: `Metadata` is transparent over live pointers, which LLVM only reads.
        Metadata(unsafe { LLVMMDNodeInContext2(self.context(), raw, operands.len()) })
    }

    pub fn metadata_text(self, text: &str) -> Metadata {
        // SAFETY: the context is live; the pointer and length span `text`.
        Metadata(unsafe { LLVMMDStringInContext2(self.context(), text.as_ptr().cast(), text.len()) })
    }

    pub fn metadata_i32(self, value: u32) -> Metadata {
        // SAFETY: the constant is live.
        Metadata(unsafe { LLVMValueAsMetadata(self.i32(value).0) })
    }

    /// The string that [`super::Session::set_note`] has stored.
    pub fn note(self, name: &CStr) -> Option<String> {
        Some(String::from_utf8_lossy(self.named_metadata(name).first()?.get(0)?.text()).into_owned())
    }

    /// The nodes of module-level metadata such as `!dx.resources`.
    pub fn named_metadata(self, name: &CStr) -> Vec<Metadata> {
        // SAFETY: the module is live, and the array has room for all operands, which are live nodes.
        unsafe {
            let mut nodes =
                vec![std::ptr::null_mut(); LLVMGetNamedMetadataNumOperands(self.0, name.as_ptr()) as usize];
            LLVMGetNamedMetadataOperands(self.0, name.as_ptr(), nodes.as_mut_ptr());
            nodes.into_iter().map(|node| Metadata(LLVMValueAsMetadata(node))).collect()
        }
    }
}

impl Inst {
    /// The kinds of all its metadata but the source location.
    pub fn metadata_kinds(self) -> Vec<MetadataKind> {
        // SAFETY: the instruction is live, and the list holds `count` entries until it is disposed of.
        unsafe {
            let mut count = 0;
            let entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(self.raw(), &mut count);
            let kinds = (0..count as u32)
                .map(|index| MetadataKind(LLVMValueMetadataEntriesGetKind(entries, index)))
                .collect();
            LLVMDisposeValueMetadataEntries(entries);
            kinds
        }
    }
}

impl Session {
    /// Changes a node in place, for all that refer to it.
    pub fn set_metadata_operand(&self, node: Metadata, index: usize, constant: Value) {
        assert!(index < node.size() && constant.is_constant());
        self.changed.set(true);
        // SAFETY: it is a live node with that operand, and that a live constant.
        unsafe { bridge::gpuSetMetadataOperand(node.0, index as u32, constant.0) }
    }
}
