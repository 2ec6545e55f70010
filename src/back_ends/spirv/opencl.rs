//! The faults of LLVM's SPIR-V back end for OpenCL. Each is answered at the end of `gpu-legalize`.

use crate::dialects::intrinsics::is_one_of;
use crate::dialects::opencl::{Builtin, VectorAccess, is_integer, is_numeric};
use crate::dialects::types::has_vector_of_pointers;
use crate::ir::{Builder, Function, Inst, Module, Opcode, Result, Session, Value};
use crate::utils::quirks::{self, Quirk, each, in_each};
use crate::utils::{aggregates, conversions};

pub const QUIRKS: &[Quirk] = quirks::table! {
    "integer-conversions", 22..=23, convert_integers,
        "It takes the wrong sign for a convert_* between integers, and gives it a rounding mode";
    "idle-conversions", 22..=23, skip_conversions,
        "It emits an OpFConvert for a convert_* to the same type";
    "vector-accesses", 22..=23, point_at_lanes,
        "It steps by three in vloada_half3, and passes a pointer to a whole array to vload";
    "copy-stride", 22..=23, spell_strides,
        "It gives async_work_group_copy a stride of 32 bits";
    "ldexp", 22..=23, spread_exponents,
        "It passes ldexp of a vector one exponent";
    "prefetch", 22..=23, each(Opcode::Call, remove_prefetch),
        "It aborts on llvm.prefetch";
    "pointer-vectors", 22..=23, in_each(scalarize_pointers),
        "It declares vectors of pointers, which SPIR-V lacks";
    "aggregate-phis", 22..=23, in_each(split_aggregates),
        "It crashes on a phi of a struct or an array";
};

pub fn repair(session: &Session) -> Result {
    quirks::answer(session, QUIRKS)
}

/// Whether the module has what only an edit of the binary can correct: the back end extends the sign of a slot's
/// alignment, and asks a multisampled image for the size of a level.
pub fn needs_fixups(module: Module) -> bool {
    let is_multisampled =
        |value: Value| value.ty().name() == "spirv.Image" && value.ty().parameter(3) == Some(1);
    module.insts().into_iter().any(|inst| match inst.opcode() {
        Opcode::Alloca => inst.alignment() >= 128,
        _ => inst.arguments().any(is_multisampled),
    })
}

fn builtins(session: &Session) -> impl Iterator<Item = Builtin> {
    let calls = session.module().calls_of("_Z");
    calls.into_iter().filter_map(Builtin::of)
}

fn convert_integers(session: &Session) {
    for builtin in builtins(session).filter(conversions::is_between_integers) {
        session.replace(builtin.call, |build| conversions::between_integers(build, &builtin));
    }
}

fn skip_conversions(session: &Session) {
    let is_idle = |it: &Builtin| {
        it.name.starts_with("convert_") && it.call.argument(0).map(Value::ty) == Some(it.call.ty())
    };
    builtins(session)
        .filter(is_idle)
        .for_each(|Builtin { call, .. }| session.replace(call, |_| call.operand(0)));
}

/// The offset moves into a GEP, which also gives the pointer its type.
fn point_at_lanes(session: &Session) {
    for builtin in builtins(session) {
        let Some(access) = VectorAccess::of(&builtin) else { continue };
        let call = builtin.call;
        let position = access.offset_argument();
        let [offset, base] = [0, 1].map(|after| call.operand(position + after));
        let lane = if access.converts {
            session.module().float_of_width(16)
        } else {
            access.value_type(call).scalar()
        };
        let is_lane_pointer = base.as_inst_of(Opcode::GetElementPtr).and_then(Inst::inner_type) == Some(lane);
        if is_lane_pointer && (offset.is_zero() || access.stride == access.lanes) {
            continue;
        }
        let editor = session.edit_at(call);
        let build = editor.before(call);
        let start = build.binary(Opcode::Mul, offset, offset.ty().constant(access.stride.into()));
        editor.set_operand(call, position, offset.ty().zero());
        editor.set_operand(call, position + 1, build.access_chain(lane, base, &[start]));
    }
}

/// Calls the builtin of this mangled name in place of `like`.
fn call_other(build: Builder, like: Inst, name: &str, arguments: &[Value]) -> Value {
    let editor = build.editor();
    let signature = like.ty().function_taking(arguments);
    let attributes: &[&str] =
        if like.has_convergent_attribute() { &["nounwind", "convergent"] } else { &["nounwind"] };
    build
        .call_with_token(editor.declare(name, signature, attributes), arguments, like.convergence_token())
        .value()
}

fn spell_strides(session: &Session) {
    for builtin in
        builtins(session).filter(|it| it.name == "async_work_group_copy" && it.call.argument_count() == 4)
    {
        let call = builtin.call;
        let count = call.operand(2);
        let size = if count.ty().integer_width() == Some(64) { 'm' } else { 'j' };
        let name = call.callee().expect("it has a name").name();
        let name = name.replace("21async_work_group_copy", "29async_work_group_strided_copy");
        let name = name.replace("9ocl_event", &format!("{size}9ocl_event"));
        let arguments = [call.operand(0), call.operand(1), count, count.ty().constant(1), call.operand(3)];
        session.replace(call, |build| call_other(build, call, &name, &arguments));
    }
}

fn spread_exponents(session: &Session) {
    let takes_one =
        |it: &Builtin| it.name == "ldexp" && it.call.ty().is_vector() && it.takes(&[is_numeric, is_integer]);
    for Builtin { call, .. } in builtins(session).filter(takes_one) {
        let name = call.callee().expect("it has a name").name();
        let name = format!("{}Dv{}_i", name.trim_end_matches('i'), call.ty().lanes());
        session.replace(call, |build| {
            call_other(build, call, &name, &[call.operand(0), build.splat(call.operand(1), call.ty())])
        });
    }
}

fn remove_prefetch(session: &Session, call: Inst) {
    if is_one_of(call, &["prefetch"]) {
        session.remove(call);
    }
}

fn scalarize_pointers(session: &Session, function: Function) {
    if function.insts().any(has_vector_of_pointers) {
        session.scalarize(function);
    }
}

fn split_aggregates(session: &Session, function: Function) {
    if function.insts().any(aggregates::is_merge) {
        aggregates::split(&session.edit(function), |_| true);
    }
}
