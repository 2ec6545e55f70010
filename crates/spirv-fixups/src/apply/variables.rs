//! Gives variables and specialization constants their names, decorations and types.
//!
//! LLVM's integers have no sign, its structs no names for their members, and it has no matrices. So a variable is
//! declared again with the type that the source gave it, and each access gets a new chain into that type.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, Op, StorageClass, Word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Result;
use super::editor::{
    Code, Editor, atomic_values, has_decoration, id, id_at, is_access_chain, is_atomic, used_ids,
};
use super::types::{self, Declared, Offset};
use crate::{Constant, Fixups, Scalar, Type, Variable};

/// A variable that has a new type.
struct Retyped {
    class: StorageClass,
    is_descriptor_array: bool,
    /// The types of one descriptor, or else of the variable.
    old: Word,
    new: Declared,
}

/// The `Offset` of each member and the `ArrayStride` of each array, as the back end wrote them.
#[derive(Default)]
struct OldLayout {
    offsets: FxHashMap<(Word, u32), u32>,
    strides: FxHashMap<Word, u32>,
}

pub fn declare(spirv: &mut Editor, fixups: &Fixups) -> Result {
    let layout = OldLayout::read(spirv);
    let used: FxHashSet<Word> = spirv.code().flat_map(used_ids).collect();
    let names: FxHashMap<Word, String> = (spirv.module.debug_names.iter())
        .filter(|inst| inst.class.opcode == Op::Name)
        .map(|inst| (id_at(inst, 0), inst.operands[1].unwrap_literal_string().to_owned()))
        .collect();
    let mut described: FxHashMap<Option<&str>, Vec<&Variable>> = FxHashMap::default();
    fixups
        .variables
        .iter()
        .for_each(|variable| described.entry(variable.symbol.as_deref()).or_default().push(variable));

    let mut retyped = FxHashMap::default();
    let globals: Vec<Word> =
        spirv.module.types_global_values.iter().filter_map(|inst| inst.result_id).collect();
    for variable in globals.into_iter().filter(|global| used.contains(global)) {
        let Some((class, _)) = spirv.variable(variable) else { continue };
        let symbol = match class {
            StorageClass::PushConstant => None,
            StorageClass::Private | StorageClass::Workgroup => continue,
            _ => Some(names.get(&variable).map_or("", String::as_str)),
        };
        for description in described.get(&symbol).into_iter().flatten() {
            describe(spirv, variable, description);
            let is_counter = |&(global, name): &(&Word, &String)| {
                Some(name) == description.counter.as_ref() && used.contains(global)
            };
            if let Some((&counter, _)) =
                description.counter.as_ref().and_then(|_| names.iter().find(is_counter))
            {
                let operands =
                    vec![id(variable), Operand::Decoration(Decoration::CounterBuffer), id(counter)];
                spirv.module.annotations.push(Instruction::new(Op::DecorateId, None, None, operands));
            }
            if let Some(ty) = &description.ty {
                retyped.insert(variable, retype(spirv, variable, ty));
            }
        }
    }
    unbound_arrays(spirv);
    // Of the constants that share an id, the first gives its name.
    let mut ids = FxHashSet::default();
    fixups
        .constants
        .iter()
        .filter(|constant| ids.insert(constant.id))
        .for_each(|constant| describe_constant(spirv, constant));
    redirect_accesses(spirv, &retyped, &layout)
}

fn rename(spirv: &mut Editor, target: Word, name: &str) {
    spirv.module.debug_names.retain(|inst| id_at(inst, 0) != target);
    spirv.set_name(target, name);
}

fn describe(spirv: &mut Editor, variable: Word, description: &Variable) {
    if let Some(name) = &description.name {
        rename(spirv, variable, name);
    }
    for words in &description.decorations {
        if let Some(decoration) = words.first().copied().and_then(Decoration::from_u32) {
            spirv
                .module
                .annotations
                .retain(|inst| id_at(inst, 0) != variable || !has_decoration(inst, decoration));
            spirv.decorate(variable, decoration, &words[1..]);
        }
    }
    for (decoration, text) in
        description.texts.iter().filter_map(|(number, text)| Some((Decoration::from_u32(*number)?, text)))
    {
        let operands =
            vec![id(variable), Operand::Decoration(decoration), Operand::LiteralString(text.clone())];
        spirv.module.annotations.push(Instruction::new(Op::DecorateString, None, None, operands));
    }
    description
        .capabilities
        .iter()
        .copied()
        .filter_map(Capability::from_u32)
        .for_each(|it| spirv.require(it));
}

fn describe_constant(spirv: &mut Editor, constant: &Constant) {
    let is_its_id = |inst: &Instruction| {
        has_decoration(inst, Decoration::SpecId) && inst.operands[2] == Operand::LiteralBit32(constant.id)
    };
    let Some(decoration) = spirv.module.annotations.iter().position(is_its_id) else { return };
    let mut target = id_at(&spirv.module.annotations[decoration], 0);
    if constant.scalar == Scalar::Signed(32) && spirv.debug_info.is_empty() {
        // The code goes on to use the old id, which now adds 0 to the signed constant.
        let unsigned = spirv.take_global(target);
        let (signed, zero) = (types::scalar(spirv, constant.scalar), spirv.constant(0));
        target = spirv.add_global(Op::SpecConstant, Some(signed), unsigned.operands);
        let sum = vec![Operand::LiteralSpecConstantOpInteger(Op::IAdd), id(target), id(zero)];
        spirv.push_global(Instruction::new(
            Op::SpecConstantOp,
            unsigned.result_type,
            unsigned.result_id,
            sum,
        ));
        spirv.module.annotations[decoration].operands[0] = id(target);
    }
    rename(spirv, target, &constant.name);
}

/// The length of an array of descriptors, or 0 if it has no bound.
fn descriptor_count(spirv: &Editor, array: Word) -> u32 {
    let length = spirv.global(array).and_then(|array| spirv.number(id_at(array, 1)));
    length.filter(|&length| length != u32::MAX).unwrap_or(0)
}

/// LLVM 22 declares `Buffer<T> all[]` as an array of 4,294,967,295, which drivers take at its word.
fn unbound_arrays(spirv: &mut Editor) {
    let mut globals = std::mem::take(&mut spirv.module.types_global_values);
    for array in globals.iter_mut().filter(|inst| inst.class.opcode == Op::TypeArray) {
        if spirv.number(id_at(array, 1)) == Some(u32::MAX) {
            *array =
                Instruction::new(Op::TypeRuntimeArray, None, array.result_id, array.operands[..1].to_vec());
        }
    }
    globals.into_iter().for_each(|inst| spirv.push_global(inst));
}

fn retype(spirv: &mut Editor, variable: Word, ty: &Type) -> Retyped {
    let (class, held) = spirv.variable(variable).expect("it is a variable");
    let is_descriptor_array =
        spirv.is_array(held) && !matches!(class, StorageClass::Input | StorageClass::Output);
    let old = if is_descriptor_array { spirv.inner(held) } else { held };
    let new = Declared::new(spirv, ty, old);
    if matches!(ty, Type::Struct { .. }) {
        spirv.decorate(new.id, Decoration::Block, &[]);
        let is_read_only =
            |inst: &Instruction| id_at(inst, 0) == old && has_decoration(inst, Decoration::NonWritable);
        if class == StorageClass::StorageBuffer && spirv.module.annotations.iter().any(is_read_only) {
            types::decorate_member(spirv, new.id, 0, Decoration::NonWritable, None);
        }
    }
    let held = match is_descriptor_array {
        true => types::array(spirv, new.id, descriptor_count(spirv, held)),
        false => new.id,
    };
    let result_type = Some(spirv.pointer(class, held));
    let declaration = spirv.take_global(variable);
    spirv.push_global(Instruction { result_type, ..declaration });
    Retyped { class, is_descriptor_array, old, new }
}

/// Gives each use of a pointer into a retyped variable one new chain from that variable.
fn redirect_accesses(spirv: &mut Editor, retyped: &FxHashMap<Word, Retyped>, layout: &OldLayout) -> Result {
    // The variable and the indices of each pointer. A block comes after those that dominate it.
    let mut chains: FxHashMap<Word, (Word, Vec<Word>)> =
        retyped.keys().map(|&variable| (variable, (variable, Vec::new()))).collect();
    spirv.rewrite(|code, mut inst| {
        let opcode = inst.class.opcode;
        let Some((variable, indices)) = chains.get(&id_at(&inst, 0)) else {
            if opcode != Op::ExtInst && used_ids(&inst).any(|used| chains.contains_key(&used)) {
                return Err(format!("Op{opcode:?} takes a pointer into a resource"));
            }
            code.push(inst);
            return Ok(());
        };
        if is_access_chain(opcode) || opcode == Op::CopyObject {
            let all =
                indices.iter().copied().chain(inst.operands[1..].iter().filter_map(Operand::id_ref_any));
            chains.insert(inst.result_id.unwrap_or(0), (*variable, all.collect()));
            return Ok(());
        }
        let retyped = &retyped[variable];
        let (indices, old, new) = retyped
            .translate(code, indices, layout)
            .ok_or_else(|| format!("Op{opcode:?} reaches no member of its variable"))?;
        if !indices.is_empty() {
            let ty = code.spirv.pointer(retyped.class, new);
            let operands = [*variable].into_iter().chain(indices).map(id).collect();
            inst.operands[0] = id(code.compute(Op::AccessChain, ty, operands));
        } else {
            inst.operands[0] = id(*variable);
        }
        match opcode {
            Op::Load if retyped.class == StorageClass::UniformConstant => {
                code.push(Instruction { result_type: Some(new), ..inst });
            }
            Op::Load if old != new => code.push_as(inst, new, 0..0),
            Op::Store if old != new => code.push_as(inst, new, 1..2),
            _ if old != new && is_atomic(opcode) => {
                let values = atomic_values(&inst);
                code.push_as(inst, new, values);
            }
            _ => code.push(inst),
        }
        Ok(())
    })
}

impl Retyped {
    /// For a chain through the old type: the chain through the new one, and the types at which the two end.
    fn translate(
        &self,
        code: &mut Code,
        indices: &[Word],
        layout: &OldLayout,
    ) -> Option<(Vec<Word>, Word, Word)> {
        let (descriptor, inner) = indices.split_at_checked(usize::from(self.is_descriptor_array))?;
        if inner.is_empty() || matches!(self.class, StorageClass::Input | StorageClass::Output) {
            let descend = |ty: Word| inner.iter().fold(ty, |ty, _| code.spirv.inner(ty));
            return Some((indices.to_vec(), descend(self.old), descend(self.new.id)));
        }
        let (offset, old) = layout.offset(code.spirv, self.old, inner)?;
        let is_vector = code.spirv.opcode(old) == Op::TypeVector;
        let (inner, new) = self.new.find(code, offset, is_vector)?;
        Some(([descriptor, &inner].concat(), old, new))
    }
}

impl OldLayout {
    fn read(spirv: &Editor) -> Self {
        let mut layout = Self::default();
        for inst in &spirv.module.annotations {
            use Operand::{IdRef, LiteralBit32 as Number};
            match inst.operands[..] {
                [IdRef(ty), Number(member), Operand::Decoration(Decoration::Offset), Number(offset)] => {
                    layout.offsets.insert((ty, member), offset);
                }
                [IdRef(ty), Operand::Decoration(Decoration::ArrayStride), Number(stride)] => {
                    layout.strides.insert(ty, stride);
                }
                _ => {}
            }
        }
        layout
    }

    /// Where these indices lead in a type, and to which type.
    fn offset(&self, spirv: &Editor, mut ty: Word, indices: &[Word]) -> Option<(Offset, Word)> {
        let mut offset = Offset::default();
        for &index in indices {
            if spirv.opcode(ty) == Op::TypeStruct {
                let member = spirv.number(index)?;
                offset.bytes += self.offsets.get(&(ty, member))?;
                ty = id_at(spirv.global(ty)?, member as usize);
                continue;
            }
            let stride = match spirv.opcode(ty) {
                Op::TypeVector => spirv.global(spirv.inner(ty))?.operands[0].unwrap_literal_bit32() / 8,
                _ => *self.strides.get(&ty)?,
            };
            // An index into an array of unknown length stays an index, since its offset may not fit in a word.
            match spirv.number(index).filter(|_| spirv.opcode(ty) != Op::TypeRuntimeArray) {
                Some(number) => offset.bytes = offset.bytes.checked_add(number.checked_mul(stride)?)?,
                None => offset.indices.push((index, stride)),
            }
            ty = spirv.inner(ty);
        }
        Some((offset, ty))
    }
}
