//! The integers and vectors that each target has.

use super::shapes::read_note;
use super::triple::Target;
use crate::ir::{Inst, Module, Opcode, Type};

#[derive(Clone, Copy)]
pub struct TypeRules {
    /// A target without rules of its own counts as Vulkan, which has the least.
    pub target: Target,
    /// Whether the back end lacks an instruction or an intrinsic, or gets it wrong, although its types are legal.
    pub lacks_operation: fn(Inst) -> bool,
    /// A bit for each width from 1 to 64.
    widths: u64,
    /// A bit for each length from 1 to 64. `None` if the target has all.
    lanes: Option<u64>,
}

/// The widths that `widths=` may name. All but 32 need a capability in SPIR-V.
pub const WIDTHS: [u64; 4] = [8, 16, 32, 64];

/// The note that lists the widths other than 32 that a shader's source needs. It asks the device for no others.
pub const NEEDED_WIDTHS: &std::ffi::CStr = c"gpu.widths";

fn set_of(numbers: &[u64]) -> u64 {
    numbers.iter().filter(|number| (1..=64).contains(*number)).fold(0, |set, number| set | 1 << (number - 1))
}

fn is_in(set: u64, number: u64) -> bool {
    set & set_of(&[number]) != 0
}

impl TypeRules {
    pub fn of(module: Module, target: Target) -> Self {
        let is_for_igc =
            module.triple().starts_with("igil") || !module.named_metadata(c"IGCMetadata").is_empty();
        let (target, widths, lanes) = match target {
            Target::Vulkan | Target::Amdgpu | Target::Other => {
                (Target::Vulkan, &WIDTHS[..], Some(&[2, 3, 4][..]))
            }
            // Its back end has a scalarizer of its own.
            Target::Dxil => (Target::Dxil, &WIDTHS[1..], None),
            Target::OpenCl => {
                (Target::OpenCl, &WIDTHS[..], Some(&[2, 3, 4, 8, 16][..]).filter(|_| !is_for_igc))
            }
        };
        let needed: Option<Vec<u64>> = read_note(module, NEEDED_WIDTHS);
        Self { target, lacks_operation: |_| false, widths: 0, lanes: lanes.map(set_of) }
            .with_widths(needed.as_deref().unwrap_or(widths))
    }

    /// Every target has bools and 32 bits.
    pub fn with_widths(self, widths: &[u64]) -> Self {
        Self { widths: set_of(widths) | set_of(&[1, 32]), ..self }
    }

    pub fn with_lanes(self, lanes: &[u64]) -> Self {
        Self { lanes: Some(set_of(lanes)), ..self }
    }

    pub fn without_operations(self, lacks_operation: fn(Inst) -> bool) -> Self {
        Self { lacks_operation, ..self }
    }

    pub fn without_width(self, bits: u32) -> Self {
        Self { widths: self.widths & !set_of(&[bits.into()]), ..self }
    }

    pub fn has_width(self, bits: u32) -> bool {
        is_in(self.widths, bits.into())
    }

    /// Whether the target lacks the width of an integer, or of a vector's lanes.
    pub fn lacks_width(self, ty: Type) -> bool {
        ty.scalar().integer_width().is_some_and(|bits| !self.has_width(bits))
    }

    /// Whether the target lacks a scalar or a vector type.
    pub fn lacks(self, ty: Type) -> bool {
        self.lacks_width(ty) || (ty.is_vector() && self.lanes.is_some_and(|lanes| !is_in(lanes, ty.lanes())))
    }
}

/// The types that an instruction computes with. A constant index, size or flag of a usual width takes no register.
pub fn computed_types(inst: Inst) -> impl Iterator<Item = Type> {
    let first_immediate = match inst.opcode() {
        Opcode::Alloca | Opcode::Call if inst.callee().is_none_or(|callee| !callee.is_defined()) => 0,
        Opcode::GetElementPtr | Opcode::ExtractElement => 1,
        Opcode::InsertElement => 2,
        _ => usize::MAX,
    };
    let operands = inst.operands().enumerate().filter(move |(index, operand)| {
        *index < first_immediate
            || !operand.is_constant()
            || !is_in(set_of(&WIDTHS), operand.ty().integer_width().unwrap_or(0).into())
    });
    std::iter::once(inst.ty()).chain(operands.map(|(_, operand)| operand.ty()))
}

/// Whether it is a load or a store of 8 or 16 bits, or the cast between that and a register. Memory keeps its layout,
/// so these stay on a target that computes with no such width.
pub fn is_narrow_access(rules: TypeRules, inst: Inst) -> bool {
    let is_register = |ty: Type| ty.integer_width().is_some_and(|bits| bits >= 32 && rules.has_width(bits));
    let is_narrow = |ty: Type| matches!(ty.integer_width(), Some(8 | 16));

    let is_loaded = |load: Inst| {
        let takes_it = |user: Inst| {
            user.opcode() == Opcode::Store || (user.opcode() == Opcode::ZExt && is_register(user.ty()))
        };
        load.opcode() == Opcode::Load && is_narrow(load.ty()) && load.users().all(takes_it)
    };
    let is_stored = |cut: Inst| {
        cut.opcode() == Opcode::Trunc
            && is_narrow(cut.ty())
            && is_register(cut.operand(0).ty())
            && cut.users().all(|user| user.opcode() == Opcode::Store)
    };
    match inst.opcode() {
        Opcode::Load => is_loaded(inst),
        Opcode::ZExt => inst.operand(0).as_inst().is_some_and(is_loaded),
        Opcode::Trunc => is_stored(inst),
        Opcode::Store => {
            is_narrow(inst.operand(0).ty())
                && inst
                    .operand(0)
                    .as_inst()
                    .map_or(inst.operand(0).is_constant(), |value| is_stored(value) || is_loaded(value))
        }
        _ => false,
    }
}

#[cfg(with_vulkan)]
pub fn has_vector_of_pointers(inst: Inst) -> bool {
    computed_types(inst).any(|ty| ty.is_vector() && ty.scalar().is_pointer())
}
