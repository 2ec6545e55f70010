//! Which loop of the source each block was written in, for IR as clang emits it.
//!
//! A block that ends in `break` or `return` is on no cycle, so LLVM counts it as after its loop. But clang
//! emits blocks in the order of the source, and a loop's last back edge is at the end of its body. So a loop
//! holds the blocks from its header to its last latch.
//!
//! ```text
//! header:  br %mine, label %serve, label %next
//! serve:   call @WaveActiveSum                    ; between the two, so in the loop
//!          br label %done
//! next:    br label %header
//! done:
//! ```

use index_vec::IndexVec;

use crate::ir::{BlockId, Cfg, Result, Session, Tree};

pub struct SourceLoops {
    /// The header of the innermost loop around each block. A header is in its own loop.
    pub innermost: IndexVec<BlockId, Option<BlockId>>,
    /// For a header, the header of the loop around its own.
    pub parent: IndexVec<BlockId, Option<BlockId>>,
    /// Whether the block follows the last `continue` of a loop whose body ends in `break`. The code
    /// between a loop and a `do … while (0)` looks the same.
    pub is_guess: IndexVec<BlockId, bool>,
}

impl SourceLoops {
    /// `None` if the function has an irreducible cycle, as from a `case` label inside a loop, or if its
    /// blocks are not in clang's order.
    pub fn new(session: &Session, cfg: &Cfg) -> Result<Option<Self>> {
        let dominators = session.dominators(cfg);
        if !cfg.is_reducible(&dominators) {
            return Ok(None);
        }
        let natural = session.natural_loops(cfg, &dominators)?;
        let layout: Vec<BlockId> = cfg.function().blocks().filter_map(|block| cfg.id(block)).collect();
        let mut last = cfg.table(0);
        for (position, &block) in layout.iter().enumerate() {
            natural.around(block).for_each(|header| last[header] = position);
        }

        let post_dominators = session.post_dominators(cfg);
        let mut loops =
            Self { innermost: cfg.table(None), parent: cfg.table(None), is_guess: cfg.table(false) };
        // The loops that the walk is in, each with the position of its last block.
        let mut open: Vec<(BlockId, usize)> = Vec::new();
        for (position, &block) in layout.iter().enumerate() {
            while open
                .pop_if(|&mut (header, end)| end < position || !dominators.contains(header, block))
                .is_some()
            {}
            if natural.is_header(block) {
                loops.parent[block] = open.last().map(|&(header, _)| header);
                let tail = tail_of(cfg, &post_dominators, &layout[last[block]..]);
                tail.iter().for_each(|&block| loops.is_guess[block] = true);
                open.push((block, last[block] + tail.len()));
            }
            loops.innermost[block] = open.last().map(|&(header, _)| header);
        }
        // In any other order than clang's, a loop could come out smaller than its cycle.
        let around = |block| std::iter::successors(loops.innermost[block], |&header| loops.parent[header]);
        let holds_cycles = cfg.ids().all(|block| {
            natural.innermost(block).is_none_or(|header| around(block).any(|own| own == header))
        });
        Ok(holds_cycles.then_some(loops))
    }
}

/// In `while (true) { if (…) continue; …; break; }` the body goes on after the last latch, which `blocks`
/// starts with. It ends where all paths take a plain jump to a block that has no other way in.
fn tail_of<'a>(cfg: &Cfg, post_dominators: &Tree<BlockId>, blocks: &'a [BlockId]) -> &'a [BlockId] {
    let jumps = |block| cfg.successors(block).len() == 1;
    let [latch, first, ..] = *blocks else { return &[] };
    let is_else_of_latch = match *cfg.predecessors(first) {
        [branch] => branch < latch && !jumps(branch) && cfg.terminator(branch).is_branch() && jumps(latch),
        _ => false,
    };
    let is_break_target = |&block: &BlockId| matches!(*cfg.predecessors(block), [from] if jumps(from));
    let end = post_dominators.ancestors(first).skip(1).find(is_break_target).filter(|_| is_else_of_latch);
    end.and_then(|end| blocks.iter().position(|&block| block == end))
        .map_or(&[], |end| blocks.get(1..end).unwrap_or_default())
}
