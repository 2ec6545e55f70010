//! Hands the structured function to the caller one block at a time, in an order that SPIR-V accepts.
//!
//! It is for a caller that writes a new function. One that edits its function in place reads
//! [`Structure::plan`] and the fields of [`Values`] instead.

use index_vec::{IndexVec, define_index_type, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::graph::{BlockId, Lists};
use crate::plan::{NodeId, Role};
use crate::values::{AddedId, Condition, GuardBranch, Operand, Operands, Operation, Ssa, Values};
use crate::{Merge, Structure, Terminator};

define_index_type! {
    /// A block of the output. Labels count up from 0 in the order of emission.
    pub struct Label = u32;
}

/// Receives a structured function from [`Structure::emit`].
pub trait Emitter<S: Ssa> {
    /// Why the emitter gave up.
    type Error;

    /// Announces a block, and which block of the input it holds. All blocks are announced in order before the
    /// first is emitted, so that branches and merges can name later ones.
    fn register_block(&mut self, label: Label, body: Option<BlockId>);

    /// Takes the next block. Each comes after its dominators.
    fn emit_block(&mut self, block: Block<S::Value, S::Type>) -> Result<(), Self::Error>;
}

/// One block of the output. The fields are in the order in which to write them.
#[derive(Clone, Debug)]
pub struct Block<V, T> {
    /// Its name.
    pub label: Label,
    /// All its phis, both the input's and added ones. Write no others.
    pub phis: Vec<Phi<V, T>>,
    /// Copies of values that cannot come through a phi.
    pub prologue: Vec<Instruction<V, T>>,
    /// The block of the input whose instructions go here, without its phis and its terminator.
    pub body: Option<BlockId>,
    /// What those instructions must read in place of a value. All other operands here are already replaced.
    pub replacements: FxHashMap<V, Operand<V>>,
    /// Selects and comparisons that compute arguments for the next block.
    pub epilogue: Vec<Instruction<V, T>>,
    /// The construct that the block heads.
    pub merge: Option<Merge<Label>>,
    /// Its terminator.
    pub exit: Exit<V>,
}

/// A phi to write.
#[derive(Clone, Debug)]
pub struct Phi<V, T> {
    /// The value that it defines. A phi of the input may now be in an added block.
    pub result: Operand<V>,
    /// Its type.
    pub ty: T,
    /// One operand for each predecessor, however many edges that has. It may be defined in a later block.
    pub incoming: Vec<(Operand<V>, Label)>,
}

/// An added instruction that is no phi.
#[derive(Clone, Debug)]
pub struct Instruction<V, T> {
    /// The value that it defines.
    pub result: AddedId,
    /// Its type.
    pub ty: T,
    /// What it does.
    pub operation: Operation<V>,
    /// What it reads.
    pub operands: Operands<V>,
}

/// A terminator to write.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "each variant describes its fields")]
pub enum Exit<V> {
    /// `OpBranch`.
    Branch(Label),
    /// `OpBranchConditional`, to the first of the `targets` if the `condition` holds. The two differ.
    Conditional { condition: Condition<V>, targets: [Label; 2] },
    /// `OpSwitch` on a `value`. The `cases` are in the order that SPIR-V's fallthrough needs.
    Switch { value: Operand<V>, default: Label, cases: Vec<(V, Label)> },
    /// `OpReturn` or `OpReturnValue`.
    Return(Option<Operand<V>>),
    /// `OpUnreachable`.
    Unreachable,
}

impl<V> Exit<V> {
    /// The target of each edge: true before false, and the default before the cases.
    pub fn successors(&self) -> Vec<Label> {
        match self {
            Self::Branch(target) => vec![*target],
            Self::Conditional { targets, .. } => targets.to_vec(),
            Self::Switch { default, cases, .. } => {
                std::iter::once(*default).chain(cases.iter().map(|&(_, target)| target)).collect()
            }
            Self::Return(_) | Self::Unreachable => Vec::new(),
        }
    }
}

impl Structure<'_> {
    /// Hands each block of the output to `emitter`. `values` must have been planned for this structure and `ssa`.
    pub fn emit<S: Ssa, E: Emitter<S>>(
        &self,
        ssa: &S,
        values: &Values<S>,
        emitter: &mut E,
    ) -> Result<(), E::Error> {
        let traversal = Traversal::new(self, ssa, values);
        for &node in &self.plan.order {
            let Labels { first, last } = traversal.labels[node];
            emitter.register_block(first, self.plan.block_of(node));
            if last != first {
                emitter.register_block(last, None);
            }
        }
        let mut guards = values.guards.iter().copied();
        for &node in &self.plan.order {
            let guard = (self.plan.nodes[node].role == Role::Guard).then(|| guards.next()).flatten();
            traversal.blocks(node, guard).try_for_each(|block| emitter.emit_block(block))?;
        }
        Ok(())
    }
}

/// The blocks of a node. They differ only for a [split](crate::plan::Node::is_split) loop header.
#[derive(Clone, Copy)]
struct Labels {
    /// Takes the incoming edges.
    first: Label,
    /// Ends in the node's terminator.
    last: Label,
}

/// The lists of [`Values`], indexed for look-up by node and by value.
struct Traversal<'a, S: Ssa> {
    structure: &'a Structure<'a>,
    ssa: &'a S,
    values: &'a Values<S>,
    labels: IndexVec<NodeId, Labels>,
    added: Lists<NodeId, AddedId>,
    replacements: IndexVec<BlockId, FxHashMap<S::Value, Operand<S::Value>>>,
    rewritten: FxHashMap<S::Value, &'a Operands<S::Value>>,
    /// The phi of the input that an added phi stands for. The emitter sees only the first.
    moved: FxHashMap<AddedId, S::Value>,
    /// The phis of the input that are no longer in their own block.
    removed: FxHashSet<S::Value>,
}

impl<'a, S: Ssa> Traversal<'a, S> {
    fn new(structure: &'a Structure, ssa: &'a S, values: &'a Values<S>) -> Self {
        let plan = &structure.plan;
        let mut next = Label::new(0);
        let mut labels = index_vec![Labels { first: next, last: next }; plan.nodes.len()];
        for &node in &plan.order {
            labels[node] = Labels { first: next, last: next + usize::from(plan.nodes[node].is_split) };
            next = labels[node].last + 1;
        }
        let used = values.added.iter_enumerated().filter(|(_, added)| added.is_used);
        let removed =
            values.moved.iter().map(|&(phi, _)| phi).chain(values.aliases.iter().map(|&(phi, _)| phi));
        let mut traversal = Self {
            structure,
            ssa,
            values,
            labels,
            added: Lists::new(plan.nodes.len(), used.map(|(id, added)| (added.node, id))),
            replacements: structure.input.graph.table(FxHashMap::default()),
            rewritten: values.rewritten.iter().map(|(phi, _, operands)| (*phi, operands)).collect(),
            moved: values.moved.iter().map(|&(phi, id)| (id, phi)).collect(),
            removed: removed.collect(),
        };
        for patch in &values.patches {
            let new = traversal.rename(patch.new);
            traversal.replacements[patch.block].insert(patch.old, new);
        }
        traversal
    }

    /// Calls a moved phi by the name that it has in the input.
    fn rename(&self, operand: Operand<S::Value>) -> Operand<S::Value> {
        match operand {
            Operand::Added(id) => self.moved.get(&id).map_or(operand, |&phi| Operand::Input(phi)),
            Operand::Input(_) => operand,
        }
    }

    /// What `block` must read for a value of the input.
    fn read(&self, value: S::Value, block: BlockId) -> Operand<S::Value> {
        self.replacements[block].get(&value).copied().unwrap_or(Operand::Input(value))
    }

    /// The one or two blocks of a node.
    fn blocks(
        &self,
        node: NodeId,
        guard: Option<GuardBranch<S::Value>>,
    ) -> impl Iterator<Item = Block<S::Value, S::Type>> {
        let (Labels { first, last }, body) = (self.labels[node], self.structure.plan.block_of(node));
        let [loop_merge, selection_merge] =
            [self.structure.loop_merge(node), self.structure.selection_merge(node)]
                .map(|merge| Some(merge?.map(|node| self.labels[node].first)));
        let (prologue, epilogue) = self
            .instructions(node)
            .partition(|instruction| matches!(instruction.operation, Operation::Copy(_)));
        let mut block = Block {
            label: first,
            phis: self.phis(node),
            prologue,
            body,
            replacements: body.map(|block| self.replacements[block].clone()).unwrap_or_default(),
            epilogue,
            merge: loop_merge.or(selection_merge),
            exit: self.exit(node, guard),
        };
        let second = (last != first).then(|| Block {
            label: last,
            phis: Vec::new(),
            prologue: Vec::new(),
            body: None,
            replacements: FxHashMap::default(),
            epilogue: std::mem::take(&mut block.epilogue),
            merge: selection_merge,
            exit: std::mem::replace(&mut block.exit, Exit::Branch(last)),
        });
        std::iter::once(block).chain(second)
    }

    fn instructions(&self, node: NodeId) -> impl Iterator<Item = Instruction<S::Value, S::Type>> {
        self.added[node].iter().filter_map(|&result| {
            let added = &self.values.added[result];
            (added.operation != Operation::Phi).then(|| Instruction {
                result,
                ty: added.ty,
                operation: added.operation,
                operands: added.operands.iter().map(|&operand| self.rename(operand)).collect(),
            })
        })
    }

    fn phis(&self, node: NodeId) -> Vec<Phi<S::Value, S::Type>> {
        let plan = &self.structure.plan;
        let edges = &plan.incoming[node];
        let phi = |result, ty, operands: &[Operand<S::Value>]| {
            let labelled = operands
                .iter()
                .zip(edges)
                .map(|(&operand, edge)| (self.rename(operand), self.labels[edge.from].last));
            let mut incoming: Vec<_> = labelled.collect();
            incoming.dedup_by_key(|&mut (_, from)| from);
            Phi { result: self.rename(result), ty, incoming }
        };

        let mut phis = Vec::new();
        let own = plan.block_of(node).into_iter().flat_map(|block| self.ssa.phis(block));
        for value in own.filter(|value| !self.removed.contains(value)) {
            let operands = self.rewritten.get(&value).map_or_else(
                // The phi has the predecessors that it had.
                || {
                    let old: FxHashMap<BlockId, S::Value> =
                        self.ssa.incoming(value).map(|(value, from)| (from, value)).collect();
                    edges
                        .iter()
                        .map(|edge| plan.nodes[edge.from].near)
                        .map(|from| self.read(old[&from], from))
                        .collect()
                },
                |&operands| operands.clone(),
            );
            phis.push(phi(Operand::Input(value), self.ssa.type_of(value), &operands));
        }
        for &id in &self.added[node] {
            let added = &self.values.added[id];
            if added.operation == Operation::Phi {
                phis.push(phi(Operand::Added(id), added.ty, &added.operands));
            }
        }
        phis
    }

    fn exit(&self, id: NodeId, guard: Option<GuardBranch<S::Value>>) -> Exit<S::Value> {
        let (Structure { input, plan }, ssa) = (self.structure, self.ssa);
        let (node, label) = (&plan.nodes[id], |node: NodeId| self.labels[node].first);
        if let Some(GuardBranch { condition, targets }) = guard {
            let condition = condition.map(|selector| self.rename(selector));
            return Exit::Conditional { condition, targets: targets.map(label) };
        }
        let block = node.near;
        match (node.role, node.distinct_links()) {
            (_, [default, cases @ ..]) if node.is_switch => {
                let case = |case: u32| (ssa.case_label(block, case as usize), label(cases[case as usize].to));
                Exit::Switch {
                    value: self.read(ssa.condition(block), block),
                    default: label(default.to),
                    cases: plan.case_order(id).into_iter().map(case).collect(),
                }
            }
            (_, [next]) => Exit::Branch(label(next.to)),
            (role, [yes, no]) => {
                // An added latch always takes its back edge.
                let tested = if role == Role::Block { ssa.condition(block) } else { ssa.bool(true) };
                let condition = Condition::IsTrue(self.read(tested, block));
                Exit::Conditional { condition, targets: [label(yes.to), label(no.to)] }
            }
            (Role::Block, _) if input.blocks[block].terminator == Terminator::Return => {
                Exit::Return(ssa.returned(block).map(|value| self.read(value, block)))
            }
            (Role::Exit, _) => Exit::Return(self.values.returned.map(|value| self.rename(value))),
            _ => Exit::Unreachable,
        }
    }
}
