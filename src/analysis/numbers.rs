//! Integers of any width up to 64 bits, held zero-extended.

use crate::ir::{IntPredicate, Opcode};

pub fn low_bits(number: u64, bits: u32) -> u64 {
    if bits < 64 { number & ((1 << bits) - 1) } else { number }
}

pub fn sign_extend(number: u64, bits: u32) -> i64 {
    let unused = if (1..64).contains(&bits) { 64 - bits } else { 0 };
    (number << unused) as i64 >> unused
}

pub fn compare(predicate: IntPredicate, a: u64, b: u64, bits: u32) -> bool {
    use IntPredicate::*;
    let is_signed = matches!(predicate, SLT | SLE | SGT | SGE);
    let order = if is_signed { sign_extend(a, bits).cmp(&sign_extend(b, bits)) } else { a.cmp(&b) };
    match predicate {
        EQ => order.is_eq(),
        NE => order.is_ne(),
        ULT | SLT => order.is_lt(),
        ULE | SLE => order.is_le(),
        UGT | SGT => order.is_gt(),
        UGE | SGE => order.is_ge(),
    }
}

/// `None` where LLVM defines no result.
pub fn arithmetic(opcode: Opcode, a: u64, b: u64, bits: u32) -> Option<u64> {
    let signed_a = sign_extend(a, bits);
    let signed_b = sign_extend(b, bits);
    let shift = (b < bits.into()).then_some(b);
    let result = match opcode {
        Opcode::Add => a.wrapping_add(b),
        Opcode::Sub => a.wrapping_sub(b),
        Opcode::Mul => a.wrapping_mul(b),
        Opcode::UDiv => a.checked_div(b)?,
        Opcode::URem => a.checked_rem(b)?,
        Opcode::SDiv => signed_a.checked_div(signed_b)? as u64,
        Opcode::SRem => signed_a.checked_rem(signed_b)? as u64,
        Opcode::And => a & b,
        Opcode::Or => a | b,
        Opcode::Xor => a ^ b,
        Opcode::Shl => a << shift?,
        Opcode::LShr => a >> shift?,
        Opcode::AShr => (signed_a >> shift?) as u64,
        _ => return None,
    };
    Some(low_bits(result, bits))
}
