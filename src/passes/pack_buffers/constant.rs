//! Turns the globals that clang makes for a constant buffer's members into accesses of the buffer itself.

use rustc_hash::FxHashMap;

use super::rows::{Layout, ROW, round_up};
use crate::analysis::memory::accesses::{MAX_DEPTH, MAX_LEAVES};
use crate::analysis::memory::place::stored_size;
use crate::analysis::memory::type_facts::TypeFacts;
use crate::ir::{Builder, Editor, Error, Inst, Module, Opcode, Result, Session, Type, Value};
use crate::target::hlsl::{self, ConstantBuffer};
use crate::target::{convergence, handles, vulkan};
use crate::utils::access_chains::location::{Location, Root};

struct Buffer {
    declared: ConstantBuffer,
    /// The call that makes its handle.
    creation: Inst,
    /// A struct, with a field for each member.
    layout: Layout,
    /// The handle's type, before and after.
    handle_types: (Type, Type),
    /// Whether the back end would get it right as it is.
    is_right: bool,
}

/// The constant buffers to rewrite. If any of a module's needs a new layout, all are rewritten; otherwise this is empty.
#[derive(Default)]
pub struct ConstantBuffers {
    buffers: Vec<Buffer>,
    /// For the global that clang declares for a member: the index of its buffer, and its field in that.
    members: FxHashMap<Value, (usize, usize)>,
}

/// The buffers as one function sees them.
pub struct Opened<'a> {
    all: &'a ConstantBuffers,
    editor: &'a Editor<'a>,
    handles: Vec<std::cell::OnceCell<Value>>,
}

impl ConstantBuffers {
    pub fn new(session: &Session, warnings: &mut Vec<(Inst, String)>) -> Result<Self> {
        let buffers = hlsl::constant_buffers(session.module())
            .into_iter()
            .map(|declared| Buffer::new(session, declared, warnings));
        let buffers: Option<Vec<Buffer>> = buffers.collect::<Result<_>>()?;
        let buffers =
            buffers.filter(|buffers| !buffers.iter().all(|buffer| buffer.is_right)).unwrap_or_default();
        let members = buffers.iter().enumerate().flat_map(|(number, buffer)| {
            buffer
                .declared
                .members
                .iter()
                .enumerate()
                .filter_map(move |(member, global)| Some(((*global)?, (number, member))))
        });
        Ok(Self { members: members.collect(), buffers })
    }

    pub fn has_member(&self, global: Value) -> bool {
        self.members.contains_key(&global)
    }

    pub fn handle_types(&self) -> impl Iterator<Item = (Type, Type)> {
        self.buffers.iter().map(|buffer| buffer.handle_types)
    }

    pub fn open<'a>(&'a self, editor: &'a Editor<'a>) -> Opened<'a> {
        Opened { all: self, editor, handles: vec![std::cell::OnceCell::new(); self.buffers.len()] }
    }

    pub fn remove_globals(&self, session: &Session) {
        if !self.buffers.is_empty() {
            session.remove_named_metadata(hlsl::CONSTANT_BUFFERS);
        }
        for ConstantBuffer { handle, members } in self.buffers.iter().map(|buffer| &buffer.declared) {
            for store in handle.uses() {
                session.edit(store.user.block().function()).remove(store.user);
            }
            members.iter().flatten().chain([handle]).for_each(|&global| session.remove_global(global));
        }
    }
}

impl Opened<'_> {
    pub fn relocate(&self, build: Builder, at: &Location) -> Option<Location> {
        let Root::Variable(global) = at.root else { return None };
        let &(number, member) = self.all.members.get(&global)?;
        let (buffer, module) = (&self.all.buffers[number], build.module());
        let (start, layout) = buffer.members().nth(member).expect("each global has a field");
        let offset = layout.offset(build, &at.place.steps).shifted(*start).plus(&at.place.offset);

        // The original call may be in another function, or after the first use of a member.
        let handle_type = buffer.handle_types.1;
        let handle = *self.handles[number].get_or_init(|| {
            let arguments: Vec<Value> = buffer.creation.arguments().collect();
            let entry = self.editor.before(convergence::start_of(self.editor.function().entry()));
            let again = entry.copy_as(buffer.creation, handle_type, &arguments);
            self.editor.set_metadata(again, module.metadata_kind("dbg"), None);
            again.value()
        });
        let getter = self.editor.intrinsic(vulkan::GET_POINTER, &[global.ty(), handle_type]);
        let contents = vulkan::buffer_contents(handle_type).expect("it is a buffer");
        Some(Location::in_resource(
            module,
            Root::Resource { getter, handle, original: None },
            contents,
            module.i32(0),
            offset,
        ))
    }
}

impl Buffer {
    /// `None` if the buffer's type is not in clang 22's form. Other versions list the offsets in the type.
    fn new(
        session: &Session,
        declared: ConstantBuffer,
        warnings: &mut Vec<(Inst, String)>,
    ) -> Result<Option<Self>> {
        let (module, name) = (session.module(), declared.handle.name());
        let name = name.trim_end_matches(".cb");
        let handle_type = declared.handle.inner_type().expect("it is a variable");
        let Some(old) = vulkan::buffer_contents(handle_type).filter(|ty| ty.is_struct()) else {
            return Ok(None);
        };
        let fields: Vec<Type> =
            old.members().into_iter().filter(|&field| !vulkan::is_padding(field)).collect();
        let facts = TypeFacts::default().of(old);
        let is_declared = |(global, &field): (&Option<Value>, &Type)| {
            global.is_none_or(|global| global.inner_type() == Some(field))
        };
        let matches =
            fields.len() == declared.members.len() && declared.members.iter().zip(&fields).all(is_declared);
        let Some(creation) = only_creation(declared.handle).filter(|_| matches && !facts.is_opaque) else {
            return Ok(None);
        };
        if facts.depth > MAX_DEPTH || facts.leaves_in_loops > MAX_LEAVES {
            return Err(Error::at(
                creation,
                format!("cbuffer {name} has over {MAX_LEAVES} members, or nests over {MAX_DEPTH} deep"),
            ));
        }

        let Layout::Struct(placed) = Layout::of(module, old) else { return Ok(None) };
        let mut placed: Vec<(i64, Layout)> = placed.into_iter().flatten().collect();
        let (by_clang, has_packoffset) = offsets_by_clang(module, old);
        if has_packoffset {
            placed.iter_mut().zip(&by_clang).for_each(|((start, _), &asked)| *start = asked);
        }
        let used = declared
            .members
            .iter()
            .rposition(|global| global.is_some_and(Value::is_used))
            .map_or(0, |last| last + 1);
        let doubts = doubts(&placed[..used], &by_clang).map(|(member, doubt)| {
            let member = declared.members[member].map_or(format!("member {}", member + 1), Value::name);
            (creation, format!("{member} of cbuffer {name} {doubt}"))
        });
        warnings.extend(doubts);

        let is_plain = |ty: Type| {
            let row = if ty.is_array() {
                ty.member(0).filter(|&row| row.is_vector() && stored_size(module, row) == ROW)
            } else {
                Some(ty)
            };
            row.is_some_and(|row| {
                !row.is_aggregate() && (!row.is_vector() || vulkan::has_vector_length(row.lanes()))
            })
        };
        let is_right = old.members().into_iter().all(|field| is_plain(field) && !vulkan::is_padding(field))
            && (0..)
                .zip(&placed)
                .all(|(field, (start, _))| module.member_offset(old, field) == Some(*start as u64));
        let layout = Layout::Struct(placed.into_iter().map(Some).collect());
        // `getpointer` picks a field by a constant, so one field holds all, and a GEP goes on from there.
        let new = handle_type.with_type_parameter(module.struct_type(&[layout.storage(module, 0)], true));
        Ok(Some(Self { declared, creation, layout, handle_types: (handle_type, new), is_right }))
    }

    fn members(&self) -> impl Iterator<Item = &(i64, Layout)> {
        let Layout::Struct(fields) = &self.layout else { unreachable!("a buffer is laid out as a struct") };
        fields.iter().flatten()
    }
}

/// The call whose handle is stored in the global, if all uses of the global are stores of
/// handles with constant arguments.
fn only_creation(global: Value) -> Option<Inst> {
    let stored = |user: Value| {
        let creation = user.as_inst().filter(|user| user.opcode() == Opcode::Store)?.operand(0).as_inst()?;
        handles::creation(creation).filter(|_| creation.arguments().all(Value::is_constant)).map(|_| creation)
    };
    global.users().into_iter().map(stored).collect::<Option<Vec<Inst>>>()?.pop()
}

/// The offset that clang gave each member, and whether the source has a `packoffset`. One shows as an offset that
/// clang's default rule would not give. That rule is not HLSL's: it aligns a vector to its whole size.
fn offsets_by_clang(module: Module, layout: Type) -> (Vec<i64>, bool) {
    let (mut offsets, mut has_packoffset, mut end, mut position) = (Vec::new(), false, 0, 0);
    for field in layout.members() {
        let size = module.size_of(field).expect("fields have sizes");
        let (bytes, alignment) = (size.stored as i64, size.alignment as i64);
        if !vulkan::is_padding(field) {
            let starts_row = field.is_aggregate() || end % ROW + bytes > ROW;
            has_packoffset |=
                position != round_up(end, if starts_row { round_up(alignment, ROW) } else { alignment });
            offsets.push(position);
            end = position + bytes;
        }
        position += bytes;
    }
    (offsets, has_packoffset)
}

/// The members whose place the IR leaves open, each with what was assumed.
fn doubts(placed: &[(i64, Layout)], by_clang: &[i64]) -> impl Iterator<Item = (usize, String)> {
    let matrices = placed.iter().enumerate().filter_map(|(member, (_, layout))| {
        let (rows, columns) = layout.guessed_matrix()?;
        Some((member, format!("is taken to hold a {rows}x{columns} matrix, since clang keeps only the count of its scalars; \
                               declare an array of vectors to be sure")))
    });
    // Only the first member that moves is reported, since the moves of later ones follow from it.
    // After a matrix, clang's own offsets are too small to be a `packoffset`.
    let first_moved = placed.iter().zip(by_clang).position(|((start, _), clang)| start != clang);
    let first_moved = first_moved.filter(|&member| placed[member].0 < by_clang[member]);
    let packed = first_moved.map(|member| {
        (
            member,
            format!(
                "is at byte {}, where HLSL packs it. clang's IR is the same for a packoffset of byte {}; \
                          if that was meant, declare a member to fill the gap",
                placed[member].0, by_clang[member]
            ),
        )
    });
    matrices.chain(packed)
}
