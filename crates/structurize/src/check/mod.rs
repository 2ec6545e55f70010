//! Checks a structured graph against SPIR-V's rules, and those of `SPV_KHR_maximal_reconvergence`.
//!
//! It starts from the definitions in section 2.11 of the specification and knows nothing of the planner, so it
//! can judge the output of any structurizer. Find the [`Constructs`], then call their `check_*` methods.

mod constructs;
mod reconvergence;
mod rules;
mod shapes;
mod violation;

pub use constructs::{Block, Constructs, Id, Place, Scope};
pub use reconvergence::Belongs;
pub use violation::{Declared, Problem, Violation};

type Result<T = ()> = std::result::Result<T, Violation>;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Hint, Limits, Merge, Terminator};

    /// `headers` has each header with its merge and, for a loop, its continue target.
    fn constructs(successors: &[&[usize]], headers: &[(usize, usize, Option<usize>)]) -> Constructs {
        let block = |(index, targets): (usize, &&[usize])| Block {
            terminator: match targets.len() {
                0 => Terminator::Return,
                1 | 2 => Terminator::Branch,
                _ => Terminator::Switch,
            },
            successors: targets.iter().map(|&to| Id::new(to)).collect(),
            merge: headers.iter().find(|header| header.0 == index).map(|&(_, block, continue_target)| {
                Merge { block, continue_target, hint: Hint::None, unroll_count: None }.map(Id::new)
            }),
        };
        Constructs::new(successors.iter().enumerate().map(block), Limits::SPIRV).unwrap()
    }

    fn problem(result: Result) -> Problem {
        result.unwrap_err().problem
    }

    #[test]
    fn a_diamond_needs_a_merge() {
        let diamond: &[&[usize]] = &[&[1, 2], &[3], &[3], &[]];
        assert_eq!(constructs(diamond, &[(0, 3, None)]).check_rules(), Ok(()));
        let violation = constructs(diamond, &[]).check_rules().unwrap_err();
        assert_eq!(violation.to_string(), "block 0 ends in a conditional branch without a selection merge");
    }

    #[test]
    fn an_edge_may_not_skip_a_merge() {
        let of = constructs(&[&[1, 4], &[2, 3], &[4], &[4], &[]], &[(0, 4, None), (1, 3, None)]);
        assert_eq!(problem(of.check_rules()), Problem::LeavesConstruct(Id::new(4)));
    }

    #[test]
    fn a_back_edge_needs_a_declared_loop() {
        let of = constructs(&[&[1], &[1]], &[]);
        assert_eq!(problem(of.check_rules()), Problem::UndeclaredLoop(Id::new(1)));
    }

    #[test]
    fn a_fallthrough_is_valid_but_has_no_single_exit_and_splits_lanes() {
        let of = constructs(&[&[3, 1, 2], &[2], &[3], &[]], &[(0, 3, None)]);
        assert_eq!(of.check_rules(), Ok(()));
        assert_eq!(problem(of.check_single_exit()), Problem::Jump(Id::new(2)));
        let convergent = [(Id::new(2), Belongs::ToLoop(None))];
        assert_eq!(problem(of.check_reconvergence(convergent)), Problem::SplitBySwitch(Id::new(0)));
    }
}
