//! Builds [stand-ins](crate::dialects::stand_ins), and keeps the list of what else the binary needs.

use std::ffi::CStr;

use gpu_spirv_fixups::spirv::{Decoration, GlslStd450Op, Op};
use gpu_spirv_fixups::{Fixups, GLSL_OPCODES, STAND_IN, Variable};

use crate::dialects::shapes::read_note;
use crate::dialects::stand_ins::Effect;
use crate::ir::{Builder, Editor, Function, Inst, Memory, Module, Session, Type, Value};

const FIXUPS: &CStr = c"gpu.spirv.fixups";

/// Builds one SPIR-V instruction. `literals` has a bit for each operand that the instruction takes as a literal.
pub fn instruction(
    build: Builder,
    opcode: Op,
    effect: Effect,
    result: Type,
    operands: &[Value],
    literals: u32,
) -> Value {
    let head = [opcode as u32, literals].map(|number| build.module().i32(number));
    call(build, effect, result, &[&head, operands].concat(), None).value()
}

/// Builds an instruction that has an effect and no result.
pub fn statement(build: Builder, opcode: Op, operands: &[Value], literals: u32) -> Value {
    instruction(build, opcode, Effect::Writes, build.module().void_type(), operands, literals)
}

/// Builds an instruction of `GLSL.std.450`, whose result has the type of its first operand.
pub fn extended(build: Builder, opcode: GlslStd450Op, operands: &[Value]) -> Value {
    let head = [GLSL_OPCODES + opcode as u32, 0].map(|number| build.module().i32(number));
    call(build, Effect::Pure, operands[0].ty(), &[&head, operands].concat(), None).value()
}

/// The arguments start with the opcode and the mask of literals. Only a convergent call keeps the token.
pub fn call(build: Builder, effect: Effect, result: Type, arguments: &[Value], token: Option<Inst>) -> Inst {
    let prefix = format!("{STAND_IN}{}.", effect.name());
    let callee = declare(build.editor(), &prefix, result, arguments, effect.memory());
    if effect.is_convergent() {
        build.editor().add_attribute(callee, "convergent");
    }
    build.call_with_token(callee, arguments, token.filter(|_| effect.is_convergent()))
}

/// A function for these arguments, whose name is the prefix and a number.
pub fn declare(editor: &Editor, prefix: &str, result: Type, arguments: &[Value], memory: Memory) -> Function {
    let signature = result.function_taking(arguments);
    let mut names = (0u32..).map(|number| format!("{prefix}{number}"));
    let name = names.find(|name| editor.module().can_declare(name, signature)).expect("some number is free");
    let function = editor.declare(&name, signature, &["nounwind"]);
    editor.set_memory(function, memory);
    function
}

/// The fixup that makes the variable of this symbol coherent.
pub fn coherent(symbol: String) -> Variable {
    Variable {
        symbol: Some(symbol),
        decorations: vec![vec![Decoration::Coherent as u32]],
        ..Variable::default()
    }
}

pub fn fixups(module: Module) -> Fixups {
    read_note(module, FIXUPS).unwrap_or_default()
}

pub fn add_fixups(session: &Session, add: impl FnOnce(&mut Fixups)) {
    let mut all = fixups(session.module());
    add(&mut all);
    write_note(session, FIXUPS, &all);
}

pub fn write_note(session: &Session, name: &CStr, data: &impl serde::Serialize) {
    session.set_note(name, &serde_json::to_string(data).expect("plain data has a form in JSON"));
}
