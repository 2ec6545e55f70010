//! Makes the edits that [`Fixups`] describes.

mod capabilities;
mod editor;
mod entry_points;
mod images;
mod kernels;
mod memory;
mod non_uniform;
mod opencl;
mod poison;
mod stand_ins;
mod switches;
mod text;
mod types;
mod unused;
mod variables;
mod versions;

use editor::Editor;

use crate::Fixups;

type Result<T = ()> = std::result::Result<T, String>;

/// A module that has been fixed up.
pub struct Binary(Editor);

impl Fixups {
    /// Fails if the binary cannot be read, or has an instruction that Vulkan cannot run.
    pub fn apply(&self, binary: &[u8]) -> Result<Binary> {
        let mut spirv = Editor::read(&poison::remove(binary))?;
        let non_uniform = stand_ins::replace(&mut spirv, self)?;
        variables::declare(&mut spirv, self)?;
        images::complete(&mut spirv)?;
        switches::restore_labels(&mut spirv);
        unused::remove_instructions(&mut spirv);
        non_uniform::decorate(&mut spirv, non_uniform);
        memory::correct_semantics(&mut spirv);
        self.version.into_iter().for_each(|minor| versions::lower(&mut spirv, minor));
        if self.precise {
            memory::forbid_contraction(&mut spirv);
        }
        entry_points::complete(&mut spirv, &self.modes)?;
        kernels::declare(&mut spirv, self)?;
        unused::remove_globals(&mut spirv);
        if self.keeps_special_values {
            kernels::keep_special_values(&mut spirv);
        }
        capabilities::declare(&mut spirv);
        Ok(Binary(spirv))
    }
}

impl Binary {
    /// Reads a module without editing it.
    pub fn read(binary: &[u8]) -> Result<Self> {
        Editor::read(binary).map(Self)
    }

    /// Reads a module for OpenCL, and corrects the alignments of its slots and the queries of its images.
    pub fn for_opencl(binary: &[u8]) -> Result<Self> {
        let mut spirv = Editor::read(binary)?;
        opencl::correct(&mut spirv)?;
        Ok(Self(spirv))
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.0.bytes()
    }

    /// The disassembly, which `spirv-as` reads.
    pub fn text(&self) -> String {
        text::disassemble(&self.0)
    }

    pub fn extensions(&self) -> impl Iterator<Item = &str> {
        self.0.module.extensions.iter().map(|inst| inst.operands[0].unwrap_literal_string())
    }
}
