//! Repairs of matrices, which clang keeps in registers as one vector of all their numbers, column by column.

use crate::analysis::memory::addresses::{Addresses, Base};
use crate::analysis::memory::place::{Interior, Place};
use crate::dialects::vulkan;
use crate::ir::{Builder, Inst, Module, Opcode, Result, Session, Type, Value, bail};
use crate::utils::formula::Number;

const MULTIPLY: &str = "llvm.matrix.multiply";

/// The columns of a matrix in memory, or its rows.
struct Columns {
    ty: Type,
    stride: u64,
    count: u64,
}

/// `a * b` multiplies element by element, but clang emits it as it does `mul`. Under `gpu-clang` each `mul` is inside the
/// header, so all others are from `*`.
#[cfg(with_vulkan)]
pub fn multiply_elements(session: &Session) {
    for call in session.module().calls_of(MULTIPLY) {
        let function = call.function();
        if !function.name_starts_with("_ZN4hlsl") && call.operand(0).ty() == call.operand(1).ty() {
            session.replace(call, |build| (Number { build, value: call.operand(0) } * call.operand(1)).value);
        }
    }
}

#[cfg(with_vulkan)]
pub fn repair_truncations(session: &Session, casts: &[crate::front_ends::hlsl::source::Truncation]) {
    for shuffle in session.module().insts_of(Opcode::ShuffleVector) {
        let matrix = shuffle.operand(0);

        let mut fitting = casts.iter().filter(|cast| u64::from(cast.lanes()) == matrix.ty().lanes());
        if let Some(cast) = fitting.find(|cast| shuffle.mask().flatten().eq(cast.emitted())) {
            session.replace(shuffle, |build| build.shuffle(matrix, cast.right()));
        }
    }
}

pub fn expand_intrinsics(session: &Session) {
    let size =
        |call: Inst, argument: usize| call.integer_argument(argument).expect("it is an immediate") as u32;
    for call in session.module().calls_of("llvm.matrix.transpose") {
        let rows = size(call, 1);
        let columns = size(call, 2);
        let lanes = (0..rows).flat_map(|row| (0..columns).map(move |column| column * rows + row));
        session.replace(call, |build| build.shuffle(call.operand(0), lanes));
    }
    for call in session.module().calls_of(MULTIPLY) {
        let sizes = [2, 3, 4].map(|at| size(call, at));
        session.replace(call, |build| multiply(build, call.operand(0), call.operand(1), sizes));
    }
}

/// Each column of the product is a sum of the left's columns or, if the left has one row, a dot product.
fn multiply(build: Builder, left: Value, right: Value, [rows, inner, columns]: [u32; 3]) -> Value {
    let mut lanes = Vec::new();
    for column in 0..columns {
        let factors = column * inner..(column + 1) * inner;
        if rows == 1 && inner > 1 && left.ty().scalar().is_float() {
            let dot = build.editor().intrinsic("llvm.spv.fdot", &[left.ty()]);
            lanes.push(build.call(dot, &[left, build.shuffle(right, factors)]).value());
            continue;
        }
        let term = |(k, factor): (u32, u32)| {
            Number { build, value: build.shuffle(left, k * rows..(k + 1) * rows) }
                * build.shuffle(right, (0..rows).map(|_| factor))
        };
        let sum = (0..).zip(factors).map(term).reduce(|a, b| a + b).expect("a matrix is not empty");
        lanes.extend(build.lanes(sum.value));
    }
    build.vector(&lanes)
}

/// Outside stack slots, a matrix is now accessed column by column, where its declared type has those.
pub fn access_by_vectors(session: &Session) -> Result {
    let module = session.module();
    let mut addresses = Addresses::before_optimizer(module);
    let candidates = module.insts().into_iter().filter_map(|inst| {
        let is_other_gep = inst.opcode() == Opcode::GetElementPtr && inst.operand_count() != 3;
        let (pointer, ty) = inst.addressed().filter(|_| !is_other_gep)?;
        let address = Some(pointer)
            .filter(|_| ty.is_vector() && pointer.ty().address_space() != Some(0))
            .map(|it| addresses.of(it))?;
        let Base::Object(object) = address.base else { return None };
        Some((inst, pointer, matrix_at(module, Place::new(module, object.ty(), address.offset), ty)?))
    });
    for (inst, pointer, vectors) in candidates.collect::<Vec<_>>() {
        let editor = session.edit_at(inst);
        let build = editor.before(inst);
        let lanes = vectors.ty.lanes();
        let place = |number: u64| build.offset(pointer, number * vectors.stride, vectors.ty);
        let mark = |access: Inst| {
            let lane_size = vectors.ty.scalar().bits().map_or(4, |bits| u64::from(bits / 8));
            editor.set_alignment(access, inst.alignment().min(lane_size));
            editor.set_volatile(access, inst.is_volatile());
            access.value()
        };
        match inst.opcode() {
            Opcode::Load => {
                let load = |number| {
                    mark(build.load(vectors.ty, place(number)).as_inst().expect("loads are not folded"))
                };
                let all: Vec<Value> =
                    (0..vectors.count).flat_map(|number| build.lanes(load(number))).collect();
                editor.replace(inst, build.vector(&all));
            }
            Opcode::Store => {
                for number in 0..vectors.count {
                    let picked = (number * lanes..(number + 1) * lanes).map(|lane| lane as u32);
                    mark(build.store(build.shuffle(inst.operand(0), picked), place(number)));
                }
                editor.remove(inst);
            }
            _ => {
                let index = build.resize(inst.operand(2), module.int_type(32), false);
                let [number, lane] = [Opcode::UDiv, Opcode::URem]
                    .map(|opcode| build.binary(opcode, index, module.i32(lanes as u32)));
                let vector = build.gep(module.int_type(8).array_of(vectors.stride), pointer, &[number]);
                editor.replace(inst, build.gep(vectors.ty.scalar(), vector, &[lane]));
            }
        }
    }
    let is_left = |load: &Inst| {
        load.opcode() == Opcode::Load
            && load.ty().is_vector()
            && load.ty().lanes() > 4
            && load.operand(0).ty().address_space() == Some(vulkan::UNIFORM)
    };
    if let Some(load) = module.insts().into_iter().find(is_left) {
        bail!(
            load,
            "this reads a matrix of a constant buffer whose columns cannot be found; name it directly"
        );
    }
    Ok(())
}

/// The matrix that starts at a place, if `flat` is all of its numbers and more than one of its vectors.
fn matrix_at(module: Module, place: Place, flat: Type) -> Option<Columns> {
    place.descent(module).find_map(|place| match Interior::of(module, place.ty) {
        Interior::Elements { element, stride, count }
            if element.is_vector() && element.scalar() == flat.scalar() =>
        {
            let is_whole =
                count > 1 && count * element.lanes() == flat.lanes() && place.offset.as_constant() == Some(0);
            is_whole.then_some(Columns { ty: element, stride: stride as u64, count })
        }
        _ => None,
    })
}
