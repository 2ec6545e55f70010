//! Reads dxc's command line.

use std::path::{Path, PathBuf};

use crate::Result;

/// dxc's flags that change nothing in SPIR-V, or only allow what need not be done.
#[rustfmt::skip]
const WITHOUT_EFFECT: &[&str] = &[
    "nologo", "Ges", "Gfa", "Gfp", "Zsb", "Zss", "Qembed_debug", "Qstrip_debug", "Qstrip_priv", "Qstrip_reflect",
    "Qstrip_rootsignature", "all-resources-bound", "all_resources_bound", "res-may-alias", "res_may_alias", "ffinite-math-only",
    "fno-finite-math-only", "fspv-reduce-load-size", "fspv-fix-func-call-arguments", "Wno-vk-ignored-features",
    "Wno-vk-emulated-features",
];
/// How the flags start that cannot be honoured. clang would take some of them, and ignore them.
#[rustfmt::skip]
const REFUSED: &[&str] = &[
    "Fd", "Fre", "Frs", "Fsh", "Oconfig", "Zs", "denorm", "pack-optimized", "pack_optimized", "flegacy-", "export", "metal",
    "default-linkage", "ignore-line-directives", "fcgl", "Gec", "rootsig-define", "fvk-", "fspv-",
];
/// Of those, the ones whose value is the next word, and no source file.
const REFUSED_WITH_VALUE: &[&str] =
    &["Fd", "Fre", "Frs", "Fsh", "denorm", "exports", "default-linkage", "rootsig-define"];
/// dxc's flags that are a parameter of `gpu-hlsl-interface`.
const PARAMETERS: &[(&str, &str)] = &[
    ("Gis", "precise"),
    ("fvk-use-dx-layout", "layout=dx"),
    ("fvk-use-gl-layout", "layout=gl"),
    ("fvk-use-scalar-layout", "layout=scalar"),
    ("fvk-invert-y", "invert-y"),
    ("fvk-use-dx-position-w", "invert-w"),
    ("fvk-support-nonzero-base-vertex", "base-vertex"),
    ("fvk-support-nonzero-base-instance", "base-instance"),
    ("fvk-auto-shift-bindings", "auto-shift"),
    ("fvk-stage-io-order=alpha", "order=alpha"),
    ("fvk-stage-io-order=decl", "order=decl"),
    ("fspv-preserve-interface", "keep-inputs"),
    ("fspv-reflect", "reflect"),
];
/// Each target, and its minor version of SPIR-V.
const ENVIRONMENTS: &[(&str, u32)] = &[
    ("vulkan1.0", 0),
    ("vulkan1.1", 3),
    ("vulkan1.1spirv1.4", 4),
    ("vulkan1.2", 5),
    ("vulkan1.3", 6),
    ("vulkan1.4", 6),
];

#[derive(Default)]
pub struct Options {
    pub input: Option<PathBuf>,
    pub profile: String,
    pub entry: String,
    pub is_spirv: bool,
    pub environment: (&'static str, u32),
    /// The extensions that the user allows. If there are none, all are.
    pub extensions: Vec<String>,
    pub language_version: String,
    pub level: &'static str,
    pub is_row_major: bool,
    pub validates: bool,
    /// Whether to stop before the back end.
    pub emits_ir: bool,
    pub debug: Debug,
    pub outputs: Outputs,
    /// For `gpu-hlsl-interface`.
    pub parameters: Vec<String>,
    /// What only the preprocessor gets.
    pub for_preprocessor: Vec<String>,
    /// What clang gets in both of its runs.
    pub for_clang: Vec<String>,
    /// The whole line, less the flags for Vulkan.
    pub for_directx: Vec<String>,
    /// The first flag that cannot be honoured for Vulkan.
    pub refused: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Debug {
    #[default]
    None,
    Lines,
    /// `NonSemantic.Shader.DebugInfo.100`.
    Full,
}

#[derive(Default)]
pub struct Outputs {
    pub binary: Option<PathBuf>,
    pub text: Option<PathBuf>,
    pub header: Option<PathBuf>,
    /// The name of the array in that header.
    pub variable: Option<String>,
    pub messages: Option<PathBuf>,
    pub preprocessed: Option<PathBuf>,
    pub dependencies: Option<PathBuf>,
    pub only_preprocesses: bool,
    pub writes_dependencies: bool,
    pub only_lists_dependencies: bool,
}

/// The name of a flag, without its `-` or `/`. A path is no flag.
fn flag_name(word: &str) -> Option<&str> {
    let is_path =
        |rest: &&str| Path::new(word).exists() || (rest.contains('/') && !rest.starts_with(['F', 'I', 'D']));
    word.strip_prefix("--")
        .or(word.strip_prefix('-'))
        .or(word.strip_prefix('/').filter(|rest| !is_path(rest)))
}

/// Whether the line is one for dxc.
pub fn has_profile(words: &[String]) -> bool {
    let is_profile = |text: &str| {
        let parts: Vec<&str> = text.split('_').collect();
        matches!(parts[..], [stage, major, _] if stage.chars().all(|it| it.is_ascii_lowercase()) && major.parse::<u8>().is_ok())
    };
    words.iter().enumerate().any(|(index, word)| match flag_name(word) {
        Some("spirv") => true,
        Some("T") => words.get(index + 1).is_some_and(|next| is_profile(next)),
        name => name.and_then(|name| name.strip_prefix('T')).is_some_and(is_profile),
    })
}

/// Replaces each `@file` by the words in that file.
pub fn expand_files(words: impl Iterator<Item = String>) -> Result<Vec<String>> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(path) = word.strip_prefix('@') else {
            expanded.push(word);
            continue;
        };
        let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read {path}: {error}"))?;
        let lines = text.trim_start_matches('\u{feff}').replace('\r', "");
        expanded.extend(shlex::split(&lines).ok_or_else(|| format!("a quote in {path} is not closed"))?);
    }
    Ok(expanded)
}

impl Options {
    pub fn read(words: &[String]) -> Result<Self> {
        let mut options = Self {
            entry: "main".to_owned(),
            environment: ENVIRONMENTS[0],
            language_version: "2021".to_owned(),
            level: "-O3",
            validates: true,
            parameters: vec!["layout=vulkan".to_owned()],
            ..Self::default()
        };
        let mut rest = words;
        while let [word, after @ ..] = rest {
            let name = flag_name(word);
            let mut values = after.iter();
            match name {
                Some(name) => options.flag(word, name, &mut values)?,
                None => {
                    if let Some(first) = options.input.replace(word.into()) {
                        return Err(format!(
                            "it compiles one file at a time, and was given {} and {word}",
                            first.display()
                        ));
                    }
                }
            }
            let (taken, left) = rest.split_at(rest.len() - values.len());
            if !name.is_some_and(|name| ["fvk-", "fspv-", "vkbr"].iter().any(|start| name.starts_with(start)))
            {
                options.for_directx.extend_from_slice(taken);
            }
            rest = left;
        }
        Ok(options)
    }

    pub fn allows(&self, extension: &str) -> bool {
        let names = |allowed: &String| {
            allowed == extension
                || allowed == "DXC"
                || (allowed == "KHR" && extension.starts_with("SPV_KHR_"))
        };
        self.extensions.is_empty() || self.extensions.iter().any(names)
    }

    fn flag(&mut self, word: &str, name: &str, values: &mut std::slice::Iter<String>) -> Result {
        let mut next = || values.next().cloned().ok_or_else(|| format!("{word} needs a value"));
        let outputs = &mut self.outputs;
        match name.split_once('=').filter(|(key, _)| key.starts_with("fspv-")).unwrap_or((name, "")) {
            ("spirv", _) => self.is_spirv = true,
            ("Od" | "O0", _) => self.level = "-Od",
            // For SPIR-V, dxc has one pipeline for all three.
            ("O1" | "O2" | "O3", _) => self.level = "-O3",
            ("Zi", _) | ("fspv-debug", "file" | "line") if self.debug == Debug::None => {
                self.debug = Debug::Lines
            }
            ("Zi", _) | ("fspv-debug", "file" | "line") => {}
            ("fspv-debug", "vulkan") => self.debug = Debug::Full,
            ("Zpr", _) => self.is_row_major = true,
            ("Zpc", _) => self.is_row_major = false,
            ("Vd", _) => self.validates = false,
            ("WX", _) => self.for_clang.push("-Werror".to_owned()),
            ("no-warnings", _) => self.for_clang.push("-Wno-everything".to_owned()),
            ("P", _) => outputs.only_preprocesses = true,
            ("M", _) => outputs.only_lists_dependencies = true,
            ("MD", _) => outputs.writes_dependencies = true,
            (
                "enable-16bit-types" | "fspv-enable-maximal-reconvergence" | "fspv-use-unknown-image-format",
                _,
            ) => {
                self.for_clang.push(format!("-{name}"));
            }
            ("Xclang" | "mllvm", _) => match next()? {
                value if value == "-emit-llvm" => self.emits_ir = true,
                // The file is part of the source, and so is for the preprocessor alone.
                value if matches!(value.as_str(), "-include" | "-imacros") => {
                    self.for_preprocessor.extend([word.to_owned(), value, next()?, next()?])
                }
                value => self.for_clang.extend([word.to_owned(), value]),
            },
            ("fspv-extension", extension) => self.extensions.push(extension.to_owned()),
            ("fspv-entrypoint-name", entry) if !entry.contains([';', '<', '>']) => {
                self.parameters.push(format!("entry-name={entry}"))
            }
            ("fspv-target-env", target) => match ENVIRONMENTS.iter().find(|(known, _)| *known == target) {
                Some(&environment) => self.environment = environment,
                None => {
                    return Err(format!(
                        "{word} names no target; it takes vulkan1.0 to vulkan1.4, and vulkan1.1spirv1.4"
                    ));
                }
            },
            ("fvk-b-shift" | "fvk-s-shift" | "fvk-t-shift" | "fvk-u-shift", _) => {
                let (by, space) = (number(word, next()?)?, next()?.to_ascii_lowercase());
                let space = if space == "all" { space } else { number(word, space)?.to_string() };
                self.parameters.push(format!("shift={}:{by}:{space}", &name[4..5]));
            }
            ("fvk-bind-globals", _) => {
                self.parameters.push(format!("globals={}:{}", number(word, next()?)?, number(word, next()?)?))
            }
            ("fvk-bind-register" | "vkbr", _) => {
                let register = next()?.to_ascii_lowercase();
                let (class, slot) = register
                    .split_at_checked(1)
                    .ok_or_else(|| format!("{word} needs a register, such as t0"))?;
                let numbers = [slot.to_owned(), next()?, next()?, next()?]
                    .map(|text| number(word, text).map(|it| it.to_string()));
                self.parameters.push(format!(
                    "register={class}:{}",
                    numbers.into_iter().collect::<Result<Vec<_>>>()?.join(":")
                ));
            }
            ("auto-binding-space", _) => {
                self.parameters.push(format!("default-set={}", number(word, next()?)?))
            }
            _ if WITHOUT_EFFECT.contains(&name) => {}
            _ => match PARAMETERS.iter().find(|(known, _)| *known == name) {
                Some((_, parameter)) => self.parameters.push((*parameter).to_owned()),
                None if REFUSED.iter().any(|start| name.starts_with(start)) => {
                    self.refused.get_or_insert(word.to_owned());
                    if REFUSED_WITH_VALUE.contains(&name) {
                        next()?;
                    }
                }
                None => self.flag_with_value(word, name, next)?,
            },
        }
        Ok(())
    }

    /// The value may follow the name at once, as in `-Tps_6_0`.
    fn flag_with_value(&mut self, word: &str, name: &str, next: impl FnOnce() -> Result<String>) -> Result {
        const NAMES: [&str; 13] = ["Fo", "Fc", "Fh", "Fe", "Fi", "Vn", "MF", "HV", "T", "E", "D", "U", "I"];
        let Some((known, joined)) = NAMES.iter().find_map(|known| Some((*known, name.strip_prefix(known)?)))
        else {
            self.for_clang.push(word.to_owned());
            return Ok(());
        };
        let (value, outputs) =
            (if joined.is_empty() { next()? } else { joined.to_owned() }, &mut self.outputs);
        match known {
            "Fo" => outputs.binary = Some(value.into()),
            "Fc" => outputs.text = Some(value.into()),
            "Fh" => outputs.header = Some(value.into()),
            "Fe" => outputs.messages = Some(value.into()),
            "Fi" => outputs.preprocessed = Some(value.into()),
            "MF" => (outputs.dependencies, outputs.writes_dependencies) = (Some(value.into()), true),
            "Vn" => outputs.variable = Some(value),
            "HV" if ["2016", "2017", "2018", "2021", "202x"].contains(&value.as_str()) => {
                self.language_version = value
            }
            "HV" => {
                return Err(format!(
                    "-HV {value} names no version of HLSL; it takes 2016, 2017, 2018, 2021 and 202x"
                ));
            }
            "T" => self.profile = value,
            "E" => self.entry = value,
            _ => self.for_preprocessor.extend(["-Xclang".to_owned(), format!("-{known}{value}")]),
        }
        Ok(())
    }
}

fn number(flag: &str, text: String) -> Result<u32> {
    text.parse().map_err(|_| format!("{flag} takes a number, and not '{text}'"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Result<Options> {
        Options::read(&Vec::from_iter(line.split(' ').map(str::to_owned)))
    }

    #[test]
    fn a_value_may_be_joined_and_a_flag_may_start_with_a_slash() {
        let options = read("/Tps_6_0 -E shade /Fo/out/a.spv /shaders/a.hlsl").unwrap();
        assert_eq!((&*options.profile, &*options.entry), ("ps_6_0", "shade"));
        assert_eq!(
            (options.input, options.outputs.binary),
            (Some("/shaders/a.hlsl".into()), Some("/out/a.spv".into()))
        );
    }

    #[test]
    fn flags_for_vulkan_become_parameters_and_stay_away_from_directx() {
        let options = read("-fvk-t-shift 8 ALL -Zi -fvk-invert-y").unwrap();
        assert_eq!(options.parameters, ["layout=vulkan", "shift=t:8:all", "invert-y"]);
        assert_eq!(options.for_directx, ["-Zi"]);
    }

    #[test]
    fn each_problem_names_its_flag() {
        assert_eq!(read("-fspv-unknown").unwrap().refused.as_deref(), Some("-fspv-unknown"));
        for (line, flag) in [
            ("-Fo", "-Fo"),
            ("-fvk-b-shift x 0", "-fvk-b-shift"),
            ("-HV 2000", "-HV"),
            ("a.hlsl b.hlsl", "b.hlsl"),
        ] {
            assert!(read(line).err().unwrap().contains(flag));
        }
    }
}
