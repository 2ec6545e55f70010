//! Every small graph, and random larger ones, under each set of rules.

use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;

use super::{Shape, assert_right};
use crate::{Convergence, Limits, Options, Rules};

/// Calls `visit` with the successors of each graph of `count` reachable blocks, of which at most `switches` are
/// three-way switches. Blocks are numbered in the order of their first mention, so no graph comes twice.
fn for_each_graph(count: usize, switches: usize, visit: &mut impl FnMut(&[Vec<usize>])) {
    extend(&mut vec![Vec::new()], 1, count, switches, visit);
}

/// Tries each way to go on from `graph`, whose last block may still get successors.
fn extend(
    graph: &mut Vec<Vec<usize>>,
    mentioned: usize,
    count: usize,
    switches: usize,
    visit: &mut impl FnMut(&[Vec<usize>]),
) {
    let last = graph.len() - 1;
    if graph.len() < mentioned {
        graph.push(Vec::new());
        extend(graph, mentioned, count, switches, visit);
        graph.pop();
    } else if mentioned == count {
        visit(graph);
    }
    let left = match graph[last].len() {
        0 | 1 => switches,
        2 if switches > 0 => switches - 1,
        _ => return,
    };
    for target in 1..count.min(mentioned + 1) {
        graph[last].push(target);
        extend(graph, mentioned.max(target + 1), count, left, visit);
        graph[last].pop();
    }
}

/// Judges the graph under each named set of rules. Bit `n` of `convergent` is for block `n`.
fn judge(graph: &[Vec<usize>], convergent: u64, limits: Limits) {
    let mut shape = Shape::new(graph);
    for block in shape.graph.ids().filter(|&block| convergent >> shape.graph.original(block) & 1 == 1) {
        shape.blocks[block].convergence = Convergence::Convergent;
    }
    for rules in [Rules::SPIRV, Rules::REACHABLE, Rules::STRICT] {
        let options = Options { rules, limits, ..Options::default() };
        let outcome = catch_unwind(AssertUnwindSafe(|| assert_right(&shape, options)));
        assert!(outcome.is_ok(), "{graph:?} with the convergent blocks {convergent:#b}, under {options:?}");
    }
}

#[test]
fn the_enumeration_has_each_graph_once() {
    let mut graphs = Vec::new();
    for_each_graph(2, 0, &mut |graph| graphs.push(graph.to_vec()));
    let expected = [1, 2].map(|first| [0, 1, 2].map(|second| vec![vec![1; first], vec![1; second]]));
    assert_eq!(graphs, expected.concat());
}

#[test]
fn every_graph_of_five_blocks() {
    (1..=5).for_each(|count| for_each_graph(count, 0, &mut |graph| judge(graph, 0, Limits::SPIRV)));
}

#[test]
fn every_graph_of_four_blocks_with_a_switch() {
    let mut rng = Rng::with_seed(1);
    for count in 2..=4 {
        for_each_graph(count, 1, &mut |graph| judge(graph, rng.u64(..1 << count), Limits::SPIRV));
    }
}

#[test]
#[ignore = "takes about ten minutes with --release"]
fn every_graph_of_six_blocks_with_convergent_ones() {
    let mut rng = Rng::with_seed(1);
    for_each_graph(6, 0, &mut |graph| judge(graph, rng.u64(..1 << 6), Limits::SPIRV));
}

#[test]
fn random_graphs_with_and_without_spills() {
    let spilling = Limits { phi_operands_per_instruction: 0, min_phi_operands: 0, ..Limits::SPIRV };
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let count = rng.usize(6..24);
        let successors =
            |_| (0..[0, 1, 1, 2, 2, 2, 2, 4][rng.usize(..8)]).map(|_| rng.usize(1..count)).collect();
        let graph: Vec<Vec<usize>> = (0..count).map(successors).collect();
        judge(&graph, rng.u64(..) & rng.u64(..), if rng.bool() { spilling } else { Limits::SPIRV });
    }
}
