//! OpenCL's `convert_*`.

use crate::dialects::opencl::{self, Builtin, Rounding, is_numeric};
use crate::ir::{Builder, IntPredicate, Opcode, Type, Value};
use crate::utils::conversions;
use crate::utils::formula::Number;

pub fn lower(build: Builder, builtin: &Builtin) -> Option<Value> {
    let ty = builtin.call.ty();
    if !builtin.name.starts_with("convert_") || !builtin.takes(&[is_numeric]) || !is_numeric(ty) {
        return None;
    }
    let source = Number { build, value: builtin.call.operand(0) };
    let rounding = opencl::split_rounding(&builtin.name).1;
    let is_signed = !builtin.is_unsigned(0);
    let result = match (source.ty().scalar().is_float(), ty.scalar().is_float()) {
        _ if source.ty().lanes() != ty.lanes() => return None,
        (false, false) => source.with(conversions::between_integers(build, builtin)),
        (true, false) => to_integer(source, ty, &builtin.name),
        (true, true) if source.ty() == ty => source,
        (is_float, true) if ty.scalar().bits() == Some(16) => {
            // An integer that a float cannot hold exactly is too large for a half anyway.
            let real = if is_float {
                source
            } else {
                to_float(source, ty.with_scalar(build.module().float_of_width(32)), is_signed, None)
            };
            conversions::narrow(real, 16, rounding.unwrap_or(Rounding::ToNearestEven))
                .cast(Opcode::BitCast, ty)
        }
        (false, true) => to_float(source, ty, is_signed, rounding),
        (true, true) if Some(source.width()) < ty.scalar().bits() => source.cast(Opcode::FPExt, ty),
        (true, true) => match rounding {
            None | Some(Rounding::ToNearestEven) => source.cast(Opcode::FPTrunc, ty),
            Some(directed) => conversions::narrow(source, 32, directed).cast(Opcode::BitCast, ty),
        },
    };
    Some(result.value)
}

/// The builtin's `name` says whether the result is signed and saturates, and how it rounds.
fn to_integer<'e>(source: Number<'e>, ty: Type, name: &str) -> Number<'e> {
    let is_signed = !name.starts_with("convert_u");
    let whole = match opencl::split_rounding(name).1 {
        Some(Rounding::ToNearestEven) => source.call("llvm.roundeven"),
        Some(Rounding::Up) => source.call("llvm.ceil"),
        Some(Rounding::Down) => source.call("llvm.floor"),
        Some(Rounding::TowardZero) | None => source,
    };
    if !name.contains("_sat") {
        // Out of range, OpenCL gives some number, and LLVM poison.
        let cast = whole.cast(if is_signed { Opcode::FPToSI } else { Opcode::FPToUI }, ty);
        return whole.with(whole.build.freeze(cast.value));
    }
    let name = if is_signed { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" };
    let intrinsic = whole.build.editor().intrinsic(name, &[ty, whole.ty()]);
    whole.with(whole.build.call(intrinsic, &[whole.value]).value())
}

/// For a directed rounding, the bits that the float cannot hold are cleared first, so that the cast is exact.
fn to_float(source: Number, ty: Type, is_signed: bool, rounding: Option<Rounding>) -> Number {
    let precision = source.with(ty.zero()).float_format().0 + 1;
    let Some(rounding) = rounding.filter(|&it| it != Rounding::ToNearestEven && source.width() > precision)
    else {
        return source.cast(if is_signed { Opcode::SIToFP } else { Opcode::UIToFP }, ty);
    };
    let sign = if is_signed { source.sign_mask() } else { source.constant(0) };
    let magnitude = (source ^ sign) - sign;
    let build = source.build;
    let zeros =
        source.with(build.intrinsic("llvm.ctlz", &[(magnitude | 1).value, build.module().bool(false)]));
    let dropped = magnitude & ((source.ones() >> zeros) >> precision);
    let is_negative = sign.is(IntPredicate::NE, 0);
    let goes_away = match rounding {
        Rounding::Up => dropped.is(IntPredicate::NE, 0) & !is_negative,
        Rounding::Down => dropped.is(IntPredicate::NE, 0) & is_negative,
        _ => is_negative.constant(0),
    };
    let bits = (magnitude - dropped).cast(Opcode::UIToFP, ty).to_bits();
    let width = bits.width();
    ((bits + goes_away.resize(width, false)) | (is_negative.resize(width, false) << (width - 1)))
        .cast(Opcode::BitCast, ty)
}
