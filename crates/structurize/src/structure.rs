//! Runs the phases that plan control flow, and holds their result.

use index_vec::IndexSlice;

use crate::graph::{BlockId, Graph, Tree};
use crate::layout::lay_out;
use crate::nest::LoopNest;
use crate::placement::{Placement, Strategy};
use crate::plan::{NodeId, Plan};
use crate::{BlockInfo, Error, Function, LoopHint, Merge, Options};

/// What is known about the function before any block is placed.
#[derive(Debug)]
pub(crate) struct Input<'a> {
    pub graph: &'a Graph,
    pub dominators: &'a Tree<BlockId>,
    pub blocks: &'a IndexSlice<BlockId, [BlockInfo]>,
    pub nest: LoopNest,
    pub options: Options,
    /// Whether the caller vouches for its analyses and its SSA form.
    pub is_trusted: bool,
}

/// The structured control flow of one function. [`Values`](crate::values::Values) adds the data flow.
#[derive(Debug)]
pub struct Structure<'a> {
    pub(crate) input: Input<'a>,
    pub(crate) plan: Plan,
}

impl<'a> Structure<'a> {
    /// Plans the structure. The same function and options always give the same result.
    pub fn new(function: Function<'a>, options: Options) -> Result<Self, Error> {
        Self::build(function, options, false)
    }

    /// Like [`new`](Self::new), for a compiler that has verified its IR. It saves checking the dominators, the loops and
    /// the tokens, and later the SSA form.
    ///
    /// # Panics
    /// It may, and so may the planning of values, if one of those is wrong.
    pub fn of_verified(function: Function<'a>, options: Options) -> Result<Self, Error> {
        Self::build(function, options, true)
    }

    fn build(function: Function<'a>, options: Options, is_trusted: bool) -> Result<Self, Error> {
        let limit = options.limits.nesting;
        function.validate(options.limits.cases)?;
        if !is_trusted {
            function.check_analyses()?;
        }
        let input = Input {
            graph: function.graph,
            dominators: function.dominators,
            blocks: IndexSlice::new(function.blocks),
            nest: LoopNest::new(function, limit)?,
            options,
            is_trusted,
        };
        let mut depth = 0;
        for strategy in [Strategy::FewBlocks, Strategy::ShallowNest] {
            let plan = lay_out(&input, &Placement::new(&input, strategy));
            depth = plan.depth();
            if depth <= limit {
                return Ok(Self { input, plan });
            }
        }
        Err(Error::ConstructsTooDeep { depth, limit })
    }

    /// The new graph, for a caller that edits its function in place. Others can use [`Self::emit`].
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The loop constructs, and the blocks that each must hold.
    pub fn loop_nest(&self) -> &LoopNest {
        &self.input.nest
    }

    /// The declaration of the loop that a node heads.
    pub fn loop_merge(&self, node: NodeId) -> Option<Merge<NodeId>> {
        let Input { blocks, nest, options, .. } = &self.input;
        let header = self.plan.nodes[node].loop_header?;
        let asked = nest.loops[header.id].header().map(|block| blocks[block].loop_hint);
        let LoopHint { hint, unroll_count } =
            options.forced_loop_hint.map(LoopHint::from).or(asked).unwrap_or_default();
        Some(Merge { block: header.merge, continue_target: Some(header.continue_target), hint, unroll_count })
    }

    /// The declaration of the selection or switch that a node heads.
    pub fn selection_merge(&self, node: NodeId) -> Option<Merge<NodeId>> {
        let block = self.plan.nodes[node].merge?;
        let asked = self.plan.block_of(node).map(|header| self.input.blocks[header].branch_hint);
        let hint = self.input.options.forced_branch_hint.or(asked).unwrap_or_default();
        Some(Merge { block, continue_target: None, hint, unroll_count: None })
    }
}

#[cfg(all(test, feature = "petgraph"))]
mod tests {
    use super::*;
    use crate::plan::Plan;
    use crate::testing::{Shape, assert_right};
    use crate::{Convergence, Hint, Limits, Rules, Terminator};

    fn limited(limits: Limits) -> Options {
        Options { limits, ..Options::default() }
    }

    fn error(shape: &Shape, limits: Limits) -> Error {
        Structure::new(shape.function(), limited(limits)).unwrap_err()
    }

    /// `if (..) .. else if (..) .. else ..`
    fn ladder(rungs: usize) -> Shape {
        let end = 2 * rungs + 1;
        let rung = |block: usize| {
            if block.is_multiple_of(2) && block + 1 < end { vec![block + 1, block + 2] } else { vec![end] }
        };
        Shape::new(&(0..end).map(rung).chain([vec![]]).collect::<Vec<_>>())
    }

    #[test]
    fn nested_statements_gain_no_block() {
        // while (1) { if (2) 3 else 4; 5 } 6
        let shape = Shape::new(&[&[1][..], &[2, 6], &[3, 4], &[5], &[5], &[7], &[], &[1]]);
        let structure = Structure::new(shape.function(), Options::default()).unwrap();
        assert_eq!(structure.plan().order.len(), shape.graph.len());
    }

    #[test]
    fn a_ladder_is_cut_only_if_it_nests_too_deep() {
        let shape = ladder(40);
        let depth = |limits| Structure::new(shape.function(), limited(limits)).unwrap().plan().depth();
        assert_eq!(depth(Limits { nesting: 40, chain_length: 4, ..Limits::SPIRV }), 40);
        let limits = Limits { nesting: 8, chain_length: 4, ..Limits::SPIRV };
        assert!(depth(limits) <= 8);
        for rules in [Rules::SPIRV, Rules::REACHABLE, Rules::STRICT] {
            assert_right(&shape, Options { rules, ..limited(limits) });
        }
    }

    #[test]
    fn refuses_what_is_past_a_limit() {
        let shallow = Limits { nesting: 1, ..Limits::SPIRV };
        assert_eq!(error(&ladder(3), shallow), Error::ConstructsTooDeep { depth: 3, limit: 1 });
        let loops = Shape::new(&[&[1][..], &[2], &[2, 3], &[1, 4], &[]]);
        assert_eq!(error(&loops, shallow), Error::LoopsTooDeep { limit: 1 });
        let switch = Shape::new(&[&[1, 1, 1][..], &[]]);
        assert_eq!(
            error(&switch, Limits { cases: 1, ..Limits::SPIRV }),
            Error::TooManyCases { block: 0, cases: 2, limit: 1 }
        );
    }

    #[test]
    fn refuses_malformed_functions() {
        assert_eq!(error(&Shape::new(&[[0]]), Limits::SPIRV), Error::BranchToEntry);
        let mut shape = Shape::new(&[&[1][..], &[]]);
        shape.blocks[0].terminator = Terminator::Return;
        assert_eq!(error(&shape, Limits::SPIRV), Error::WrongSuccessorCount { block: 0 });
        shape.blocks.pop();
        assert_eq!(error(&shape, Limits::SPIRV), Error::WrongBlockCount { found: 1, expected: 2 });
    }

    #[test]
    fn a_forced_hint_replaces_that_of_the_source() {
        let mut shape = Shape::new(&[&[1, 2][..], &[2], &[2, 3], &[]]);
        let header = shape.id(2);
        shape.blocks[0].branch_hint = Hint::DontFlattenOrUnroll;
        shape.blocks[header].loop_hint.unroll_count = Some(4);
        let hints = |options| {
            let structure = Structure::new(shape.function(), options).unwrap();
            let repeat = structure.loop_merge(Plan::node_of(header)).unwrap();
            (structure.selection_merge(Plan::ENTRY).unwrap().hint, repeat.hint, repeat.unroll_count)
        };
        assert_eq!(hints(Options::default()), (Hint::DontFlattenOrUnroll, Hint::None, Some(4)));
        let remove = Some(Hint::FlattenOrUnroll);
        let forced = Options { forced_branch_hint: remove, forced_loop_hint: remove, ..Options::default() };
        assert_eq!(hints(forced), (Hint::FlattenOrUnroll, Hint::FlattenOrUnroll, None));
    }

    #[test]
    fn a_barrier_is_no_continue_target() {
        let mut shape = Shape::new(&[&[1][..], &[2, 3], &[1], &[]]);
        let (header, last) = (Plan::node_of(shape.id(1)), shape.id(2));
        for (convergence, is_latch) in [(Convergence::Convergent, true), (Convergence::Barrier, false)] {
            shape.blocks[last].convergence = convergence;
            let merge = Structure::new(shape.function(), Options::default()).unwrap().loop_merge(header);
            assert_eq!(merge.unwrap().continue_target == Some(Plan::node_of(last)), is_latch);
        }
    }
}
