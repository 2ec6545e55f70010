//! Programs full of bools print the same under `lli` before and after.

use std::collections::HashSet;

use crate::support::tools::{assert_unchanged, compile_c, execute, opt};
use crate::support::{bools, cases, fail};

const PROGRAMS: usize = 40;

fn check(vectors: &str) {
    let runtime = compile_c(
        "int printf(const char *, ...); int run(void); int main(void) { return run(); }
        void print(int hash) { printf(\"%d\\n\", hash); }",
    );
    let parameters = format!("<vectors={vectors};keep=kept>");
    for mut rng in cases(vectors, 1) {
        let source = bools::module((0..PROGRAMS).map(|_| rng.fork()), vectors == "pack");
        let output = opt(&format!("gpu-promote-bools{parameters},verify<gpu-bools>{parameters}"), &source);
        let (before, after) = (execute(&source, &runtime), execute(&output, &runtime));
        assert!(before.lines().collect::<HashSet<_>>().len() > PROGRAMS);
        if let Some(line) = before.lines().zip(after.lines()).position(|(old, new)| old != new) {
            fail(&source, &format!("@p{} behaves differently", line / 3));
        }
        assert_eq!(before, after);
        assert_unchanged(&format!("gpu-promote-bools{parameters}"), &output);
        output.split("\ndefine ").for_each(|function| refuse_cancelling_casts(&source, function));
    }
}

fn refuse_cancelling_casts(source: &str, function: &str) {
    let casts: Vec<Vec<&str>> = function.lines().map(|line| line.split_whitespace().collect()).collect();
    let results = |opcode, from, to| -> HashSet<&str> {
        casts
            .iter()
            .filter(|words| words.len() == 7 && [words[2], words[3], words[6]] == [opcode, from, to])
            .map(|words| words[0])
            .collect()
    };
    let (truncated, extended) = (results("trunc", "i8", "i1"), results("zext", "i1", "i8"));
    for words in casts.iter().filter(|words| words.len() == 7) {
        if (truncated.contains(words[0]) && extended.contains(words[4]))
            || (extended.contains(words[0]) && truncated.contains(words[4]))
        {
            fail(source, &format!("{} undoes {}", words[0], words[4]));
        }
    }
}

#[test]
fn packed_vectors_keep_behaviour_and_layout() {
    check("pack");
}

#[test]
fn widened_vectors_keep_behaviour() {
    check("widen");
}
