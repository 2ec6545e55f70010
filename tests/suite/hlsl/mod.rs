//! HLSL goes through the README's one command and `spirv-val`, and runs on a Vulkan driver.

mod ast;
mod generate;
mod interpret;
mod layout;
mod shaders;
mod shrink;

use fastrand::Rng;

use crate::support::tools::validate_spirv;
use crate::support::vulkan::{Buffer, compile_hlsl, dispatch};
use crate::support::{cases, keep};
use ast::{Memory, Program};

fn run_shader(source: &str, options: &[&str], groups: u32, buffers: &mut [Buffer]) -> Result<(), String> {
    let spirv = compile_hlsl(source, options)?;
    validate_spirv(&spirv)?;
    dispatch(&spirv, groups, buffers)
}

/// The buffers with these contents. What is no member's holds a pattern that must stay.
fn buffers(program: &Program, contents: &[Vec<u32>]) -> Vec<Buffer> {
    let of = |memory| {
        program.variables.iter().zip(contents).filter(move |(variable, _)| variable.memory == memory)
    };
    let mut buffers = vec![Buffer {
        binding: 0,
        is_uniform: true,
        words: layout::constant_buffer(
            of(Memory::Constant).map(|(variable, values)| (&variable.ty, &values[..])),
        ),
    }];
    let structured = of(Memory::Input).chain(of(Memory::Output)).zip(1..);
    buffers.extend(structured.map(|((variable, values), binding)| {
        Buffer::storage(binding, layout::structured(&variable.ty, values))
    }));
    buffers
}

fn check(program: &Program, level: &str, rng: &mut Rng) -> Result<(), String> {
    let before = interpret::random_contents(program, rng);
    let (mut actual, expected) =
        (buffers(program, &before), buffers(program, &interpret::run(program, before.clone())));
    run_shader(&program.to_string(), &[level, "-enable-16bit-types"], 1, &mut actual)?;
    for (actual, expected) in actual.iter().zip(&expected) {
        if let Some(word) = actual.words.iter().zip(&expected.words).position(|(a, b)| a != b) {
            let [got, wanted] = [actual, expected].map(|buffer| buffer.words[word]);
            return Err(format!("word {word} of binding {} is {got:#x}, not {wanted:#x}", actual.binding));
        }
    }
    Ok(())
}

fn check_level(level: &str, count: u64) {
    let mut failures = Vec::new();
    for mut rng in cases(&format!("hlsl {level}"), count) {
        let program = generate::program(&mut rng);
        let problem = |program: &Program| check(program, level, &mut rng.clone()).err();
        if problem(&program).is_some() {
            let short = shrink::shrink(program, |shorter| problem(shorter).is_some());
            failures.push(format!(
                "{}: {}",
                keep(&short.to_string(), ".hlsl").display(),
                problem(&short).unwrap()
            ));
        }
    }
    assert!(failures.is_empty(), "{} programs fail at {level}:\n{}", failures.len(), failures.join("\n"));
}

#[test]
fn generated_programs_are_right_at_o3() {
    check_level("-O3", 30);
}

#[test]
fn generated_programs_are_right_at_o1() {
    check_level("-O1", 15);
}

#[test]
fn generated_programs_are_right_without_optimization() {
    check_level("-Od", 10);
}
