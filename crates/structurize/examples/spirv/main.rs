//! Builds a compute shader with a `goto` into a loop, structurizes it, and writes SPIR-V to standard output.
//!
//! ```text
//! cargo run --example spirv > collatz.spv && spirv-val collatz.spv
//! ```

mod emitter;
mod source;

use std::error::Error;
use std::io::Write;

use gpu_structurize::graph::NaturalLoops;
use gpu_structurize::values::Values;
use gpu_structurize::{Function, Options, Structure};
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl,
    MemoryModel, StorageClass, Word,
};

use emitter::SpirvEmitter;
use source::Source;

fn main() -> Result<(), Box<dyn Error>> {
    let source = Source::take_from(collatz()?);
    let (graph, blocks) = (&source.graph, source.describe_blocks());
    let dominators = graph.dominators();
    let loops = NaturalLoops::find(graph, &dominators);
    let function =
        Function { graph, dominators: &dominators, loops: &loops, blocks: &blocks, token_uses: &[] };

    let structure = Structure::new(function, Options::default())?;
    let values = Values::plan(&structure, &source)?;
    structure.emit(&source, &values, &mut SpirvEmitter::new(&source))?;

    let mut builder = source.builder.into_inner();
    builder.end_function()?;
    let words = builder.module().assemble();
    std::io::stdout().write_all(&words.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<u8>>())?;
    Ok(())
}

/// ```text
///        if (n & 1) goto odd;
/// even:  n >>= 1;  if (n <= 1) goto done;
///        if (!(n & 1)) goto even;
/// odd:   n = 3 * n + 1;  goto even;
/// done:  result = n;
/// ```
fn collatz() -> Result<Builder, rspirv::dr::Error> {
    let mut b = Builder::new();
    b.set_version(1, 3);
    b.capability(Capability::Shader);
    b.memory_model(AddressingModel::Logical, MemoryModel::GLSL450);
    let (void, bool, int) = (b.type_void(), b.type_bool(), b.type_int(32, 0));
    let [one, three] = [1, 3].map(|number| b.constant_bit32(int, number));
    let [index, result] = [StorageClass::Input, StorageClass::Private].map(|class| {
        let pointer = b.type_pointer(None, class, int);
        b.variable(pointer, None, class, None)
    });
    b.decorate(index, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::LocalInvocationIndex)]);
    let signature = b.type_function(void, []);
    let main = b.begin_function(void, None, FunctionControl::NONE, signature)?;
    b.entry_point(ExecutionModel::GLCompute, main, "main", [index]);
    b.execution_mode(main, ExecutionMode::LocalSize, [8, 1, 1]);

    let [entry, even, test, odd, done, half, tripled] = [(); 7].map(|()| b.id());
    let branch_on_parity = |b: &mut Builder, n: Word| {
        let bit = b.bitwise_and(int, None, n, one)?;
        let is_odd = b.i_equal(bool, None, bit, one)?;
        b.branch_conditional(is_odd, odd, even, [])
    };
    b.begin_block(Some(entry))?;
    let start = b.load(int, None, index, None, [])?;
    branch_on_parity(&mut b, start)?;

    b.begin_block(Some(even))?;
    let n = b.phi(int, None, [(start, entry), (half, test), (tripled, odd)])?;
    b.shift_right_logical(int, Some(half), n, one)?;
    let is_done = b.u_less_than_equal(bool, None, half, one)?;
    b.branch_conditional(is_done, done, test, [])?;

    b.begin_block(Some(test))?;
    branch_on_parity(&mut b, half)?;

    b.begin_block(Some(odd))?;
    let n = b.phi(int, None, [(start, entry), (half, test)])?;
    let product = b.i_mul(int, None, n, three)?;
    b.i_add(int, Some(tripled), product, one)?;
    b.branch(even)?;

    b.begin_block(Some(done))?;
    b.store(result, half, None, [])?;
    b.ret()?;
    Ok(b)
}
