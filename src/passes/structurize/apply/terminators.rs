//! Writes the planned edges.

use gpu_structurize::plan::{Link, Node, NodeId, Role};
use gpu_structurize::values::Condition;

use super::Rewriter;
use super::instructions::NewValues;
use crate::dialects::structure::Annotations;
use crate::ir::{Block, Inst, IntPredicate, Opcode, Value};
use crate::utils::structure::mark;

impl Rewriter<'_> {
    pub(super) fn write_terminators(&self, made: &NewValues) {
        let mut guards = self.values.guards.iter();
        for &id in &self.plan.order {
            let node = &self.plan.nodes[id];
            let block = self.blocks[id].bottom;
            if node.role == Role::Block {
                self.redirect(block.terminator(), node);
                if node.is_switch {
                    let order = self.plan.case_order(id);
                    if !order.is_sorted() {
                        self.editor.permute_cases(block.terminator(), &order);
                    }
                }
                continue;
            }
            let at = self.editor.at_end(block).like(self.input.cfg.terminator(node.near));
            match (node.role, &node.links[..]) {
                (Role::Guard, _) => {
                    let guard = guards.next().expect("each guard has a branch");
                    let [yes, no] = guard.targets.map(|target| self.blocks[target].top);
                    at.branch_if(self.test(id, guard.condition, made), yes, no)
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
                mark(&self.editor, branch, Annotations::new(self.editor.module()).unreachable);
            }
            self.editor.remove(terminator);
            return;
        }
        for (index, &link) in
            node.links.iter().enumerate().filter(|(_, link)| link.destination != Some(link.to))
        {
            self.editor.set_successor(terminator, index, self.target(link));
        }
    }

    /// Computes a guard's condition.
    fn test(&self, guard: NodeId, condition: Condition<Value>, made: &NewValues) -> Value {
        let module = self.editor.module();
        let selector = made.get(condition.operand());
        let near = self.input.cfg.terminator(self.plan.nodes[guard].near);
        let at = self.editor.at_end(self.blocks[guard].bottom).like(near);
        match condition {
            Condition::IsTrue(_) => selector,
            Condition::Equals { number, .. } => {
                at.compare(IntPredicate::EQ, selector, module.i32(number), c"take")
            }
            Condition::InRange { first, count, .. } => {
                let offset = at.binary(Opcode::Sub, selector, module.i32(first));
                at.compare(IntPredicate::ULT, offset, module.i32(count), c"take")
            }
        }
    }
}
