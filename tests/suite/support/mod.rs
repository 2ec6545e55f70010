//! What the tests and the benchmarks share.

pub mod bools;
pub mod dimensions;
pub mod graphs;
pub mod interpreter;
pub mod kernels;
pub mod program;
pub mod scaled;
#[cfg(with_vulkan)]
pub mod shader_dimensions;
pub mod text;
pub mod tools;
#[cfg(with_vulkan)]
pub mod vulkan;

use fastrand::Rng;

fn setting(name: &str) -> u64 {
    std::env::var(name).map_or(1, |text| text.parse().unwrap_or_else(|_| panic!("{name} is not a number")))
}

/// A generator for each of `count` cases of the test `name`.
pub fn cases(name: &str, count: u64) -> impl Iterator<Item = Rng> + use<> {
    let mut seeds = Rng::with_seed(
        name.bytes().fold(setting("GPU_TEST_SEED"), |seed, byte| seed.wrapping_mul(131) ^ u64::from(byte)),
    );
    (0..count * setting("GPU_TEST_SCALE")).map(move |_| seeds.fork())
}

/// Keeps the input of a failed test for a closer look.
pub fn keep(input: &str, suffix: &str) -> std::path::PathBuf {
    let file =
        tempfile::Builder::new().prefix("failed-").suffix(suffix).disable_cleanup(true).tempfile().unwrap();
    std::fs::write(&file, input).unwrap();
    file.path().to_owned()
}

pub fn fail(input: &str, problem: &str) -> ! {
    panic!("{}: {problem}", keep(input, ".ll").display());
}
