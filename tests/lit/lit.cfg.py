"""Hides the differences between LLVM versions from the tests. Run it through ci/lit."""

import os
import re
import shlex
import shutil

import lit.formats

config, lit_config = globals()["config"], globals()["lit_config"]
version = int(lit_config.params["version"])
llvm, plugin = lit_config.params["llvm"], lit_config.params["plugin"]

config.name = f"llvm{version}"
config.suffixes = [".ll", ".cl", ".cpp", ".hlsl", ".test"]
config.excludes = ["Inputs"]
config.test_format = lit.formats.ShTest(execute_external=True)
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(os.path.dirname(plugin), "lit")
root = os.path.dirname(os.path.dirname(config.test_source_root))

# LLVM 23 comes as clang alone, and borrows FileCheck from 22. The tests that need opt do not run on it.
has_opt = os.path.exists(f"{llvm}/bin/opt")
helpers = f"{llvm}/libexec/llvm" if has_opt else "/usr/lib/llvm-22/bin"
config.environment["PATH"] = os.pathsep.join([f"{llvm}/bin", helpers, os.environ["PATH"]])
for folder, _, names in [] if has_opt else os.walk(config.test_source_root):
    for name in names:
        with open(os.path.join(folder, name), errors="replace") as file:
            if re.search(r"RUN:.*\b(opt|llc|lli|llvm-\w+)\b", file.read()):
                config.excludes.append(name)
config.environment["LLVM_VERSION"] = str(version)
config.environment["GPU_LEGALIZE_CHECK"] = "1"
PASSED_ON = "HOME CARGO_HOME CARGO_TARGET_DIR RUSTUP_HOME LLVM_PREFIX GPU_LEGALIZE_LIBCLC GPU_LEGALIZE_CACHE"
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
headers = shlex.quote(os.environ["HLSL_HEADERS"] if version < 23 else f"{llvm}/lib/clang/{version}/include")
dxc = f"clang --driver-mode=dxc -fno-crash-diagnostics -T cs_6_5 -Xclang -isystem{headers}"
with_plugin = f"-Xclang -fpass-plugin={shlex.quote(plugin)}"
spirv = "-spirv -fspv-target-env=vulkan1.3"
config.substitutions += [
    ("%gpu-clang", shlex.quote(os.path.join(root, "gpu-clang")) + " -spirv"),
    ("%kernels", shlex.quote(os.path.join(root, "gpu-clang")) + " --vulkan"),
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
