//! Checks that the constructs group the lanes at each convergent operation as the program means them to be.
//!
//! Under maximal reconvergence, lanes run a block together if they are in the same iteration of each loop
//! construct around it, and came through the same cases.

use index_vec::{IndexVec, index_vec};

use super::{Constructs, Id, Problem, Result, Scope};

/// The loop whose iterations group the lanes of a convergent operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Belongs {
    /// The loop with this header, or no loop.
    ToLoop(Option<Id>),
    /// The loop around this block, which defines the operation's convergence token.
    WithToken(Id),
    /// The operation defines a loop's token from the outer token of this block. In a loop header, that token
    /// must come from the next loop out.
    InsideToken(Id),
    /// Any loop will do.
    Anywhere,
}

impl Constructs {
    /// Checks each convergent operation, given as its block and the loop that it belongs to.
    pub fn check_reconvergence(&self, operations: impl IntoIterator<Item = (Id, Belongs)>) -> Result {
        let splitting = splitting_switches(self);
        let loop_of = |block: Id| {
            if self.continue_of(block).is_some() { Some(block) } else { self.place(block).innermost_loop }
        };
        for (block, belongs) in operations {
            let is_in_right_loop = match belongs {
                Belongs::InsideToken(token) if loop_of(block) == Some(block) => {
                    self.place(block).innermost_loop == loop_of(token)
                }
                Belongs::InsideToken(token) | Belongs::WithToken(token) => loop_of(block) == loop_of(token),
                Belongs::ToLoop(header) => loop_of(block) == header,
                Belongs::Anywhere => true,
            };
            if !is_in_right_loop {
                return Err(Problem::WrongLoop.at(block));
            } else if let Some(switch) = splitting[block] {
                return Err(Problem::SplitBySwitch(switch).at(block));
            }
        }
        Ok(())
    }
}

/// For each block, a switch around it whose lanes may reach it with different switch values.
/// Only lanes with equal switch values are sure to run together.
fn splitting_switches(of: &Constructs) -> IndexVec<Id, Option<Id>> {
    // A default stands for many switch values, so it counts as two edges.
    let mut entries: IndexVec<Id, usize> = index_vec![0; of.merges.len()];
    for from in of.reachable() {
        for (index, &to) in of.successors[from].iter().enumerate() {
            if !of.is_back_edge(from, to) {
                entries[to] += 1 + usize::from(index == 0 && of.is_switch(from));
            }
        }
    }
    let mut splitting = index_vec![None; of.merges.len()];
    for &block in of.dominators.preorder() {
        splitting[block] = match of.place(block).scope {
            Scope::Case { switch, entry } if entry == block && entries[block] > 1 => Some(switch),
            _ => of.dominators.parent(block).and_then(|parent| splitting[parent]),
        };
    }
    splitting
}
