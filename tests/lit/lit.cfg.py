"""Hides the differences between LLVM versions from the tests. Run it through ci/lit."""

import os
import shlex
import shutil

import lit.formats

config, lit_config = globals()["config"], globals()["lit_config"]
version = int(lit_config.params["version"])
llvm, plugin = lit_config.params["llvm"], lit_config.params["plugin"]

config.name = f"llvm{version}"
config.suffixes = [".ll", ".cl", ".hlsl", ".test"]
config.excludes = ["Inputs"]
config.test_format = lit.formats.ShTest(execute_external=True)
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(os.path.dirname(plugin), "lit")
root = os.path.dirname(os.path.dirname(config.test_source_root))

config.environment["PATH"] = os.pathsep.join([f"{llvm}/bin", f"{llvm}/libexec/llvm", os.environ["PATH"]])
config.environment["LLVM_VERSION"] = str(version)
PASSED_ON = "HOME CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME LLVM_PREFIX"
for name in f"{PASSED_ON} HLSL_HEADERS VK_ICD_FILENAMES LP_NATIVE_VECTOR_WIDTH".split():
    if name in os.environ:
        config.environment[name] = os.environ[name]

# `REQUIRES: llvm17` means 17 or later.
config.available_features.update(f"llvm{major}" for major in range(14, version + 1))
if os.path.exists(f"{llvm}/bin/clang"):
    config.available_features.add("clang")

if shutil.which("ocloc"):
    config.available_features.add("ocloc")

others = [path for major in range(14, 23) if major != version and (path := shutil.which(f"opt-{major}"))]
if others:
    config.available_features.add("other-llvm")

opaque = " -opaque-pointers" if version == 14 else ""
loaded = f"opt -load-pass-plugin {shlex.quote(plugin)}"
headers = shlex.quote(os.environ["HLSL_HEADERS"])
dxc = f"clang --driver-mode=dxc -fno-crash-diagnostics -T cs_6_5 -Xclang -isystem{headers}"
with_plugin = f"-Xclang -fpass-plugin={shlex.quote(plugin)}"
spirv = "-spirv -fspv-target-env=vulkan1.3"
config.substitutions += [
    ("%stock-hlsl", f"{dxc} {spirv}"),
    ("%hlsl", f"{dxc} {spirv} {with_plugin}"),
    ("%dxil", f"{dxc} -Vd {with_plugin} -Xclang -emit-llvm"),
    ("%validate", "spirv-val --target-env vulkan1.3"),
    ("%run-shader", shlex.quote(os.path.join(os.path.dirname(plugin), "examples", "run-shader"))),
    ("%other-opts", shlex.join(others)),
    ("%opt-typed", loaded),
    ("%opt", loaded + opaque),
    ("%lli", "lli" + opaque),
    ("%plugin", shlex.quote(plugin)),
    ("%root", shlex.quote(root)),
]
