//! Writes the planned edges.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Site;
use super::steps::Made;
use crate::ir::{Block, Inst, IntPredicate, Opcode, Value};
use crate::passes::structure::Annotations;
use crate::passes::structurize::plan::{Link, Node, NodeId, Plan, Role};

/// Which case falls into which, by their entries.
struct Fallthroughs {
    into: FxHashMap<NodeId, NodeId>,
    from: FxHashMap<NodeId, NodeId>,
}

impl Site<'_> {
    pub(super) fn write_terminators(&self, made: &Made) {
        let pairs = self.plan.fallthroughs.iter().copied();
        let fallthroughs = Fallthroughs {
            into: pairs.clone().collect(),
            from: pairs.map(|(from, into)| (into, from)).collect(),
        };
        let mut selectors = self.values.tested.iter().map(|&(_, selector)| made.get(selector));
        for &id in &self.plan.order {
            let (node, block) = (&self.plan.nodes[id], self.blocks[id].bottom);
            if node.role == Role::Block {
                self.redirect(block.terminator(), node);
                if node.is_switch {
                    self.order_cases(block.terminator(), &node.links[1..], &fallthroughs);
                }
                continue;
            }
            let at = self.editor.at_end(block).like(self.input.cfg.terminator(node.near));
            match (node.role, &node.links[..]) {
                (Role::Guard, &[taken, rest]) => {
                    let (condition, takes) = self.test(id, selectors.next().expect("each guard has one"));
                    let [yes, no] = if takes { [taken, rest] } else { [rest, taken] };
                    at.branch_if(condition, self.target(yes), self.target(no))
                }
                (_, &[back, merge]) => {
                    at.branch_if(self.editor.module().bool(true), self.target(back), self.target(merge))
                }
                (_, &[next]) => at.branch(self.target(next)),
                (Role::Exit, _) => at.ret(self.values.returned.map(|source| made.get(source))),
                _ => at.unreachable(),
            };
        }
    }

    fn target(&self, link: Link) -> Block {
        self.blocks[link.to].top
    }

    fn redirect(&self, terminator: Inst, node: &Node) {
        if let [link] = *node.distinct_links()
            && (node.is_collapsed() || matches!(terminator.opcode(), Opcode::Return | Opcode::Unreachable))
        {
            let branch = self.editor.before(terminator).branch(self.target(link));
            self.editor.copy_metadata(branch, terminator);
            if terminator.opcode() == Opcode::Unreachable {
                Annotations::new(self.editor.module()).mark_unreachable(&self.editor, branch);
            }
            self.editor.remove(terminator);
            return;
        }
        for (index, &link) in node.links.iter().enumerate().filter(|(_, link)| link.goal != Some(link.to)) {
            self.editor.set_successor(terminator, index, self.target(link));
        }
    }

    /// A guard's condition, and whether it is true for the lanes that take its first link.
    fn test(&self, guard: NodeId, selector: Value) -> (Value, bool) {
        let (node, module, selectors) =
            (&self.plan.nodes[guard], self.editor.module(), &self.values.selectors);
        let at = self.editor.at_end(self.blocks[guard].bottom).like(self.input.cfg.terminator(node.near));
        let single =
            [true, false].into_iter().zip(&node.links).find_map(|(takes, link)| Some((takes, link.goal?)));
        let Some((takes, goal)) = single else {
            // Both links have several goals, so the first leads to the header of an irreducible loop.
            let nest = &self.input.nest;
            let entries =
                &nest.loops[nest.dispatched[node.near].expect("the guard is named after it")].entries;
            let range = selectors.range(Plan::node_of(entries[0]), entries.len());
            let offset = at.binary(Opcode::Sub, selector, module.i32(range.start));
            return (at.compare(IntPredicate::ULT, offset, module.i32(range.len() as u32), c"take"), true);
        };
        let wanted = selectors.constant(module, guard, goal);
        if wanted.ty().integer_width() == Some(1) {
            (selector, takes == (wanted == module.bool(true)))
        } else {
            (at.compare(IntPredicate::EQ, selector, wanted, c"take"), takes)
        }
    }

    /// SPIR-V wants a target's labels in a row, and a case right before the one that it falls into.
    fn order_cases(&self, switch: Inst, cases: &[Link], fallthroughs: &Fallthroughs) {
        let mut labels: FxHashMap<NodeId, smallvec::SmallVec<[u32; 2]>> = FxHashMap::default();
        (0..).zip(cases).for_each(|(index, case)| labels.entry(case.to).or_default().push(index));
        let (mut order, mut done) = (Vec::with_capacity(cases.len()), FxHashSet::default());
        for case in cases {
            if done.contains(&case.to) {
                continue;
            }
            let first =
                std::iter::successors(Some(case.to), |entry| fallthroughs.from.get(entry).copied()).last();
            for entry in std::iter::successors(first, |entry| fallthroughs.into.get(entry).copied()) {
                done.insert(entry);
                order.extend(labels.get(&entry).into_iter().flatten());
            }
        }
        if !order.is_sorted() {
            self.editor.permute_cases(switch, &order);
        }
    }
}
