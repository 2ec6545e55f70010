//! Builds for integers the phis, selects, loads and stores that the web has for handles.

use std::ffi::CStr;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::web::{Flow, NodeId, Web};
use crate::ir::{Builder, Inst, Session, Value};
use crate::utils::merges;

/// What the integer for a handle says.
pub trait Encoding {
    /// The name of new phis and selects.
    const NAME: &CStr;

    /// Whether a node's code is known without those of its inputs.
    fn is_direct(&self, id: NodeId) -> bool;

    /// The code of such a node, as `user` wants it.
    fn direct(&self, build: Builder, user: NodeId, id: NodeId) -> Value;

    /// The code of a [`Flow::Derived`] or a [`Flow::Indexed`], from those of its inputs.
    fn combine(&mut self, build: Builder, id: NodeId, inputs: &[Value]) -> Value;

    /// Where the code lies of the handle that a load or a store of a [`Flow::Memory`] accesses.
    fn address(&mut self, build: Builder, access: Inst) -> Value;
}

pub struct Codes<'a, E> {
    session: &'a Session,
    web: &'a Web,
    pub encoding: E,
    /// Memory has no code of its own.
    built: FxHashMap<NodeId, Option<Value>>,
    /// The phis that lack their entries, and the memory that lacks its stores.
    unfilled: Vec<NodeId>,
}

impl<'a, E: Encoding> Codes<'a, E> {
    /// Builds the codes of these nodes, and all that they need.
    pub fn build(
        session: &'a Session,
        web: &'a Web,
        encoding: E,
        wanted: impl Iterator<Item = NodeId>,
    ) -> Self {
        let mut codes = Self { session, web, encoding, built: FxHashMap::default(), unfilled: Vec::new() };
        wanted.for_each(|id| codes.require(id));
        while let Some(id) = codes.unfilled.pop() {
            codes.fill(id);
        }
        codes
    }

    /// The code of a node that has been built or is direct, for use in `user`.
    pub fn of(&self, build: Builder, user: NodeId, id: NodeId) -> Value {
        match self.built.get(&id) {
            Some(code) => code.expect("only a load reads memory"),
            None => self.encoding.direct(build, user, id),
        }
    }

    fn is_ready(&self, id: NodeId) -> bool {
        self.built.contains_key(&id) || self.encoding.is_direct(id)
    }

    /// Every cycle of the web holds a phi or memory, and those get their inputs last.
    fn require(&mut self, wanted: NodeId) {
        let mut work = vec![wanted];
        while let Some(&id) = work.last() {
            let node = &self.web.nodes[id];
            let phi_block = match node.flow {
                Flow::Join(block) => Some(block),
                Flow::Merge(phi) if phi.is_phi() => Some(phi.block()),
                _ => None,
            };
            if self.is_ready(id) {
                work.pop();
            } else if phi_block.is_some() || node.flow == Flow::Memory {
                let word = self.session.module().int_type(32);
                let phi = phi_block.map(|block| {
                    self.session.edit(block.function()).add_phi(block, word, node.inputs.len(), E::NAME)
                });
                self.built.insert(id, phi.map(Inst::value));
                self.unfilled.push(id);
            } else if let Some(&input) = node.inputs.iter().find(|&&input| !self.is_ready(input)) {
                work.push(input);
            } else {
                let code = self.compute(id);
                self.built.insert(id, Some(code));
            }
        }
    }

    fn compute(&mut self, id: NodeId) -> Value {
        let node = &self.web.nodes[id];
        let inst = if let Flow::Indexed(access, _) = node.flow {
            access
        } else {
            node.inst().expect("it has inputs")
        };
        let editor = self.session.edit_at(inst);
        let build = editor.before(inst);
        if self.web.nodes[node.inputs[0]].flow == Flow::Memory {
            return build.load(editor.module().int_type(32), self.encoding.address(build, inst));
        }
        let inputs: Vec<Value> = node.inputs.iter().map(|&input| self.of(build, id, input)).collect();
        match node.flow {
            Flow::Merge(select) => build.select(select.operand(0), inputs[0], inputs[1], E::NAME),
            Flow::Derived(_) | Flow::Indexed(..) => self.encoding.combine(build, id, &inputs),
            _ => inputs[0],
        }
    }

    fn fill(&mut self, id: NodeId) {
        let node = &self.web.nodes[id];
        node.inputs.iter().for_each(|&input| self.require(input));
        if let Some(phi) = self.built[&id] {
            let editor = self.session.edit(phi.owner().expect("a phi is in a function"));
            let sources = node.carriers.iter().map(|branch| branch.block());
            return merges::fill(&editor, &[phi], sources, |build, edge| {
                smallvec![self.of(build, id, node.inputs[edge])]
            });
        }
        for (&store, &input) in node.carriers.iter().zip(&node.inputs) {
            let editor = self.session.edit_at(store);
            let build = editor.before(store);
            build.store(self.of(build, id, input), self.encoding.address(build, store));
        }
    }
}
