//! The header, and what the interface says to bad input. `tests/install` of gpu-legalize runs the example.

use std::ffi::CStr;
use std::path::Path;
use std::ptr::null;

use gpu_structurize_c::*;

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs")).generate().unwrap();
    let mut made = Vec::new();
    bindings.write(&mut made);
    let path = root.join("include/gpu_structurize.h");
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &made).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == made, "run this test with UPDATE_HEADER=1");
}

fn block(terminator: u32, operand: u32, successors: &[u32], labels: &[u32]) -> GsBlock {
    GsBlock {
        terminator,
        operand,
        successors: successors.as_ptr(),
        successor_count: successors.len(),
        labels: labels.as_ptr(),
        convergence: 0,
        branch_hint: 0,
        loop_hint: 0,
        unroll_count: 0,
    }
}

fn value(block: u32, flags: u32, operands: &[u32], predecessors: &[u32]) -> GsValue {
    let (operands, operand_count) = (operands.as_ptr(), operands.len());
    GsValue { type_id: 1, block, flags, operands, operand_count, predecessors: predecessors.as_ptr() }
}

/// The status, the block and the value at fault, and the message.
fn call(
    blocks: &[GsBlock],
    values: &[GsValue],
    tokens: &[GsTokenUse],
    rules: u32,
) -> (GsStatus, u32, u32, String) {
    let function = GsFunction {
        blocks: blocks.as_ptr(),
        block_count: blocks.len(),
        values: values.as_ptr(),
        value_count: values.len(),
        token_uses: tokens.as_ptr(),
        token_use_count: tokens.len(),
        bool_type: 0,
        integer_type: 1,
        return_type: 1,
    };
    // SAFETY: the tests' lists outlive the call, and the result is freed once.
    unsafe {
        let result = gpu_structurize(&function, &GsOptions { rules, ..GsOptions::default() });
        let message = CStr::from_ptr((*result).message).to_str().unwrap().to_owned();
        let summary = ((*result).status, (*result).block, (*result).value, message);
        gpu_structurize_free(result);
        summary
    }
}

#[test]
fn an_error_names_the_callers_own_block_and_value() {
    // The blocks run in the order 0, 2, 1.
    let blocks =
        [block(GS_BRANCH, 0, &[2, 1], &[]), block(GS_RETURN, 1, &[], &[]), block(GS_BRANCH, 0, &[1], &[])];
    let values = [value(GS_NONE, 0, &[], &[]), value(1, GS_PHI, &[0], &[0])];
    let (status, at, value, message) = call(&blocks, &values, &[], 0);
    assert_eq!((status, at, value), (GsStatus::Malformed, 2, 1));
    assert_eq!(message, "the phi value 1 has no operand for block 2");
    assert_eq!(call(&[], &[], &[], 0).3, "the function has no block");
    let unlisted = GsBlock { successors: null(), successor_count: 1, ..block(GS_BRANCH, 0, &[], &[]) };
    assert_eq!(call(&[unlisted], &[], &[], 0).3, "block 0: successors is null, and should have 1 items");
}

#[test]
fn null_is_an_error_and_can_be_freed() {
    // SAFETY: null is allowed, and the result is freed once.
    unsafe {
        let result = gpu_structurize(null(), null());
        assert_eq!(((*result).status, (*result).block_count), (GsStatus::Malformed, 0));
        gpu_structurize_free(result);
        gpu_structurize_free(std::ptr::null_mut());
    }
}

#[test]
fn no_function_is_a_fault_of_the_library() {
    let mut statuses = Vec::new();
    for seed in 0..30_000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (count, value_count) = (rng.u32(1..7), rng.u32(2..7));
        // Most numbers are in range, so that most functions get past the first checks.
        let mut number =
            |range: std::ops::Range<u32>| if rng.u8(..100) == 0 { rng.u32(..9) } else { rng.u32(range) };
        let successors = Vec::from_iter((0..count).map(|_| {
            let length = if count == 1 { 0 } else { number(0..4) };
            Vec::from_iter((0..length).map(|_| number(1..count.max(2))))
        }));
        let labels = [0; 9];
        let blocks = Vec::from_iter(successors.iter().map(|targets| {
            let terminator = [GS_RETURN, GS_BRANCH, GS_BRANCH, GS_SWITCH][targets.len().min(3)];
            let operand = number(0..2) * number(0..value_count);
            GsBlock {
                convergence: number(0..3),
                ..block(terminator + number(0..1), operand, targets, &labels)
            }
        }));
        let lists = Vec::from_iter((1..value_count).map(|_| {
            let (home, flags) = (number(0..count), number(0..8));
            let from = Vec::from_iter((0..count).filter(|&from| successors[from as usize].contains(&home)));
            let length = if flags & GS_PHI == 0 { 1 } else { from.len() };
            (home, flags, Vec::from_iter((0..length).map(|_| number(0..2) * number(0..value_count))), from)
        }));
        let mut values = vec![value(GS_NONE, 0, &[], &[])];
        for (home, flags, operands, from) in &lists {
            values.push(GsValue { type_id: number(1..3), ..value(*home, *flags, operands, from) });
        }
        let tokens = Vec::from_iter(
            (0..number(0..2)).map(|_| GsTokenUse { defined: number(0..count), used: number(0..count) }),
        );
        let status = call(&blocks, &values, &tokens, number(0..8)).0;
        assert_ne!(status, GsStatus::InternalError, "seed {seed}");
        statuses.push(status);
    }
    for status in [GsStatus::Ok, GsStatus::Malformed, GsStatus::NeedsPhi] {
        assert!(statuses.iter().filter(|&&it| it == status).count() > 5, "few gave {status:?}");
    }
}
