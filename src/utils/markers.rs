//! Inserts markers: at instructions, on edges and before returns, with convergence tokens where needed.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::terminators;
use crate::dialects::convergence::{ANCHOR, ENTRY, LOOP, TokenKind, start_of, token_kind};
use crate::ir::{Block, BlockId, Cfg, Editor, Function, Inst, Result, Session, Type, Value, bail};

#[derive(Clone)]
pub enum Point {
    Before(Inst),
    /// On all edges from these blocks to that one.
    Entering(Vec<BlockId>, BlockId),
    /// Before the one return that these returning blocks will share.
    Returning(Vec<BlockId>),
}

impl Point {
    pub fn after(inst: Inst) -> Self {
        Self::Before(inst.next().expect("calls that end a block are refused"))
    }

    pub fn start(cfg: &Cfg, block: BlockId) -> Self {
        Self::Before(start_of(cfg.block(block)))
    }
}

/// Edges of `invoke`, `indirectbr` and `callbr` cannot all take a marker.
pub fn refuse_unsupported(session: &Session, cfg: &Cfg) -> Result {
    terminators::refuse_unsupported(session, cfg, "whose edges cannot take a marker", |_| None)
}

/// All that is needed to insert one function's markers, so that inserting them cannot fail.
pub struct Markers<'c> {
    cfg: &'c Cfg,
    names: [&'static str; 2],
    arguments: Vec<Value>,
    /// The markers, in the order in which they run where they share a point. Each says whether it opens a region.
    points: Vec<(Point, bool)>,
    tokens: Option<Tokens>,
}

impl<'c> Markers<'c> {
    /// `names` are those of the opening and the closing marker.
    pub fn new(
        session: &Session,
        cfg: &'c Cfg,
        names: [&'static str; 2],
        arguments: Vec<Value>,
        points: Vec<(Point, bool)>,
    ) -> Result<Self> {
        let module = session.module();
        let this = Self { cfg, names, arguments, points, tokens: Tokens::new(session, cfg)? };
        if let Some(name) = names.iter().find(|name| !module.can_declare(name, this.signature())) {
            bail!(cfg.function(), "@{name} is already declared with another type");
        }
        for (point, _) in &this.points {
            let returns: Vec<Inst> = match point {
                Point::Before(inst) => vec![*inst],
                Point::Returning(blocks) => blocks.iter().map(|&block| cfg.terminator(block)).collect(),
                Point::Entering(..) => Vec::new(),
            };
            if let Some(&inst) = returns.iter().find(|inst| inst.follows_must_tail_call()) {
                bail!(inst, "a marker would have to follow a musttail call");
            }
        }
        Ok(this)
    }

    fn signature(&self) -> Type {
        self.cfg.function().module().void_type().function_taking(&self.arguments)
    }

    /// Puts them in the place of the `old` markers.
    pub fn insert(&self, session: &Session, old: &[Inst], attribute: Option<&str>) {
        if self.points.is_empty() && old.is_empty() {
            return;
        }
        let editor = session.edit(self.cfg.function());
        let leading = self.tokens.iter().flat_map(|tokens| tokens.leading.values());
        let after_token: FxHashMap<Inst, Inst> =
            leading.filter_map(|&token| Some((token, token.next()?))).collect();
        let mut markers: [Option<Function>; 2] = [None; 2];
        for (point, opens) in &self.points {
            let (mut before, near) = self.make_room(&editor, point);
            // No convergent call may come before its block's token.
            if let Some(&token) = self.tokens.as_ref().and_then(|tokens| tokens.leading.get(&before.block()))
            {
                before = if before == token { after_token[&token] } else { before };
                editor.move_to_start(token);
            }
            let index = usize::from(!opens);
            let marker = *markers[index].get_or_insert_with(|| {
                editor.declare(self.names[index], self.signature(), &["convergent", "nounwind"])
            });
            let at = editor.before(before);
            let token = self
                .tokens
                .as_ref()
                .map(|tokens| tokens.at(near).unwrap_or_else(|| at.call(editor.intrinsic(ANCHOR, &[]), &[])));
            let call = at.call_with_token(marker, &self.arguments, token);
            attribute.iter().for_each(|attribute| editor.add_attribute(call, attribute));
            if token.is_some() && !call.has_convergent_attribute() {
                editor.add_attribute(call, "convergent");
            }
        }
        old.iter().for_each(|&marker| editor.remove(marker));
    }

    /// Adds a block if the point needs one. Gives the instruction to insert before, and an old block that is on the
    /// same cycles as that, if one is known, to take the convergence token from.
    fn make_room(&self, editor: &Editor, point: &Point) -> (Inst, Option<BlockId>) {
        let cfg = self.cfg;
        match point {
            Point::Before(inst) => (*inst, cfg.id(inst.block())),
            Point::Entering(sources, to) => match sources[..] {
                [from] if cfg.successors(from).len() == 1 => (cfg.terminator(from), Some(from)),
                _ if cfg.predecessors(*to).iter().all(|from| sources.binary_search(from).is_ok()) => {
                    (start_of(cfg.block(*to)), Some(*to))
                }
                _ => {
                    let edges = |&from: &BlockId| {
                        cfg.successors(from).iter().filter(|it| *it == to).map(move |_| cfg.block(from))
                    };
                    let blocks: Vec<Block> = sources.iter().flat_map(edges).collect();
                    let block = editor.split_predecessors(cfg.block(*to), &blocks, c".marker");
                    (block.terminator(), self.tokens.as_ref().and_then(|tokens| tokens.between(sources, *to)))
                }
            },
            Point::Returning(blocks) => (
                unify_returns(editor, blocks.iter().map(|&block| cfg.terminator(block)).collect()),
                Some(Cfg::ENTRY),
            ),
        }
    }
}

fn unify_returns(editor: &Editor, returns: Vec<Inst>) -> Inst {
    if let [only] = returns[..] {
        return only;
    }
    let exit = editor.append_block("return");
    let entries: Vec<(Value, Block)> =
        returns.iter().filter_map(|ret| Some((ret.operands().next()?, ret.block()))).collect();
    let result = entries.first().map(|(first, _)| {
        let phi = editor.add_phi(exit, first.ty(), entries.len(), c"result");
        editor.set_incoming(phi, entries.iter().copied());
        phi.value()
    });
    let unified = editor.at_end(exit).like(returns[returns.len() - 1]).ret(result);
    for ret in returns {
        editor.before(ret).branch(exit);
        editor.remove(ret);
    }
    unified
}

/// A marker takes the token of the loop that it is in, or the function's. Where that might cut into the
/// region of another token, it gets an anchor of its own, which is always valid.
struct Tokens {
    /// The header of each block's innermost cycle.
    cycles: IndexVec<BlockId, Option<BlockId>>,
    /// The token of each cycle, by its header, and under `None` that of the function. It is empty if any token is
    /// used outside the cycle that defines it, or in an inner one; then every marker gets an anchor.
    by_cycle: FxHashMap<Option<BlockId>, Inst>,
    /// The token of the entry block, and of each loop's header.
    leading: FxHashMap<Block, Inst>,
}

impl Tokens {
    /// `None` if the function uses no tokens.
    fn new(session: &Session, cfg: &Cfg) -> Result<Option<Self>> {
        let may_have_tokens =
            [ENTRY, LOOP, ANCHOR].iter().any(|name| session.module().function(name).is_some());
        if !may_have_tokens {
            return Ok(None);
        }
        let insts = cfg.function().insts();
        let definitions: Vec<(Inst, TokenKind)> =
            insts.filter_map(|inst| Some((inst, token_kind(inst)?))).collect();
        if definitions.is_empty() {
            return Ok(None);
        }
        let cycles = session.cycle_headers(cfg)?;
        let loops = session.natural_loops(cfg, &session.dominators(cfg)).ok();
        let home = |inst: Inst| cfg.id(inst.block()).and_then(|block| cycles[block]);
        let is_plain = |&(token, kind): &(Inst, TokenKind)| {
            let is_used_at_home = |user: Inst| match cfg.id(user.block()) {
                // A loop's own token takes that of the loop around it.
                Some(header) if token_kind(user) == Some(TokenKind::Loop) => {
                    loops.as_ref().is_some_and(|loops| loops.enclosing(header) == home(token))
                }
                _ => home(user) == home(token),
            };
            let is_at_home =
                kind == TokenKind::Entry || (kind == TokenKind::Loop && home(token) == cfg.id(token.block()));
            is_at_home && token.users().all(is_used_at_home)
        };
        let plain = if definitions.iter().all(is_plain) { definitions.iter() } else { [].iter() };
        let leading = definitions
            .iter()
            .filter(|token| token.1 != TokenKind::Anchor)
            .map(|token| (token.0.block(), token.0))
            .collect();
        Ok(Some(Self { leading, by_cycle: plain.map(|&(token, _)| (home(token), token)).collect(), cycles }))
    }

    fn at(&self, block: Option<BlockId>) -> Option<Inst> {
        self.by_cycle.get(&self.cycles[block?]).copied()
    }

    /// A block on the same cycles as a new one between `sources` and `to`, where that is plain.
    fn between(&self, sources: &[BlockId], to: BlockId) -> Option<BlockId> {
        let is_outside = |block: BlockId| self.cycles[block].is_none();
        if is_outside(to) || sources.iter().all(|&from| is_outside(from)) {
            return Some(Cfg::ENTRY);
        }
        sources.iter().all(|&from| self.cycles[from] == self.cycles[to]).then_some(to)
    }
}
