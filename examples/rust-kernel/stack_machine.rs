//! A kernel in plain Rust: each invocation runs one program on its own number.
//!
//!     rustc --edition 2024 --crate-type lib -O --emit llvm-bc examples/rust-kernel/stack_machine.rs
//!     ./gpu-clang --vulkan --kernel evaluate stack_machine.bc -o stack_machine.spv

#![no_std]

unsafe extern "C" {
    /// The plugin gives OpenCL's work-item functions their bodies.
    safe fn get_global_id(dimension: u32) -> usize;
}

enum Step {
    Push(u32),
    Copy { depth: usize },
    Add,
    Divide,
    Scale(f32),
}

/// For each kind of scaling: its divisor, and what it multiplies by.
static SCALES: [(u8, u32); 3] = [(2, 3), (10, 7), (255, 100_000)];

fn decode(word: u32) -> Option<Step> {
    let [kind, operand @ ..] = word.to_le_bytes();
    let number = operand.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte));
    Some(match kind {
        0 => Step::Push(number),
        1 => Step::Copy { depth: number as usize },
        2 => Step::Add,
        3 => Step::Divide,
        4 => SCALES.get(number as usize).map(|&(below, above)| Step::Scale(above as f32 / f32::from(below)))?,
        _ => return None,
    })
}

/// Each slice is a buffer, and its length a value. An index out of bounds panics, which ends only its own invocation.
#[unsafe(no_mangle)]
pub fn evaluate(numbers: &mut [u32], program: &[u32]) {
    let own = &mut numbers[get_global_id(0)];
    let mut stack = [*own; 8];
    let mut top = 0usize;
    for step in program.iter().copied().map_while(decode) {
        let below = top.wrapping_sub(1);
        let (place, value) = match step {
            Step::Push(number) => (top + 1, number),
            Step::Copy { depth } => (top + 1, stack[top.wrapping_sub(depth)]),
            Step::Add => (below, stack[below].saturating_add(stack[top])),
            Step::Divide => (below, stack[below] / stack[top]),
            Step::Scale(factor) => (top, (stack[top] as f32 * factor) as u32),
        };
        stack[place] = value;
        top = place;
    }
    *own = stack[..=top].iter().copied().max().unwrap_or(0);
}
