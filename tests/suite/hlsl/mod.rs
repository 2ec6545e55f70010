//! HLSL goes through `gpu-clang`, or clang with the plugin, then through `spirv-val`, and runs on a Vulkan driver.

mod ast;
mod generate;
mod interpret;
mod layout;
mod shaders;
mod shrink;

use fastrand::Rng;

use crate::support::tools::validate_spirv;
use crate::support::vulkan::{Buffer, compile_hlsl, compile_with, dispatch, gpu_clang};
use crate::support::{cases, keep};
use ast::{Layout, Memory, Program};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Route {
    Plugin,
    GpuClang,
}

fn run_shader(
    source: &str,
    route: Route,
    options: &[&str],
    groups: u32,
    buffers: &mut [Buffer],
) -> Result<(), String> {
    let spirv = match route {
        Route::Plugin => {
            compile_hlsl(source, options).and_then(|spirv| validate_spirv(&spirv).map(|()| spirv))?
        }
        // It validates by itself, for the layout that it was given.
        Route::GpuClang => compile_with(gpu_clang(), source, options)?,
    };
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
            program,
            of(Memory::Constant).map(|(variable, values)| (&variable.ty, &values[..])),
        ),
    }];
    let structured = of(Memory::Input).chain(of(Memory::Output)).zip(1..);
    buffers.extend(structured.map(|((variable, values), binding)| {
        Buffer::storage(binding, layout::structured(program, &variable.ty, values))
    }));
    buffers
}

fn check(program: &Program, route: Route, level: &str, rng: &mut Rng) -> Result<(), String> {
    let before = interpret::random_contents(program, rng);
    let (mut actual, expected) =
        (buffers(program, &before), buffers(program, &interpret::run(program, before.clone())));
    let mut options = vec![level, "-enable-16bit-types"];
    options.extend(match program.layout {
        Layout::Dx if route == Route::GpuClang => Some("-fvk-use-dx-layout"),
        Layout::Gl => Some("-fvk-use-gl-layout"),
        Layout::Scalar => Some("-fvk-use-scalar-layout"),
        _ => None,
    });
    run_shader(&program.to_string(), route, &options, 1, &mut actual)?;
    for (actual, expected) in actual.iter().zip(&expected) {
        if let Some(word) = actual.words.iter().zip(&expected.words).position(|(a, b)| a != b) {
            let [got, wanted] = [actual, expected].map(|buffer| buffer.words[word]);
            return Err(format!("word {word} of binding {} is {got:#x}, not {wanted:#x}", actual.binding));
        }
    }
    Ok(())
}

fn check_level(route: Route, level: &str, count: u64) {
    let mut failures = Vec::new();
    for mut rng in cases(&format!("hlsl {route:?} {level}"), count) {
        let mut program = generate::program(&mut rng);
        if route == Route::GpuClang {
            program.layout = rng.choice([Layout::Dx, Layout::Vulkan, Layout::Gl, Layout::Scalar]).unwrap();
            program.is_row_major = rng.bool();
        }
        let problem = |program: &Program| check(program, route, level, &mut rng.clone()).err();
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
    check_level(Route::Plugin, "-O3", 15);
}

#[test]
fn generated_programs_are_right_in_each_layout() {
    check_level(Route::GpuClang, "-O3", 20);
}

#[test]
fn generated_programs_are_right_at_o1() {
    check_level(Route::Plugin, "-O1", 10);
}

#[test]
fn generated_programs_are_right_without_optimization() {
    check_level(Route::Plugin, "-Od", 5);
}
