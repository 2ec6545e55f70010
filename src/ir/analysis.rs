//! LLVM's analyses from the pass manager, copied into tables over a [`Cfg`] so that no edit can
//! leave them dangling. Ask for them before editing, or make a new `Cfg` after.

use index_vec::IndexVec;
use inkwell::llvm_sys::prelude::LLVMBasicBlockRef;

use super::bridge::{self, Query};
use super::{Block, BlockId, Cfg, Error, Result, Session, Tree};

/// SPIR-V's limit on nested constructs, and so ours on nested loops.
pub const MAX_NESTING: usize = 1023;

/// `LoopInfo` lists each block in every loop around it, so it is not asked about deeper nests.
const DEEP_NEST: usize = 32;

type Answers = IndexVec<BlockId, Option<BlockId>>;

/// LLVM's `LoopInfo`. A loop goes by its header.
pub struct NaturalLoops {
    enclosing: Answers,
    is_header: IndexVec<BlockId, bool>,
}

impl NaturalLoops {
    pub fn is_header(&self, block: BlockId) -> bool {
        self.is_header[block]
    }

    /// The innermost loop that holds the block and is not headed by it.
    pub fn enclosing(&self, block: BlockId) -> Option<BlockId> {
        self.enclosing[block]
    }

    pub fn innermost(&self, block: BlockId) -> Option<BlockId> {
        if self.is_header[block] { Some(block) } else { self.enclosing[block] }
    }

    /// The loops that hold the block, innermost first.
    pub fn around(&self, block: BlockId) -> impl Iterator<Item = BlockId> {
        std::iter::successors(self.innermost(block), |&header| self.enclosing[header])
    }
}

impl Session {
    fn ask(&self, cfg: &Cfg, question: unsafe extern "C" fn(Query, *mut LLVMBasicBlockRef)) -> Answers {
        let blocks: Vec<LLVMBasicBlockRef> = cfg.ids().map(|id| cfg.block(id).raw()).collect();
        let mut answers = vec![std::ptr::null_mut(); blocks.len()];
        let function = cfg.function().raw();
        let query = Query { analyses: self.analyses, function, blocks: blocks.as_ptr(), count: blocks.len() };
        // SAFETY: the manager, the function and its blocks are live, and both arrays hold `count`.
        unsafe { question(query, answers.as_mut_ptr()) };
        answers.into_iter().map(|raw| cfg.id(Block::new(raw)?)).collect()
    }

    pub fn dominators(&self, cfg: &Cfg) -> Tree<BlockId> {
        Tree::new(self.ask(cfg, bridge::gpuDominators))
    }

    /// A forest: its roots are the blocks that only the function's end post-dominates.
    pub fn post_dominators(&self, cfg: &Cfg) -> Tree<BlockId> {
        Tree::new(self.ask(cfg, bridge::gpuPostDominators))
    }

    /// The header of each block's innermost cycle, irreducible ones included.
    pub fn cycle_headers(&self, cfg: &Cfg) -> Answers {
        // `CycleInfo` is several times slower, and in a reducible graph finds just the loops.
        let dominators = self.dominators(cfg);
        let is_reducible =
            cfg.ids().all(|block| latches(cfg, &dominators, block).count() == cfg.retreating(block).len());
        match is_reducible.then(|| self.natural_loops(cfg, &dominators)) {
            Some(Ok(loops)) => cfg.ids().map(|block| loops.innermost(block)).collect(),
            _ => self.ask(cfg, bridge::gpuCycleHeaders),
        }
    }

    pub fn natural_loops(&self, cfg: &Cfg, dominators: &Tree<BlockId>) -> Result<NaturalLoops> {
        let is_header: IndexVec<BlockId, bool> =
            cfg.ids().map(|block| latches(cfg, dominators, block).next().is_some()).collect();
        let count = is_header.iter().filter(|&&header| header).count();
        let enclosing = match (count > DEEP_NEST).then(|| collapse_loops(cfg, dominators)) {
            Some((_, depth)) if depth > MAX_NESTING => {
                return Err(Error::at(cfg.function(), format!("loops nest more than {MAX_NESTING} deep")));
            }
            Some((enclosing, depth)) if depth > DEEP_NEST => enclosing,
            _ if count == 0 => cfg.table(None),
            _ => self.ask(cfg, bridge::gpuEnclosingLoops),
        };
        Ok(NaturalLoops { enclosing, is_header })
    }

    /// For each block that is on a cycle, one block that stands for the outermost such cycle.
    pub fn outermost_cycles(&self, cfg: &Cfg) -> Answers {
        if cfg.ids().all(|block| cfg.retreating(block).is_empty()) {
            return cfg.table(None);
        }
        self.ask(cfg, bridge::gpuOutermostCycles)
    }
}

fn latches(cfg: &Cfg, dominators: &Tree<BlockId>, header: BlockId) -> impl Iterator<Item = BlockId> {
    cfg.retreating(header).iter().copied().filter(move |&from| dominators.contains(header, from))
}

/// The loop around each block and the depth of the deepest nest, in near-linear time.
fn collapse_loops(cfg: &Cfg, dominators: &Tree<BlockId>) -> (Answers, usize) {
    let mut enclosing = cfg.table(None);
    let mut collapsed_into: IndexVec<BlockId, BlockId> = cfg.ids().collect();
    let mut height = cfg.table(0);
    for header in cfg.ids().rev() {
        let mut work: Vec<BlockId> = latches(cfg, dominators, header).collect();
        while let Some(mut block) = work.pop() {
            while collapsed_into[block] != block {
                collapsed_into[block] = collapsed_into[collapsed_into[block]];
                block = collapsed_into[block];
            }
            if block == header {
                height[header] = height[header].max(1);
            } else {
                collapsed_into[block] = header;
                enclosing[block] = Some(header);
                height[header] = height[header].max(height[block] + 1);
                work.extend(cfg.predecessors(block));
            }
        }
    }
    (enclosing, height.into_iter().max().unwrap_or(0))
}
