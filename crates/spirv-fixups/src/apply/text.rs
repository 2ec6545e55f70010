//! Writes a module as text that `spirv-as` reads back.

use rspirv::binary::Disassemble;
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::Op;

use super::editor::Editor;

/// rspirv's disassembly, but for its floating-point constants: it prints `inf` and `NaN`, and takes a half for a float.
pub fn disassemble(spirv: &Editor) -> String {
    let corrected = |line: &str| {
        let (result, _) = line.strip_prefix('%')?.split_once(" = OpConstant ")?;
        let constant = spirv.global(result.parse().ok()?)?;
        Some(format!("%{result} = OpConstant %{} {}", constant.result_type?, special_float(spirv, constant)?))
    };
    // rspirv complains, on standard error, of the import of a set that it does not know.
    let mut module = spirv.whole_module();
    let is_unknown =
        |import: &mut Instruction| import.operands[0].unwrap_literal_string().starts_with("NonSemantic.");
    let imports: String =
        module.ext_inst_imports.extract_if(.., is_unknown).map(|it| it.disassemble() + "\n").collect();
    let text = module.disassemble().replacen("OpMemoryModel", &format!("{imports}OpMemoryModel"), 1);
    let lines = text.lines().map(|line| corrected(line).unwrap_or_else(|| line.to_owned()));
    lines.chain(spirv.reflection.iter().map(Disassemble::disassemble)).map(|line| line + "\n").collect()
}

/// The text of a constant that is a half, an infinity or a NaN.
fn special_float(spirv: &Editor, constant: &Instruction) -> Option<String> {
    let ty = spirv.global(constant.result_type?).filter(|ty| ty.class.opcode == Op::TypeFloat)?;
    let bits = match constant.operands[0] {
        Operand::LiteralBit32(bits) => bits.into(),
        Operand::LiteralBit64(bits) => bits,
        _ => return None,
    };
    float_text(bits, ty.operands[0].unwrap_literal_bit32())
}

fn float_text(bits: u64, width: u32) -> Option<String> {
    let fraction_bits = match width {
        16 => 10,
        32 => 23,
        _ => 52,
    };
    let top_exponent = (1 << (width - 1 - fraction_bits)) - 1;
    let sign = if bits >> (width - 1) & 1 == 1 { "-" } else { "" };
    let (exponent, fraction) = (bits >> fraction_bits & top_exponent, bits & ((1 << fraction_bits) - 1));
    if exponent == top_exponent {
        // spirv-as reads an exponent one past the largest as infinity or NaN.
        let digits = fraction_bits.div_ceil(4);
        let fraction = fraction << (4 * digits - fraction_bits);
        return Some(format!("{sign}0x1.{fraction:00$x}p+{1}", digits as usize, top_exponent / 2 + 1));
    }
    let significand = if exponent == 0 { fraction } else { fraction | 1 << fraction_bits };
    (width == 16).then(|| format!("{sign}{}", significand as f64 * 2f64.powi(exponent.max(1) as i32 - 25)))
}

#[cfg(test)]
mod tests {
    use super::float_text;

    #[test]
    fn halves_and_values_that_are_not_finite() {
        assert_eq!(float_text(0x3e00, 16).as_deref(), Some("1.5"));
        assert_eq!(float_text(0x8001, 16).as_deref(), Some("-0.00000005960464477539063"));
        assert_eq!(float_text(0x7c00, 16).as_deref(), Some("0x1.000p+16"));
        assert_eq!(float_text(0xffc0_0000, 32).as_deref(), Some("-0x1.800000p+128"));
        assert_eq!(float_text(f64::INFINITY.to_bits(), 64).as_deref(), Some("0x1.0000000000000p+1024"));
        assert_eq!(float_text(1.5f32.to_bits().into(), 32), None);
    }
}
