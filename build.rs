//! Compiles the C++ bridge in `llvm/` against the LLVM that the Cargo feature names.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const VERSIONS: std::ops::RangeInclusive<u32> = 14..=23;
/// The last LLVM for which `llvm-plugin` has a usable release.
const LAST_WITH_LLVM_PLUGIN: u32 = 17;
/// The first LLVM that lets a plugin run before its back end, and whose clang compiles HLSL for Vulkan.
const FIRST_WITH_VULKAN: u32 = 22;

fn main() {
    if let Err(message) = build() {
        println!("cargo::error={message}");
    }
}

fn build() -> Result<(), String> {
    let major = chosen_version()?;
    let config = find_llvm_config(major)?;
    println!("cargo::rerun-if-changed=llvm");
    println!("cargo::rustc-env=GPU_LEGALIZE_LLVM_MAJOR={major}");
    println!("cargo::rustc-env=GPU_LEGALIZE_LLVM_BIN={}", query(&config, "--bindir")?);
    println!("cargo::rustc-check-cfg=cfg(with_llvm_plugin, with_vulkan)");
    if major >= FIRST_WITH_VULKAN {
        println!("cargo::rustc-cfg=with_vulkan");
    }
    if major <= LAST_WITH_LLVM_PLUGIN {
        println!("cargo::rustc-cfg=with_llvm_plugin");
    }

    let mut bridge = cc::Build::new();
    // As system headers, LLVM's raise no warnings of their own.
    bridge.cpp(true).debug(false).flag("-isystem").flag(query(&config, "--includedir")?);
    for flag in query(&config, "--cxxflags")?.split_whitespace() {
        if flag.starts_with("-D") || flag.starts_with("-f") {
            bridge.flag(flag);
        }
    }
    let entries = fs::read_dir("llvm").map_err(|error| format!("cannot read llvm/: {error}"))?;
    let mut sources: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "cpp"));
    sources.sort();
    bridge.std("c++17").files(sources).try_compile("gpu_bridge").map_err(|error| error.to_string())
}

fn chosen_version() -> Result<u32, String> {
    let chosen: Vec<u32> =
        VERSIONS.filter(|major| env::var_os(format!("CARGO_FEATURE_LLVM{major}")).is_some()).collect();
    match chosen[..] {
        [major] => Ok(major),
        _ => Err("enable exactly one of the features llvm14 to llvm23, \
                  as in `--no-default-features --features llvm22`"
            .into()),
    }
}

/// Searches as `llvm-sys` does, so that both agree on one installation.
fn find_llvm_config(major: u32) -> Result<PathBuf, String> {
    let variable = format!("LLVM_SYS_{major}{}_PREFIX", u8::from(major > LAST_WITH_LLVM_PLUGIN));
    println!("cargo::rerun-if-env-changed={variable}");
    let folder = env::var_os(&variable).map(|prefix| PathBuf::from(prefix).join("bin")).unwrap_or_default();
    ["llvm-config".to_owned(), format!("llvm-config-{major}")]
        .into_iter()
        .map(|name| folder.join(name))
        .find(|config| query(config, "--version").is_ok_and(|found| found.starts_with(&format!("{major}."))))
        .ok_or(format!(
            "LLVM {major} was not found: install llvm-{major}-dev, or set {variable} to its prefix"
        ))
}

fn query(config: &PathBuf, option: &str) -> Result<String, String> {
    let output = Command::new(config).arg(option).output();
    let output = output.map_err(|error| format!("cannot run {}: {error}", config.display()))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
