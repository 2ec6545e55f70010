//! Builds the code of each choice: the number of its resource, and above that the index into an array of resources.

use rustc_hash::FxHashMap;

use super::variables::Variables;
use super::web::{Family, NodeId, Shape, Source, Web};
use crate::ir::{Builder, Editor, Inst, IntPredicate, Opcode, Session, Value};
use crate::utils::resources::Index;

pub struct Codes<'a> {
    web: &'a Web,
    built: FxHashMap<NodeId, Value>,
}

impl Family {
    /// How many of a code's low bits hold the number, if an index lies above them.
    fn shift(&self) -> u32 {
        self.numbers.len().next_power_of_two().trailing_zeros()
    }

    /// Takes a code apart.
    pub fn number(&self, build: Builder, code: Value) -> Value {
        if self.has_index {
            build.binary(Opcode::And, code, build.module().i32((1 << self.shift()) - 1))
        } else {
            code
        }
    }

    pub fn index(&self, build: Builder, code: Value) -> Value {
        build.binary(Opcode::LShr, code, build.module().i32(self.shift()))
    }

    fn join(&self, build: Builder, number: Value, index: Value) -> Value {
        build.binary(Opcode::Or, build.binary(Opcode::Shl, index, build.module().i32(self.shift())), number)
    }

    /// Whether the source is an element of an array that is chosen at run time.
    pub fn varies(&self, source: Source) -> bool {
        matches!(source, Source::Bound(_)) && self.numbers[&source].1.is_none()
    }
}

impl<'a> Codes<'a> {
    pub fn build(session: &Session, web: &'a Web, variables: &Variables) -> Self {
        let (mut codes, word) = (Self { web, built: FxHashMap::default() }, session.module().int_type(32));
        let edit = |inst: Inst| session.edit(inst.block().function());
        // Every cycle of the web holds a phi or a load, so those come first and get their inputs last.
        for id in web.encoded() {
            let code = match web.nodes[id].shape {
                Shape::Merge(phi) if phi.is_phi() => {
                    edit(phi).add_phi(phi.block(), word, phi.operand_count(), c"resource").value()
                }
                Shape::Load(load) => edit(load).before(load).load(word, load.operand(0)),
                _ => continue,
            };
            codes.built.insert(id, code);
        }
        web.encoded().for_each(|id| codes.build_from_inputs(session, id));
        for id in web.encoded() {
            let node = &web.nodes[id];
            match node.shape {
                Shape::Merge(phi) if phi.is_phi() => {
                    // All edges from one block must bring the same value.
                    let (editor, mut brought) = (edit(phi), FxHashMap::default());
                    let entries = phi.incoming().zip(&node.inputs).map(|((_, from), &input)| {
                        (
                            *brought
                                .entry(from)
                                .or_insert_with(|| codes.at(editor.before(from.terminator()), id, input)),
                            from,
                        )
                    });
                    editor.set_incoming(
                        codes.built[&id].as_inst().expect("it is a phi"),
                        entries.collect::<Vec<_>>(),
                    );
                }
                Shape::Memory(class) => {
                    for (&store, &input) in variables.classes[class].stores.iter().zip(&node.inputs) {
                        let editor = edit(store);
                        editor
                            .before(store)
                            .store(codes.at(editor.before(store), id, input), store.operand(1));
                    }
                }
                _ => {}
            }
        }
        codes
    }

    pub fn of(&self, choice: NodeId) -> Value {
        self.built[&choice]
    }

    fn build_from_inputs(&mut self, session: &Session, wanted: NodeId) {
        let web = self.web;
        let is_open = |codes: &Self, id: NodeId| {
            matches!(web.nodes[id].shape, Shape::Merge(_) | Shape::Alias | Shape::Derived(_))
                && !codes.built.contains_key(&id)
        };
        let mut work = vec![wanted];
        while let Some(&id) = work.last() {
            let node = &web.nodes[id];
            if !is_open(self, id) {
                work.pop();
            } else if let Some(&input) = node.inputs.iter().find(|&&input| is_open(self, input)) {
                work.push(input);
            } else {
                let inst = node.value.as_inst().expect("only an instruction has inputs");
                let editor = session.edit(inst.block().function());
                let build = editor.before(inst);
                let input = |index: usize| self.at(build, id, node.inputs[index]);
                let code = match node.shape {
                    Shape::Merge(select) => build.select(select.operand(0), input(0), input(1), c"resource"),
                    Shape::Derived(_) => self.renumber(build, id, input(0)),
                    _ => input(0),
                };
                self.built.insert(id, code);
            }
        }
    }

    /// The code of `input`, in the family of its `user`.
    fn at(&self, build: Builder, user: NodeId, input: NodeId) -> Value {
        let (family, module) = (self.web.family(user), build.module());
        match self.web.nodes[input].shape {
            Shape::Leaf(source, index) => {
                let number = module.i32(family.numbers[&source].0);
                index
                    .filter(|_| family.varies(source))
                    .map_or(number, |index| family.join(build, number, index.value))
            }
            Shape::Undefined => module.i32(0),
            _ => self.built[&input],
        }
    }

    /// The code of a derived handle, from that of the inner one.
    fn renumber(&self, build: Builder, id: NodeId, inner: Value) -> Value {
        let (web, module) = (self.web, build.module());
        let family = web.family(id);
        let number = family.number(build, inner);
        web.nodes[web.nodes[id].inputs[0]].sources.iter().fold(module.i32(0), |others, &source| {
            let outer = web.derived[&(id, source)];
            let mut code = module.i32(family.numbers[&outer].0);
            if family.varies(outer) {
                code = family.join(
                    build,
                    code,
                    family.numbers[&source].1.unwrap_or_else(|| family.index(build, inner)),
                );
            }
            let is_it = build.compare(IntPredicate::EQ, number, module.i32(family.numbers[&source].0), c"");
            build.select(is_it, code, others, c"resource")
        })
    }

    /// Names one of a choice's resources.
    pub fn name(&self, editor: &Editor, build: Builder, choice: NodeId, source: Source) -> Value {
        let family = self.web.family(choice);
        let named = match source {
            Source::Bound(resource) => {
                // Lanes may have chosen differently, and neither SPIR-V nor DXIL gives LLVM a uniformity analysis.
                let value = family.numbers[&source].1.unwrap_or_else(|| family.index(build, self.of(choice)));
                self.web.resources.make(
                    editor,
                    build,
                    resource,
                    Index { value, is_non_uniform: family.varies(source) },
                )
            }
            Source::Copied(inst) => copy(build, inst.value()),
            Source::Fixed(value) => value,
        };
        let ty = self.web.nodes[choice].value.ty();
        match named.ty() {
            own if own == ty => named,
            _ if ty.is_struct() => build.insert(ty.undef(), 0, named),
            _ => build.extract(named, 0),
        }
    }

    /// Removes the loads and stores of handles that codes have replaced.
    pub fn finish(self, session: &Session, variables: &Variables) {
        for id in self.web.encoded() {
            if let Shape::Memory(class) = self.web.nodes[id].shape {
                let class = &variables.classes[class];
                class
                    .loads
                    .iter()
                    .chain(&class.stores)
                    .for_each(|&old| session.edit(old.block().function()).remove(old));
                class.redeclare(session);
            }
        }
    }
}

/// It recurses over the few instructions of a [`Source::Copied`].
fn copy(build: Builder, value: Value) -> Value {
    let Some(inst) = value.as_inst() else { return value };
    let operands: Vec<Value> = inst.operands().map(|operand| copy(build, operand)).collect();
    build.rematerialize(inst, operands.into_iter().enumerate()).value()
}
