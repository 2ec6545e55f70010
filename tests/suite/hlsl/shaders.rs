//! Runs each shader of tests/shaders at every level of optimization.
//!
//! A shader lists its buffers in comments. A number with a point is a `float`, and is compared to 1 part in 1,000.
//!
//! ```text
//! // STORAGE 1: 3 1 4 1.5      a structured buffer at binding 1; several at one binding are an array
//! // UNIFORM 0: 8              a constant buffer
//! // EXPECT 1: 6 2 8 3.0       what the first buffer at that binding holds afterwards
//! // GROUPS: 2                 how many workgroups run, if not one
//! //   9 2 6                   more numbers for the line above
//! ```

use super::{Route, run_shader};
use crate::support::tools::ROOT;
use crate::support::vulkan::Buffer;

fn word(number: &str) -> u32 {
    if number.contains('.') { number.parse::<f32>().unwrap().to_bits() } else { number.parse().unwrap() }
}

fn is_close(actual: u32, expected: &str) -> bool {
    let [got, wanted] = [actual, word(expected)].map(f32::from_bits);
    if expected.contains('.') {
        (got - wanted).abs() <= 1e-3 * wanted.abs().max(1.0)
    } else {
        actual == word(expected)
    }
}

fn check(source: &str, level: &str) -> Result<(), String> {
    let joined = source.replace("\n//   ", " ");
    let (mut buffers, mut expectations, mut groups) = (Vec::new(), Vec::new(), 1);
    for (head, numbers) in joined.lines().filter_map(|line| line.strip_prefix("// ")?.split_once(':')) {
        let (keyword, binding) = head.split_once(' ').unwrap_or((head, ""));
        let buffer = || Buffer::storage(word(binding), numbers.split_whitespace().map(word).collect());
        match keyword {
            "STORAGE" => buffers.push(buffer()),
            "UNIFORM" => buffers.push(Buffer { is_uniform: true, ..buffer() }),
            "EXPECT" => expectations.push((word(binding), Vec::from_iter(numbers.split_whitespace()))),
            "GROUPS" => groups = word(numbers.trim()),
            _ => {}
        }
    }
    assert!(!expectations.is_empty());
    run_shader(source, Route::Plugin, &[level, "-enable-16bit-types"], groups, &mut buffers)?;
    for (binding, expected) in expectations {
        let actual = &buffers.iter().find(|buffer| buffer.binding == binding).unwrap().words;
        assert_eq!(actual.len(), expected.len());
        if let Some(index) = (0..actual.len()).find(|&index| !is_close(actual[index], expected[index])) {
            return Err(format!(
                "word {index} of binding {binding} is {:#x}, not {}",
                actual[index], expected[index]
            ));
        }
    }
    Ok(())
}

#[test]
fn realistic_shaders_are_right_at_every_level() {
    let (mut count, mut failures) = (0, Vec::new());
    for path in std::fs::read_dir(format!("{ROOT}/tests/shaders")).unwrap().map(|entry| entry.unwrap().path())
    {
        let source = std::fs::read_to_string(&path).unwrap();
        for level in ["-Od", "-O1", "-O2", "-O3"] {
            failures.extend(
                check(&source, level).err().map(|error| format!("{} {level}: {error}", path.display())),
            );
        }
        count += 1;
    }
    assert!(count > 0 && failures.is_empty(), "{}", failures.join("\n"));
}
