//! Finds the stack slots that hold only handles, and the phis and selects of handles.

use index_vec::{IndexVec, define_index_type};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::analysis::slots::AddressUse;
use crate::dialects::handles::{MAX_HANDLES_IN_SLOT, is_handle};
use crate::dialects::intrinsics::{self, Effect};
use crate::ir::{Function, Inst, Module, Offset, Opcode, Remark, Session, Type};

define_index_type! {
    pub struct SlotId = u32;
}

define_index_type! {
    /// The place of one handle in a slot.
    pub struct CellId = u32;
}

pub struct Slot {
    pub alloca: Inst,
    /// The slot's GEPs, casts and lifetime markers, and the loads and stores that copy its address.
    pub address_insts: Vec<Inst>,
    pub stores: SmallVec<[Inst; 2]>,
    pub is_scalar: bool,
    pub table: Option<Table>,
}

/// A large array with many run-time indices, which would each need a select for each handle. Its cells are not
/// told apart: any load may give any stored handle, and their indices go into an array of integers.
#[derive(Clone, Copy)]
pub struct Table {
    pub length: u64,
    /// The size of one handle.
    pub stride: u64,
}

/// A slot whose accesses reach more cells than this in all becomes a [`Table`].
const MAX_REACHED: usize = 65_536;

pub struct SlotAccess {
    pub slot: SlotId,
    /// The cells that it may reach, and their offsets. None in a [`Table`].
    pub cells: SmallVec<[(CellId, u64); 1]>,
    pub offset: Offset,
}

#[derive(Default)]
pub struct HandleSites {
    pub slots: IndexVec<SlotId, Slot>,
    pub cell_count: usize,
    /// Loads, stores and lifetime markers.
    pub accesses: FxHashMap<Inst, SlotAccess>,
    pub merges: Vec<Inst>,
    /// The accesses and merges, block by block and in order.
    pub events: Vec<Inst>,
}

/// The offset and type of each handle in a type.
type Layout = SmallVec<[(u64, Type); 1]>;

impl HandleSites {
    pub fn new(session: &Session, function: Function) -> Self {
        let module = session.module();
        let mut sites = Self::default();
        let mut layouts: FxHashMap<Type, Option<Layout>> = FxHashMap::default();

        for inst in function.insts() {
            match inst.opcode() {
                Opcode::Alloca => {
                    let ty = inst.inner_type().expect("a slot has a type");
                    let outcome = match layouts.entry(ty).or_insert_with(|| layout(module, ty)) {
                        Some(layout) => sites.add_slot(module, inst, layout),
                        None if ty.holds(is_handle) => {
                            Err((inst, "it holds other things too, or too many handles"))
                        }
                        None => Ok(()),
                    };
                    if let Err((user, why)) = outcome {
                        session.remark(Remark::Missed, "SlotStays", user, || {
                            format!("slot {} stays: {why}", session.name_of(inst))
                        });
                    }
                }
                Opcode::Phi | Opcode::Select if is_handle(inst.ty()) => {
                    sites.merges.push(inst);
                    sites.events.push(inst);
                }
                _ if inst.accessed_type().is_some_and(is_handle) => sites.events.push(inst),
                Opcode::Call
                    if inst.operand_count() <= 3 && intrinsics::effect(inst) == Some(Effect::Lifetime) =>
                {
                    sites.events.push(inst)
                }
                _ => {}
            }
        }
        sites
    }

    /// Fails with the use that keeps the slot.
    fn add_slot(
        &mut self,
        module: Module,
        alloca: Inst,
        layout: &Layout,
    ) -> Result<(), (Inst, &'static str)> {
        if alloca.operand(0).as_integer() != Some(1) {
            return Err((alloca, "it has a count"));
        }
        let mut slot = Slot {
            alloca,
            address_insts: Vec::new(),
            stores: SmallVec::new(),
            is_scalar: layout.len() == 1,
            table: None,
        };
        let mut accesses: SmallVec<[_; 4]> = SmallVec::new();
        let mut pointers: SmallVec<[_; 1]> = smallvec![(alloca.value(), Offset::default(), Some(0))];
        let cell = |index: usize| (CellId::new(self.cell_count + index), layout[index].0);
        while let Some((pointer, offset, reach)) = pointers.pop() {
            let is_fixed_address = offset.terms.is_empty() && alloca.block() == alloca.function().entry();
            for usage in pointer.uses() {
                let user = usage.user;
                let accessed = match AddressUse::of(usage) {
                    _ if user.is_volatile() => return Err((user, "an access is volatile")),
                    AddressUse::Load => user.ty(),
                    AddressUse::Store => {
                        slot.stores.push(user);
                        user.operand(0).ty()
                    }
                    AddressUse::Derive => {
                        let mut moved = offset.clone();
                        let mut reach = reach;
                        if user.opcode() == Opcode::GetElementPtr {
                            let step =
                                module.offset_of(user.value()).ok_or((user, "an offset is not known"))?;
                            moved.constant = moved.constant.wrapping_add(step.constant);
                            moved.terms.extend(step.terms);
                            reach = reach.and_then(|reach: u64| reach.checked_add(reach_of(module, user)?));
                        }
                        slot.address_insts.push(user);
                        pointers.push((user.value(), moved, reach));
                        continue;
                    }
                    AddressUse::EscapeToMemory if is_fixed_address => {
                        return Err((user, "its address is stored"));
                    }
                    AddressUse::Spill(loads) if is_fixed_address => {
                        pointers.extend(loads.iter().map(|load| (load.value(), offset.clone(), reach)));
                        slot.address_insts.extend(loads.into_iter().chain([user]));
                        continue;
                    }
                    AddressUse::LifetimeMarker => {
                        slot.address_insts.push(user);
                        if offset.constant == 0 && offset.terms.is_empty() {
                            accesses.push((user, None, Offset::default(), None));
                        }
                        continue;
                    }
                    _ => return Err((user, "its address is taken, or it is copied as a whole")),
                };
                accesses.push((user, Some(accessed), offset.clone(), reach));
            }
        }

        let mut found = SmallVec::<[_; 4]>::new();
        let mut cells_left = MAX_REACHED + accesses.len();
        for (user, accessed, offset, reach) in &accesses {
            let reached = match *accessed {
                Some(ty) => {
                    reached(layout, offset, *reach, ty).ok_or((*user, "it is accessed as another type"))?
                }
                None => (0..layout.len()).collect(),
            };
            let Some(left) = cells_left.checked_sub(reached.len()) else {
                let typed =
                    accesses.iter().filter_map(|(_, accessed, offset, _)| Some(((*accessed)?, offset)));
                slot.table =
                    Some(as_table(layout, typed).ok_or((*user, "it has too many run-time indices"))?);
                found.clear();
                break;
            };
            cells_left = left;
            found.push(reached.into_iter().map(cell).collect());
        }
        let id = self.slots.push(slot);
        let cells = found.into_iter().chain(std::iter::repeat_with(SmallVec::new));
        self.accesses.extend(
            (accesses.into_iter().zip(cells))
                .map(|((inst, _, offset, _), cells)| (inst, SlotAccess { slot: id, cells, offset })),
        );
        self.cell_count += layout.len();
        Ok(())
    }
}

/// `None` unless the slot is an array of one type of handle, and each access is of one whole element.
fn as_table<'a>(layout: &Layout, mut accesses: impl Iterator<Item = (Type, &'a Offset)>) -> Option<Table> {
    let (stride, ty) = layout.get(1).copied().filter(|&(stride, _)| stride > 0)?;
    let is_array = layout.iter().zip(0..).all(|(&cell, index)| cell == (index * stride, ty));
    let is_element = |(accessed, offset): (Type, &Offset)| {
        accessed == ty
            && offset.constant % stride as i64 == 0
            && offset.terms.iter().all(|term| term.1 % stride == 0)
    };
    (is_array && accesses.all(is_element)).then_some(Table { length: layout.len() as u64, stride })
}

/// The most that a GEP's run-time indices add, if each is into a declared array. As in every source language, it stays there.
fn reach_of(module: Module, gep: Inst) -> Option<u64> {
    let mut ty = gep
        .inner_type()
        .filter(|_| gep.operands().nth(1).is_none_or(|first| first.as_integer().is_some()))?;
    gep.operands().skip(2).try_fold(0u64, |reach, index| {
        let known = index.as_integer();
        let added =
            if known.is_some() { 0 } else { module.member_offset(ty, ty.member_count().checked_sub(1)?)? };
        ty = ty.member(known.filter(|_| ty.is_struct()).unwrap_or(0))?;
        reach.checked_add(added)
    })
}

/// The handles of its own type that an access can reach. Anything else that it reads is no handle.
fn reached(layout: &Layout, offset: &Offset, reach: Option<u64>, ty: Type) -> Option<SmallVec<[usize; 1]>> {
    if offset.terms.is_empty() {
        let index = layout.binary_search_by_key(&offset.constant, |cell| cell.0 as i64).ok()?;
        return (layout[index].1 == ty).then(|| smallvec![index]);
    }
    let stride = offset.terms.iter().map(|term| term.1).min().filter(|&stride| stride > 0)?;
    let are_multiples = offset.terms.iter().all(|term| term.1 % stride == 0);
    let is_reached = |&index: &usize| {
        let distance = (layout[index].0 as i64).wrapping_sub(offset.constant);
        distance % stride as i64 == 0 && reach.is_none_or(|reach| distance as u64 <= reach)
    };
    let cells: SmallVec<[usize; 1]> =
        (0..layout.len()).filter(is_reached).filter(|&index| layout[index].1 == ty).collect();
    (are_multiples && !cells.is_empty()).then_some(cells)
}

/// `None` if the type holds anything else, or too many.
fn layout(module: Module, ty: Type) -> Option<Layout> {
    let mut cells = Layout::new();
    let mut work = vec![(0, ty)];
    while let Some((offset, ty)) = work.pop() {
        if is_handle(ty) {
            cells.push((offset, ty));
            continue;
        }
        let count = ty.member_count();
        if count == 0 || count.saturating_add((cells.len() + work.len()) as u64) > MAX_HANDLES_IN_SLOT {
            return None;
        }
        for index in (0..count).rev() {
            work.push((offset + module.member_offset(ty, index)?, ty.member(index)?));
        }
    }
    Some(cells)
}
