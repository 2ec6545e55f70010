//! A module, with an index of its types, constants and variables.

use rspirv::binary::{Assemble, Consumer, ParseAction};
use rspirv::dr::{self, Instruction, Loader, ModuleHeader, Operand};
use rspirv::spirv::{Capability, Decoration, Op, StorageClass, Word};
use rustc_hash::FxHashMap;

use super::Result;

pub struct Editor {
    pub module: dr::Module,
    /// The debug information outside functions, which comes after all other globals.
    pub debug_info: Vec<Instruction>,
    /// The instructions that describe kernels, which come after all functions.
    pub reflection: Vec<Instruction>,
    globals: FxHashMap<Word, Instruction>,
    /// The id of each global, by its words without that id.
    shared: FxHashMap<Vec<Word>, Word>,
}

/// rspirv's own loader takes no `OpExtInst` outside a function.
#[derive(Default)]
struct Reader {
    loader: Loader,
    debug_info: Vec<Instruction>,
    reflection: Vec<Instruction>,
    has_seen_function: bool,
    is_in_function: bool,
}

impl Consumer for Reader {
    fn initialize(&mut self) -> ParseAction {
        self.loader.initialize()
    }

    fn finalize(&mut self) -> ParseAction {
        self.loader.finalize()
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.loader.consume_header(header)
    }

    fn consume_instruction(&mut self, inst: Instruction) -> ParseAction {
        self.has_seen_function |= inst.class.opcode == Op::Function;
        self.is_in_function = (self.is_in_function || inst.class.opcode == Op::Function)
            && inst.class.opcode != Op::FunctionEnd;
        if !self.is_in_function && matches!(inst.class.opcode, Op::ExtInst | Op::ExtInstWithForwardRefsKHR) {
            if self.has_seen_function { &mut self.reflection } else { &mut self.debug_info }.push(inst);
            return ParseAction::Continue;
        }
        self.loader.consume_instruction(inst)
    }
}

pub fn id(word: Word) -> Operand {
    Operand::IdRef(word)
}

pub fn literal(number: u32) -> Operand {
    Operand::LiteralBit32(number)
}

/// The id in one of an instruction's operands, or 0, which is no id.
pub fn id_at(inst: &Instruction, operand: usize) -> Word {
    inst.operands.get(operand).and_then(Operand::id_ref_any).unwrap_or(0)
}

/// The ids that an instruction uses, its type's included.
pub fn used_ids(inst: &Instruction) -> impl Iterator<Item = Word> {
    inst.operands.iter().filter_map(Operand::id_ref_any).chain(inst.result_type)
}

pub fn is_atomic(opcode: Op) -> bool {
    (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(opcode as u32))
}

pub fn is_access_chain(opcode: Op) -> bool {
    matches!(opcode, Op::AccessChain | Op::InBoundsAccessChain)
}

pub fn has_decoration(annotation: &Instruction, decoration: Decoration) -> bool {
    annotation.operands.contains(&Operand::Decoration(decoration))
}

fn key(inst: &Instruction) -> Vec<Word> {
    Instruction { result_id: None, ..inst.clone() }.assemble()
}

impl Editor {
    pub fn read(binary: &[u8]) -> Result<Self> {
        let mut reader = Reader::default();
        rspirv::binary::parse_bytes(binary, &mut reader)
            .map_err(|error| format!("the back end's SPIR-V cannot be read: {error}"))?;
        let module = reader.loader.module();
        let globals = || module.types_global_values.iter().filter_map(|inst| Some((inst.result_id?, inst)));
        let shared = globals().map(|(id, inst)| (key(inst), id)).collect();
        let globals = globals().map(|(id, inst)| (id, inst.clone())).collect();
        Ok(Self { module, debug_info: reader.debug_info, reflection: reader.reflection, globals, shared })
    }

    pub fn whole_module(&self) -> dr::Module {
        let mut module = self.module.clone();
        module.types_global_values.extend(self.debug_info.iter().cloned());
        module
    }

    pub fn bytes(&self) -> Vec<u8> {
        let words = self
            .whole_module()
            .assemble()
            .into_iter()
            .chain(self.reflection.iter().flat_map(Assemble::assemble));
        words.flat_map(u32::to_le_bytes).collect()
    }

    /// The minor version of SPIR-V.
    pub fn version(&self) -> u8 {
        self.module.header.as_ref().map_or(0, |header| header.version().1)
    }

    pub fn new_id(&mut self) -> Word {
        let header = self.module.header.as_mut().expect("a module that was read has a header");
        header.bound += 1;
        header.bound - 1
    }

    /// A type, a constant or a global variable.
    pub fn global(&self, id: Word) -> Option<&Instruction> {
        self.globals.get(&id)
    }

    /// The opcode of a global. For any other id it is `OpNop`.
    pub fn opcode(&self, id: Word) -> Op {
        self.global(id).map_or(Op::Nop, |inst| inst.class.opcode)
    }

    /// What a pointer points to, the element of an array, a vector or a matrix, or an image's channel.
    pub fn inner(&self, ty: Word) -> Word {
        self.global(ty).map_or(0, |ty| id_at(ty, usize::from(ty.class.opcode == Op::TypePointer)))
    }

    pub fn is_array(&self, ty: Word) -> bool {
        matches!(self.opcode(ty), Op::TypeArray | Op::TypeRuntimeArray)
    }

    /// The storage class of a global variable, and the type that it holds.
    pub fn variable(&self, id: Word) -> Option<(StorageClass, Word)> {
        let variable = self.global(id).filter(|inst| inst.class.opcode == Op::Variable)?;
        Some((variable.operands[0].unwrap_storage_class(), self.inner(variable.result_type?)))
    }

    pub fn variable_named(&self, name: &str, class: StorageClass) -> Option<Word> {
        let name = Operand::LiteralString(name.to_owned());
        let named =
            self.module.debug_names.iter().filter(|inst| inst.operands[1] == name).map(|inst| id_at(inst, 0));
        named.into_iter().find(|&named| self.variable(named).is_some_and(|variable| variable.0 == class))
    }

    /// The value of an integer constant.
    pub fn number(&self, id: Word) -> Option<u32> {
        let constant = self.global(id)?;
        match (constant.class.opcode, &constant.operands[..]) {
            (Op::ConstantNull, []) => Some(0),
            (Op::Constant, [Operand::LiteralBit32(number)]) => Some(*number),
            (Op::Constant, [Operand::LiteralBit64(number)]) => u32::try_from(*number).ok(),
            _ => None,
        }
    }

    /// Adds a global that is told from others of its kind by its id.
    pub fn add_global(&mut self, opcode: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let id = self.new_id();
        self.push_global(Instruction::new(opcode, ty, Some(id), operands));
        id
    }

    pub fn push_global(&mut self, inst: Instruction) {
        self.globals.extend(inst.result_id.map(|id| (id, inst.clone())));
        self.module.types_global_values.push(inst);
    }

    /// Removes a global, which the caller may put back after its new type.
    pub fn take_global(&mut self, id: Word) -> Instruction {
        self.module.types_global_values.retain(|inst| inst.result_id != Some(id));
        self.globals.remove(&id).expect("it is a global")
    }

    /// The one global with these operands, which is added if it is new.
    pub fn shared_global(&mut self, opcode: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let key = key(&Instruction::new(opcode, ty, None, operands.clone()));
        if let Some(&known) = self.shared.get(&key) {
            return known;
        }
        let id = self.add_global(opcode, ty, operands);
        self.shared.insert(key, id);
        id
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Word) -> Word {
        self.shared_global(Op::TypePointer, None, vec![Operand::StorageClass(class), id(pointee)])
    }

    pub fn constant(&mut self, number: u32) -> Word {
        let word = self.shared_global(Op::TypeInt, None, vec![literal(32), literal(0)]);
        self.shared_global(Op::Constant, Some(word), vec![literal(number)])
    }

    pub fn decorate(&mut self, target: Word, decoration: Decoration, literals: &[u32]) {
        let operands = [id(target), Operand::Decoration(decoration)];
        let operands = operands.into_iter().chain(literals.iter().map(|&number| match decoration {
            Decoration::BuiltIn => {
                rspirv::spirv::BuiltIn::from_u32(number).map_or(literal(number), Operand::BuiltIn)
            }
            _ => literal(number),
        }));
        self.module.annotations.push(Instruction::new(Op::Decorate, None, None, operands.collect()));
    }

    pub fn set_name(&mut self, target: Word, name: &str) {
        let operands = vec![id(target), Operand::LiteralString(name.to_owned())];
        self.module.debug_names.push(Instruction::new(Op::Name, None, None, operands));
    }

    pub fn has_capability(&self, capability: Capability) -> bool {
        self.module.capabilities.iter().any(|inst| inst.operands == [Operand::Capability(capability)])
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.has_capability(capability) {
            let operands = vec![Operand::Capability(capability)];
            self.module.capabilities.push(Instruction::new(Op::Capability, None, None, operands));
        }
    }

    /// The instructions of all functions.
    pub fn code(&self) -> impl Iterator<Item = &Instruction> {
        self.module.functions.iter().flat_map(dr::Function::all_inst_iter)
    }

    /// The instructions of all functions, by their results.
    pub fn definitions(&self) -> FxHashMap<Word, Instruction> {
        self.code().filter_map(|inst| Some((inst.result_id?, inst.clone()))).collect()
    }

    /// Replaces each instruction of each block by those that `rule` appends.
    pub fn rewrite(&mut self, mut rule: impl FnMut(&mut Code, Instruction) -> Result) -> Result {
        let mut functions = std::mem::take(&mut self.module.functions);
        for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
            let mut code = Code { spirv: self, insts: Vec::new() };
            std::mem::take(&mut block.instructions).into_iter().try_for_each(|inst| rule(&mut code, inst))?;
            block.instructions = code.insts;
        }
        self.module.functions = functions;
        Ok(())
    }
}

/// The end of a block that is being rewritten.
pub struct Code<'a> {
    pub spirv: &'a mut Editor,
    insts: Vec<Instruction>,
}

impl Code<'_> {
    pub fn push(&mut self, inst: Instruction) {
        self.insts.push(inst);
    }

    pub fn compute(&mut self, opcode: Op, ty: Word, operands: Vec<Operand>) -> Word {
        let result = self.spirv.new_id();
        self.push(Instruction::new(opcode, Some(ty), Some(result), operands));
        result
    }

    /// Appends an instruction that must compute in `ty`, where its users expect the same bits as another type.
    /// `values` are its operands that have its own type.
    pub fn push_as(&mut self, mut inst: Instruction, ty: Word, values: std::ops::Range<usize>) {
        for operand in &mut inst.operands[values] {
            *operand = id(self.compute(Op::Bitcast, ty, vec![operand.clone()]));
        }
        if inst.result_id.is_none() {
            return self.push(inst);
        }
        let computed = self.compute(inst.class.opcode, ty, inst.operands);
        self.push(Instruction::new(Op::Bitcast, inst.result_type, inst.result_id, vec![id(computed)]));
    }
}

/// The operands of an atomic that have its own type.
pub fn atomic_values(atomic: &Instruction) -> std::ops::Range<usize> {
    let first = if atomic.class.opcode == Op::AtomicCompareExchange { 4 } else { 3 };
    first..atomic.operands.len()
}
