//! LLVM's analyses from the pass manager, copied into tables over a [`Cfg`] so that no edit can
//! leave them dangling. Ask for them before editing, or make a new `Cfg` after.

use index_vec::IndexVec;
use inkwell::llvm_sys::prelude::LLVMBasicBlockRef;

use super::bridge::{self, Query};
use super::{Block, BlockId, Cfg, NaturalLoops, Result, Session, Tree, bail};

/// SPIR-V's limit on nested constructs, and so ours on nested loops.
const MAX_NESTING: usize = gpu_structurize::Limits::SPIRV.nesting;

/// `LoopInfo` lists each block in every loop around it, so it is not asked about deeper nests.
const DEEP_NEST: usize = 32;

/// `CycleInfo` too lists each block in every cycle around it. So many entries take about 1 GB.
const MAX_CYCLE_ENTRIES: usize = 100_000_000;

type Answers = IndexVec<BlockId, Option<BlockId>>;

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
    pub fn cycle_headers(&self, cfg: &Cfg) -> Result<Answers> {
        // `CycleInfo` is several times slower, and in a reducible graph finds just the loops.
        let dominators = self.dominators(cfg);
        let is_reducible = cfg.is_reducible(&dominators);
        if let Some(Ok(loops)) = is_reducible.then(|| self.natural_loops(cfg, &dominators)) {
            return Ok(cfg.ids().map(|block| loops.innermost(block)).collect());
        }
        let outermost = self.outermost_cycles(cfg);
        let mut sizes = cfg.table(0);
        outermost.iter().flatten().for_each(|&cycle| sizes[cycle] += 1);
        let headers = cfg.ids().filter(|&block| !cfg.retreating(block).is_empty());
        if headers.filter_map(|header| Some(sizes[outermost[header]?])).sum::<usize>() > MAX_CYCLE_ENTRIES {
            bail!(cfg.function(), "too many cycles overlap for LLVM's analysis of them");
        }
        Ok(self.ask(cfg, bridge::gpuCycleHeaders))
    }

    pub fn natural_loops(&self, cfg: &Cfg, dominators: &Tree<BlockId>) -> Result<NaturalLoops> {
        let is_header: IndexVec<BlockId, bool> =
            cfg.ids().map(|block| cfg.latches(dominators, block).next().is_some()).collect();
        let count = is_header.iter().filter(|&&header| header).count();
        if count > DEEP_NEST {
            let loops = NaturalLoops::find(cfg, dominators);
            let depth = loops.depth();
            if depth > MAX_NESTING {
                bail!(cfg.function(), "loops nest more than {MAX_NESTING} deep");
            } else if depth > DEEP_NEST {
                return Ok(loops);
            }
        }
        let enclosing = if count == 0 { cfg.table(None) } else { self.ask(cfg, bridge::gpuEnclosingLoops) };
        Ok(NaturalLoops::new(enclosing, is_header))
    }

    /// For each block that is on a cycle, one block that stands for the outermost such cycle.
    pub fn outermost_cycles(&self, cfg: &Cfg) -> Answers {
        if cfg.ids().all(|block| cfg.retreating(block).is_empty()) {
            return cfg.table(None);
        }
        self.ask(cfg, bridge::gpuOutermostCycles)
    }
}
