//! The two edits of a module for OpenCL.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Decoration, Op};

use super::Result;
use super::editor::{Editor, has_decoration, id_at, literal};

pub fn correct(spirv: &mut Editor) -> Result {
    // The back end keeps a slot's alignment in a signed byte.
    for annotation in
        spirv.module.annotations.iter_mut().filter(|inst| has_decoration(inst, Decoration::Alignment))
    {
        if let Some(Operand::LiteralBit32(0 | 0xffff_ff80)) = annotation.operands.get(2) {
            annotation.operands[2] = literal(128);
        }
    }
    let definitions = spirv.definitions();
    spirv.rewrite(|code, mut inst| {
        let image = definitions.get(&id_at(&inst, 0)).and_then(|image| code.spirv.global(image.result_type?));
        if inst.class.opcode == Op::ImageQuerySizeLod
            && image.is_some_and(|ty| ty.operands.get(4) == Some(&literal(1)))
        {
            inst = Instruction::new(
                Op::ImageQuerySize,
                inst.result_type,
                inst.result_id,
                inst.operands[..1].to_vec(),
            );
        }
        code.push(inst);
        Ok(())
    })
}
