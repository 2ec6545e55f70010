//! Does without `SPV_KHR_poison_freeze`, which LLVM 23's back end uses for values of its own if it may.
//!
//! It works on words, since `rspirv` cannot read that extension.

use rspirv::spirv::Op;

const HEADER_WORDS: usize = 5;
const EXTENSION: &[u8] = b"SPV_KHR_poison_freeze\0";
const CAPABILITY: u32 = 5156;
const ARITHMETIC_POISON: u32 = 5157;
const OP_POISON: u32 = 5158;
const OP_FREEZE: u32 = 5159;

/// Poison becomes an undefined value, and a freeze a copy. What is malformed is left for the reader to report.
pub fn remove(binary: &[u8]) -> Vec<u8> {
    let (header, mut rest) = binary.split_at(binary.len().min(4 * HEADER_WORDS));
    let mut kept = header.to_vec();
    let word = |bytes: &[u8], index: usize| Some(u32::from_le_bytes(*bytes.get(4 * index..)?.first_chunk()?));
    while let Some(first) = word(rest, 0).filter(|first| first >> 16 != 0)
        && let Some((inst, after)) = rest.split_at_checked(4 * (first >> 16) as usize)
    {
        let opcode = match first & 0xffff {
            OP_POISON => Op::Undef as u32,
            OP_FREEZE => Op::CopyObject as u32,
            other => other,
        };
        let asks_for_it = match Op::from_u32(opcode) {
            Some(Op::Capability) => word(inst, 1) == Some(CAPABILITY),
            Some(Op::Extension) => inst[4..].starts_with(EXTENSION),
            Some(Op::ExecutionMode) => word(inst, 2) == Some(ARITHMETIC_POISON),
            _ => false,
        };
        if !asks_for_it {
            kept.extend((first & !0xffff | opcode).to_le_bytes());
            kept.extend(&inst[4..]);
        }
        rest = after;
    }
    kept.extend(rest);
    kept
}
