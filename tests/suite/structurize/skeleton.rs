//! Has Khronos' validator judge control flow, by writing it as a shader that does nothing else.

use std::fmt::Write;
use std::process::Command;
use std::sync::LazyLock;

use crate::support::text::Function;
use crate::support::tools::{run, validate_spirv};

/// Debian 12's tools predate the extension. `verify<gpu-structure>` checks its rule either way.
static KNOWS_MAXIMAL_RECONVERGENCE: LazyLock<bool> =
    LazyLock::new(|| assemble("OpExecutionMode %main MaximallyReconvergesKHR").is_ok());

fn assemble(text: &str) -> Result<Vec<u8>, String> {
    run(Command::new("spirv-as").args(["--target-env", "vulkan1.3", "-o", "-", "-"]), text.as_bytes())
        .map(|output| output.stdout)
}

pub fn validate(functions: &[Function]) -> Result<(), String> {
    let mut text = "OpCapability Shader\n".to_owned();
    let maximal = *KNOWS_MAXIMAL_RECONVERGENCE;
    if maximal {
        text += "OpExtension \"SPV_KHR_maximal_reconvergence\"\n";
    }
    text += "OpMemoryModel Logical GLSL450\n";
    for Function { name, .. } in functions {
        writeln!(text, "OpEntryPoint GLCompute %{name} \"{name}\"").unwrap();
    }
    for Function { name, .. } in functions {
        writeln!(text, "OpExecutionMode %{name} LocalSize 1 1 1").unwrap();
        if maximal {
            writeln!(text, "OpExecutionMode %{name} MaximallyReconvergesKHR").unwrap();
        }
    }
    text += "%void = OpTypeVoid\n%type = OpTypeFunction %void\n%bool = OpTypeBool\n%int = OpTypeInt 32 0\n";
    text += "%condition = OpUndef %bool\n%selector = OpUndef %int\n";
    functions.iter().for_each(|function| write_function(&mut text, function).unwrap());
    validate_spirv(&assemble(&text)?)
}

fn write_function(text: &mut String, function: &Function) -> std::fmt::Result {
    let id = |block: usize| format!("%{}_{block}", function.name);
    writeln!(text, "%{} = OpFunction %void None %type", function.name)?;
    for (index, block) in function.blocks.iter().enumerate() {
        writeln!(text, "{} = OpLabel", id(index))?;
        match (block.merge, block.continue_target) {
            (Some(merge), Some(target)) => writeln!(text, "OpLoopMerge {} {} None", id(merge), id(target))?,
            (Some(merge), None) => writeln!(text, "OpSelectionMerge {} None", id(merge))?,
            _ => {}
        }
        match (block.terminator()[0].as_str(), &block.successors[..]) {
            ("switch", [default, cases @ ..]) => {
                let cases: String =
                    cases.iter().enumerate().map(|(label, &to)| format!(" {label} {}", id(to))).collect();
                writeln!(text, "OpSwitch %selector {}{cases}", id(*default))?;
            }
            (_, &[yes, no]) => writeln!(text, "OpBranchConditional %condition {} {}", id(yes), id(no))?,
            (_, &[only]) => writeln!(text, "OpBranch {}", id(only))?,
            ("ret", _) => writeln!(text, "OpReturn")?,
            _ => writeln!(text, "OpUnreachable")?,
        }
    }
    writeln!(text, "OpFunctionEnd")
}
