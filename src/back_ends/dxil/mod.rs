//! DXIL.

use super::spirv::operations;
use crate::ir::Inst;

/// Whether DXIL has no form of this operation.
pub fn lacks(inst: Inst) -> bool {
    operations::lacks_in_shaders(inst)
}
