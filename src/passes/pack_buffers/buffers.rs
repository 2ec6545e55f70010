//! Gives one buffer its layout, its new type and its description for reflection.

use std::rc::Rc;

use gpu_spirv_fixups as fixups;
use rustc_hash::FxHashMap;

use super::guess;
use super::mapping::Mapping;
use super::storage::Storage;
use crate::analysis::memory::type_facts::TypeFacts;
use crate::analysis::memory::type_facts::{MAX_DEPTH, MAX_LEAVES};
use crate::dialects::layout::{Kind, Layout, Packing};
use crate::dialects::shapes::Rules;
use crate::dialects::shapes::{self, Buffer, Buffers, Shape};
use crate::ir::{Error, Module, Result, Type};

/// Offsets are computed in signed words.
const MAX_SIZE: u64 = 1 << 31;

/// What the module says of its buffers.
pub struct Declarations {
    module: Module,
    rules: Rules,
    may_need_scalar_layout: bool,
    /// The source's buffers, by name. It is `None` for IR that did not come straight from clang.
    from_source: Option<FxHashMap<Option<String>, Buffer>>,
}

pub struct Packed {
    pub layout: Layout,
    /// The type that the back end gets: `[0 x T]` for a structured buffer, else a struct of one field. `getpointer` picks
    /// a field by a constant, so that field holds all, and a GEP goes on from there.
    pub declared: Type,
    /// The type for reflection, if the source is known and Vulkan allows that type.
    pub description: Option<fixups::Variable>,
    position: Option<String>,
    name: String,
}

impl Declarations {
    /// `rules` defaults to those that the module names, or else to `dx`.
    pub fn new(module: Module, rules: Option<Rules>) -> Self {
        let source: Option<Buffers> = shapes::read_note(module, shapes::BUFFERS);
        let rules = rules.or(source.as_ref().map(|source| source.rules)).unwrap_or(Rules::Dx);
        let may_need_scalar_layout =
            rules == Rules::Scalar || source.as_ref().is_some_and(|source| source.is_chosen);
        let by_name = |source: Buffers| {
            source.buffers.into_iter().map(|buffer| (buffer.name.clone(), buffer)).collect()
        };
        Self { module, rules, may_need_scalar_layout, from_source: source.map(by_name) }
    }

    pub fn knows_source(&self) -> bool {
        self.from_source.is_some()
    }

    pub fn is_declared(&self, name: &Option<String>) -> bool {
        self.from_source.as_ref().is_some_and(|buffers| buffers.contains_key(name))
    }

    /// `old` is clang's type for all of the buffer, and `guess` makes its shape if the source does not say.
    pub fn pack(
        &self,
        name: Option<String>,
        old: Type,
        is_uniform: bool,
        guess: impl FnOnce() -> std::result::Result<Shape, String>,
    ) -> Result<Packed> {
        let source = self.from_source.as_ref().and_then(|buffers| buffers.get(&name));
        let position = source.map(|buffer| buffer.position.clone());
        let called = name.as_ref().map_or("the push constants".to_owned(), |name| format!("buffer {name}"));
        let refuse = |problem: &str| error(&position, format!("{called} {problem}"));
        let facts = TypeFacts::default().of(old);
        if facts.depth > MAX_DEPTH || facts.leaves_in_loops > MAX_LEAVES || self.module.size_of(old).is_none()
        {
            return Err(refuse(&format!(
                "has no size, has over {MAX_LEAVES} members, or nests over {MAX_DEPTH} deep"
            )));
        }
        let is_structured = old.is_array();
        let shape = match source {
            Some(buffer) if is_structured => Shape::Array(Rc::new(buffer.contents.clone()), 0),
            Some(buffer) => buffer.contents.clone(),
            None => guess().map_err(Error::general)?,
        };
        let layout = Packing { rules: self.rules, is_uniform }.lay_out(&shape);
        if layout.size > MAX_SIZE {
            return Err(refuse(&format!("takes over {MAX_SIZE} bytes")));
        } else if let Some(field) = layout.overlap() {
            return Err(refuse(&format!(
                "has '{}' inside another member; give it another offset",
                field.name
            )));
        }

        // A member in the filling of an array is read as whole words, which only a member of words can be declared over.
        let reads_other_widths = self.rules == Rules::Dx && is_uniform && !layout.has_only_words();
        let is_allowed = (self.may_need_scalar_layout && !reads_other_widths)
            || layout.standard_alignment(is_uniform).is_some();
        let storage = Storage { module: self.module, is_uniform, avoids_scalar_layout: !is_allowed };
        let declared = match &layout.kind {
            Kind::Array { stride: 0, .. } => return Err(refuse("has elements that hold no numbers")),
            Kind::Array { element, stride, .. } if is_structured => storage.of(element, *stride).array_of(0),
            _ => self.module.struct_type(&[storage.of(&layout, 0)], true),
        };
        let description = source.filter(|_| is_allowed).map(|buffer| {
            let members = match layout.describe() {
                fixups::Type::Struct { members, .. } => members,
                ty => vec![fixups::Member { name: String::new(), offset: 0, ty }],
            };
            let ty = Some(fixups::Type::Struct { name: buffer.block.clone(), members });
            fixups::Variable { symbol: name, ty, ..Default::default() }
        });
        Ok(Packed { layout, declared, description, position, name: called })
    }

    /// Packs a buffer that is accessed through clang's type for all of it.
    pub fn pack_whole(&self, name: Option<String>, old: Type, is_uniform: bool) -> Result<(Packed, Mapping)> {
        let packed = self.pack(name, old, is_uniform, || guess::shape(self.module, old, is_uniform))?;
        let mapping = Mapping::new(self.module, old, &packed.layout).ok_or_else(|| packed.mismatch())?;
        Ok((packed, mapping))
    }
}

impl Packed {
    pub fn mismatch(&self) -> Error {
        let message = format!(
            "clang gives {} other members than its source has; use whole members in place of bit-fields, and a member \
             in place of a base",
            self.name
        );
        error(&self.position, message)
    }
}

fn error(position: &Option<String>, message: String) -> Error {
    match position {
        Some(position) => Error::in_source(position, message),
        None => Error::general(message),
    }
}
