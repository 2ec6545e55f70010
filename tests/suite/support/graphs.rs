//! Random control-flow graphs, and the facts about them that expected results rest on.

use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Nested `if`, `while` and `switch`, and nothing else.
    Nested,
    /// With `break`, `continue`, `return` and fallthrough.
    Shader,
    /// With jumps to the end of any enclosing statement, as inlining and jump threading leave them.
    Threaded,
    /// Short forward jumps at random.
    Acyclic,
    /// Short jumps in both directions.
    Irreducible,
    /// Anything: repeated targets, many returns, endless loops.
    Wild,
}

use Family::*;
pub const FAMILIES: [Family; 6] = [Nested, Shader, Threaded, Acyclic, Irreducible, Wild];

/// Blocks are in reverse postorder. No successor is a return; three or more are a switch, default first.
pub struct Graph {
    pub successors: Vec<Vec<usize>>,
    /// One for each edge.
    pub predecessors: Vec<Vec<usize>>,
    pub dominator: Vec<usize>,
}

impl Graph {
    pub fn generate(family: Family, size: usize, rng: &mut Rng) -> Self {
        Self::new(&match family {
            Nested | Shader | Threaded => {
                let mut source = Source { family, rng, blocks: vec![vec![], vec![]], ends: Vec::new() };
                source.blocks[0] = vec![source.sequence(size, 1, Jumps::default())];
                source.blocks
            }
            Acyclic => tangle(size, 0.0, rng),
            Irreducible => tangle(size, 0.25, rng),
            Wild => wild(size, rng),
        })
    }

    /// Drops what block 0 does not reach.
    pub fn new(blocks: &[Vec<usize>]) -> Self {
        let (mut order, mut seen, mut stack) =
            (Vec::new(), vec![false; blocks.len()], vec![(0, blocks[0].iter())]);
        while let Some((block, rest)) = stack.last_mut() {
            match rest.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
                Some(&next) => stack.push((next, blocks[next].iter())),
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        let mut number = vec![0; blocks.len()];
        order.iter().enumerate().for_each(|(index, &block)| number[block] = index);
        let successors: Vec<Vec<usize>> =
            order.iter().map(|&block| blocks[block].iter().map(|&to| number[to]).collect()).collect();
        let mut predecessors = vec![Vec::new(); order.len()];
        for (from, targets) in successors.iter().enumerate() {
            targets.iter().for_each(|&to| predecessors[to].push(from));
        }
        // The first predecessor comes earlier, so it is a start that only needs raising.
        let dominator = predecessors.iter().map(|sources| sources.first().copied().unwrap_or(0)).collect();
        let mut graph = Self { successors, predecessors, dominator };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for block in 1..graph.len() {
                let common = graph.predecessors[block]
                    .iter()
                    .rev()
                    .copied()
                    .reduce(|a, b| graph.common_dominator(a, b))
                    .unwrap();
                changed |= std::mem::replace(&mut graph.dominator[block], common) != common;
            }
        }
        graph
    }

    pub fn len(&self) -> usize {
        self.successors.len()
    }

    fn common_dominator(&self, mut a: usize, mut b: usize) -> usize {
        while a != b {
            (a, b) = (self.dominator[a.max(b)], a.min(b));
        }
        a
    }

    pub fn is_header(&self, block: usize) -> bool {
        self.predecessors[block].iter().any(|&from| from >= block)
    }

    /// The header of each block's innermost natural loop, or 0. `None` if the graph is irreducible.
    /// A header gets the loop around its own.
    pub fn enclosing_loops(&self) -> Option<Vec<usize>> {
        let mut enclosing = vec![0; self.len()];
        for header in 1..self.len() {
            let mut work: Vec<usize> =
                self.predecessors[header].iter().copied().filter(|&from| from >= header).collect();
            if work.iter().any(|&latch| self.common_dominator(latch, header) != header) {
                return None;
            }
            while let Some(block) = work.pop() {
                if block != header && std::mem::replace(&mut enclosing[block], header) != header {
                    work.extend(&self.predecessors[block]);
                }
            }
        }
        Some(enclosing)
    }
}

#[derive(Clone, Copy, Default)]
struct Jumps {
    break_to: Option<usize>,
    continue_to: Option<usize>,
}

/// Writes statements back to front: each gets the block that follows it, and returns its first.
struct Source<'r> {
    family: Family,
    rng: &'r mut Rng,
    blocks: Vec<Vec<usize>>,
    /// The ends of all enclosing statements.
    ends: Vec<usize>,
}

impl Source<'_> {
    fn block(&mut self, successors: &[usize]) -> usize {
        self.blocks.push(successors.to_vec());
        self.blocks.len() - 1
    }

    fn sequence(&mut self, mut size: usize, mut next: usize, jumps: Jumps) -> usize {
        while size > 0 {
            let share = self.rng.usize(1..=size);
            next = if share < 3 { self.simple(next, jumps) } else { self.compound(share - 2, next, jumps) };
            size -= share;
        }
        next
    }

    fn simple(&mut self, next: usize, jumps: Jumps) -> usize {
        let plain = self.block(&[next]);
        if self.family == Nested || self.rng.bool() {
            return plain;
        }
        let far = self.ends.iter().copied().filter(|_| self.family == Threaded);
        let targets: Vec<usize> = far.chain(jumps.break_to).chain(jumps.continue_to).collect();
        let target =
            self.rng.choice(targets).filter(|_| self.rng.f32() < 0.85).unwrap_or_else(|| self.block(&[]));
        let jump = self.block(&[target]);
        self.block(&[jump, plain])
    }

    fn compound(&mut self, size: usize, next: usize, jumps: Jumps) -> usize {
        let (end, depth) = (self.block(&[next]), self.ends.len());
        self.ends.push(end);
        let targets = match self.rng.u8(..20) {
            0..10 => {
                let share = self.rng.usize(1..=size);
                vec![self.sequence(share, end, jumps), self.sequence(size - share, end, jumps)]
            }
            10..17 => {
                let header = self.block(&[]);
                let latch = self.block(&[header]);
                self.ends.push(latch);
                self.blocks[header] = vec![
                    self.sequence(size, latch, Jumps { break_to: Some(end), continue_to: Some(latch) }),
                    end,
                ];
                vec![header]
            }
            _ => {
                let (count, mut targets) = (self.rng.usize(2..=5), vec![end]);
                for _ in 0..count {
                    let falls = self.family != Nested && self.rng.u8(..4) == 0;
                    let after = if falls { *targets.last().unwrap() } else { end };
                    targets.push(self.sequence(
                        (size / count).max(1),
                        after,
                        Jumps { break_to: Some(end), ..jumps },
                    ));
                }
                targets
            }
        };
        self.ends.truncate(depth);
        self.block(&targets)
    }
}

fn tangle(size: usize, backwards: f32, rng: &mut Rng) -> Vec<Vec<usize>> {
    let mut blocks: Vec<Vec<usize>> = (1..size).map(|next| vec![next]).chain([vec![]]).collect();
    for (block, targets) in blocks.iter_mut().enumerate().take(size - 1).skip(1) {
        for _ in 0..[0, 1, 1, 1, 1, 3][rng.usize(..6)] {
            let range = if rng.f32() < backwards {
                block.saturating_sub(12).max(1)..block + 1
            } else {
                block + 1..size.min(block + 13)
            };
            let target = rng.usize(range);
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
    }
    blocks
}

fn wild(size: usize, rng: &mut Rng) -> Vec<Vec<usize>> {
    // Few back edges leave most graphs reducible, so that their lanes can be checked too.
    let backwards = [0.05, 0.15, 0.4][rng.usize(..3)];
    let targets = |block: usize| {
        let count =
            if block == 0 { rng.usize(1..4) } else { [0, 1, 1, 1, 2, 2, 2, 2, 2, 3, 5][rng.usize(..11)] };
        let target = |_| {
            if rng.f32() < backwards {
                rng.usize(1..=block.max(1))
            } else {
                rng.usize(block + 1..=size.min(block + 5))
            }
        };
        (0..count).map(target).collect()
    };
    (0..size).map(targets).chain([vec![]]).collect()
}
