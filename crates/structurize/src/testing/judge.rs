//! Structurizes a program, and asserts that the result is valid and does the same.

use std::convert::Infallible;

use rustc_hash::FxHashMap;

use super::machine::{Lane, Output};
use super::program::{Op, Program, Value};
use super::{Shape, Type};
use crate::check::{self, Belongs, Constructs, Id};
use crate::emit::{Block, Emitter, Exit, Label};
use crate::graph::{BlockId, Graph, Tree};
use crate::values::{Operand, Ssa, Values};
use crate::{Options, Structure, Terminator};

const LANES: u64 = 4;

impl Emitter<Program> for Vec<Block<Value, Type>> {
    type Error = Infallible;

    fn register_block(&mut self, _label: Label, _body: Option<BlockId>) {}

    fn emit_block(&mut self, block: Block<Value, Type>) -> Result<(), Infallible> {
        assert_eq!(block.label, self.len());
        self.push(block);
        Ok(())
    }
}

pub fn assert_right(shape: &Shape, options: Options) {
    assert_program_right(shape, &Program::new(shape), options);
}

pub fn assert_program_right(shape: &Shape, program: &Program, options: Options) {
    let (structure, mut spilled) = (Structure::new(shape.function(), options).unwrap(), program.clone());
    let (values, mut output) = (Values::plan_or_spill(&structure, &mut spilled).unwrap(), Vec::new());
    let Ok(()) = structure.emit(&spilled, &values, &mut output);

    let edges = output
        .iter()
        .flat_map(|block| block.exit.successors().into_iter().map(|to| (block.label.index(), to.index())));
    let graph = Graph::new(output.len(), edges);
    let dominators = graph.dominators();
    assert_eq!(check_control_flow(shape, &output, &graph, &dominators, options), Ok(()));
    assert_valid_ssa(&spilled, &output, &graph, &dominators);
    for seed in 0..LANES {
        assert_eq!(Lane::new(&spilled, seed).run_output(&output), Lane::new(program, seed).run_input(shape));
    }
}

fn check_control_flow(
    shape: &Shape,
    output: &Output,
    graph: &Graph,
    dominators: &Tree<BlockId>,
    options: Options,
) -> Result<(), check::Violation> {
    let id = |label: Label| Id::new(label.index());
    let blocks = output.iter().map(|block| check::Block {
        terminator: match block.exit {
            Exit::Branch(_) | Exit::Conditional { .. } => Terminator::Branch,
            Exit::Switch { .. } => Terminator::Switch,
            Exit::Return(_) => Terminator::Return,
            Exit::Unreachable => Terminator::Unreachable,
        },
        successors: block.exit.successors().into_iter().map(id).collect(),
        merge: block.merge.map(|merge| merge.map(id)),
    });
    let constructs = Constructs::new(blocks, options.limits)?;
    constructs.check_rules()?;
    constructs.check_dominance(graph, dominators)?;
    if options.rules.reachable_merges {
        constructs.check_reverse_postorder()?;
    }
    if options.rules.single_exit {
        constructs.check_single_exit()?;
    }

    let bodies: Vec<(BlockId, Id)> =
        output.iter().filter_map(|block| Some((block.body?, id(block.label)))).collect();
    let ids: FxHashMap<BlockId, Id> = bodies.iter().copied().collect();
    assert_eq!([bodies.len(), ids.len()], [shape.graph.len(); 2], "each block is emitted once");
    // The lanes of an irreducible cycle are the structurizer's choice.
    let is_reducible = shape.graph.is_reducible(&shape.dominators);
    let convergent = bodies.iter().filter(|&&(block, _)| shape.blocks[block].is_convergent());
    constructs.check_reconvergence(convergent.map(|&(block, id)| match is_reducible {
        true => (id, Belongs::ToLoop(shape.loops.innermost(block).map(|header| ids[&header]))),
        false => (id, Belongs::Anywhere),
    }))
}

/// Each phi has its block's predecessors and an allowed type, and each definition dominates its uses.
fn assert_valid_ssa(program: &Program, output: &Output, graph: &Graph, dominators: &Tree<BlockId>) {
    let mut homes: FxHashMap<Operand<Value>, Label> = FxHashMap::default();
    let mut uses: Vec<(Operand<Value>, Label)> = Vec::new();
    for block in output {
        let mut define = |value| assert_eq!(homes.insert(value, block.label), None);
        let predecessors = output.iter().filter(|from| from.exit.successors().contains(&block.label));
        for phi in &block.phis {
            assert!(
                phi.incoming.iter().map(|&(_, from)| from).eq(predecessors.clone().map(|from| from.label))
            );
            assert!(!program.forbids_phi(phi.ty));
            define(phi.result);
            uses.extend(&phi.incoming);
        }
        let mut read = |operand| uses.push((operand, block.label));
        for instruction in block.prologue.iter().chain(&block.epilogue) {
            define(Operand::Added(instruction.result));
            instruction.operands.iter().copied().for_each(&mut read);
        }
        for value in block.body.into_iter().flat_map(|body| program.definitions(body)) {
            let inst = program.inst(value);
            if !matches!(inst.op, Op::Phi(_) | Op::End) {
                define(Operand::Input(value));
                for &old in &inst.operands {
                    read(*block.replacements.get(&old).unwrap_or(&Operand::Input(old)));
                }
            }
        }
        match block.exit {
            Exit::Conditional { condition, .. } => read(condition.operand()),
            Exit::Switch { value, .. } | Exit::Return(Some(value)) => read(value),
            _ => {}
        }
    }
    for (operand, label) in uses {
        let is_constant = matches!(operand, Operand::Input(Value::Constant(..) | Value::Undefined(_)));
        if let Some(user) = graph.id(label.index()).filter(|_| !is_constant) {
            let home = graph.id(homes[&operand].index()).unwrap();
            assert!(dominators.contains(home, user), "{operand:?} does not dominate its use in {label:?}");
        }
    }
}
