//! Feeds the crate functions with one fault each. None may panic, and each fault has its error.

use std::collections::HashSet;
use std::mem::discriminant;

use fastrand::Rng;
use index_vec::IndexVec;

use super::program::{Op, Value};
use super::{Program, Shape, assert_right};
use crate::check::{self, Constructs};
use crate::graph::{BlockId, Graph, NaturalLoops, Tree};
use crate::values::{ValueError, Values};
use crate::{BlockInfo, Error, Limits, Merge, Options, Structure, Terminator};

fn shape(rng: &mut Rng) -> Shape {
    let count = rng.usize(2..9);
    let successors = (0..count).map(|_| Vec::from_iter((0..rng.usize(..4)).map(|_| rng.usize(1..count))));
    Shape::new(&Vec::from_iter(successors))
}

/// Mostly a block of the shape, and sometimes one past the last.
fn block(rng: &mut Rng, shape: &Shape) -> BlockId {
    BlockId::new(rng.usize(..=shape.graph.len()))
}

fn error(shape: &Shape) -> Option<Error> {
    Structure::new(shape.function(), Options::default()).err()
}

#[test]
fn errors_have_the_callers_own_numbers() {
    // The blocks run in the order 0, 3, 2, 1.
    let mut shape = Shape::new(&[&[3][..], &[], &[1], &[2]]);
    shape.token_uses.push((shape.id(1), shape.id(3)));
    assert_eq!(error(&shape), Some(Error::TokenOutOfReach { defined: 1, used: 3 }));
    shape.blocks[1].terminator = Terminator::Return;
    assert_eq!(error(&shape), Some(Error::WrongSuccessorCount { block: 3 }));
    assert_eq!(error(&Shape::new(&[[0; 0]; 0])), Some(Error::NoBlock));
    assert_eq!(error(&Shape::new(&[[7]])), Some(Error::UnknownBlock { from: 0, to: 7 }));
    assert!(Graph::new(usize::MAX, []).check().is_err_and(Error::is_past_limit));
    assert_eq!(shape.graph.id(99), None);
}

#[test]
fn a_malformed_graph_is_an_error() {
    let mut seen = HashSet::new();
    for seed in 0..30_000 {
        let rng = &mut Rng::with_seed(seed);
        let mut shape = shape(rng);
        let count = shape.graph.len();
        match rng.u8(..5) {
            0 => {
                let mut parents =
                    IndexVec::from_iter(shape.graph.ids().map(|it| shape.dominators.parent(it)));
                parents[rng.usize(..count)] = rng.bool().then(|| block(rng, &shape));
                parents.truncate(count - rng.usize(..2));
                shape.dominators = Tree::new(parents);
                shape.loops = NaturalLoops::find(&shape.graph, &shape.dominators);
            }
            1 => {
                let enclosing =
                    (0..rng.usize(count - 1..=count)).map(|_| rng.bool().then(|| block(rng, &shape)));
                shape.loops =
                    NaturalLoops::new(enclosing.collect(), (0..count).map(|_| rng.bool()).collect());
            }
            2 => {
                shape.token_uses =
                    (0..rng.u8(1..3)).map(|_| (block(rng, &shape), block(rng, &shape))).collect()
            }
            3 => shape.blocks[rng.usize(..count)] = BlockInfo::new(Terminator::Return),
            _ => {
                let [nesting, cases, chain_length] =
                    [0; 3].map(|_| rng.choice([0, 1, 2, usize::MAX]).unwrap());
                let limits = Limits { nesting, cases, chain_length, ..Limits::SPIRV };
                let error = Structure::new(shape.function(), Options { limits, ..Options::default() }).err();
                assert!(error.is_none_or(Error::is_past_limit), "seed {seed}");
            }
        }
        match error(&shape) {
            Some(error) => _ = seen.insert(discriminant(&error)),
            None if shape.token_uses.is_empty() => assert_right(&shape, Options::default()),
            None => {}
        }
    }
    assert_eq!(seen.len(), 5);
}

#[test]
fn values_that_are_not_in_ssa_form_are_an_error() {
    let mut seen = HashSet::new();
    for seed in 0..10_000 {
        let rng = &mut Rng::with_seed(seed);
        let shape = shape(rng);
        let mut program = Program::new(&shape);
        let other = Value::Of(rng.choice(Vec::from_iter(program.insts.indices())).unwrap());
        let count = program.insts.len();
        let inst = &mut program.insts[rng.usize(..count)];
        match &mut inst.op {
            Op::Phi(from) if rng.bool() => _ = (from.pop(), inst.operands.pop()),
            Op::Phi(from) => _ = (from.push(block(rng, &shape)), inst.operands.push(other)),
            _ => inst.operands.push(other),
        }
        let structure = Structure::new(shape.function(), Options::default()).unwrap();
        if let Err(error) = Values::plan(&structure, &program) {
            assert!(!matches!(error, ValueError::TooManyPhis) && error.value().is_some(), "seed {seed}");
            seen.insert(discriminant(&error));
        }
    }
    assert_eq!(seen.len(), 3);
}

#[test]
fn the_checker_takes_any_blocks() {
    let mut verdicts = [0; 2];
    for seed in 0..100_000 {
        let rng = &mut Rng::with_seed(seed);
        let count = rng.usize(..6);
        let id = |rng: &mut Rng| check::Id::new(if rng.u8(..30) == 0 { count } else { rng.usize(..count) });
        let blocks = (0..count).map(|_| {
            let (terminator, edges) = rng
                .choice([
                    (Terminator::Return, 0),
                    (Terminator::Branch, 1),
                    (Terminator::Branch, 2),
                    (Terminator::Switch, 3),
                ])
                .unwrap();
            let edges = if rng.u8(..30) == 0 { 0 } else { edges };
            let merge = rng.bool().then(|| Merge {
                block: id(rng),
                continue_target: rng.bool().then(|| id(rng)),
                hint: Default::default(),
                unroll_count: None,
            });
            check::Block { terminator, successors: (0..edges).map(|_| id(rng)).collect(), merge }
        });
        let verdict = Constructs::new(Vec::from_iter(blocks), Limits::SPIRV).and_then(|it| it.check_rules());
        verdicts[usize::from(verdict.is_ok())] += 1;
    }
    assert!(!verdicts.contains(&0));
}
