# shellcheck shell=bash
# Finds, installs and builds what gpu-opt and the scripts in ci/ need. Messages go to stderr.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
target=${CARGO_TARGET_DIR:-$root/target}

say() { echo "gpu-legalize: $*" >&2; }

die() {
  say "$*"
  exit 1
}

as_root() { if ((EUID == 0)); then "$@"; else sudo "$@"; fi; }

apt_update() { as_root apt-get update -qq >&2 </dev/null; }

# Installs those of these Debian packages that are missing. Fails if it cannot.
apt_install() {
  local missing=() package
  command -v apt-get >/dev/null || return 1
  for package; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *"ok installed" ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || command -v sudo >/dev/null || return 1
  say "installing ${missing[*]}"
  apt_update || true
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >/dev/null </dev/null
}

# need COMMAND PACKAGE: installs the package unless the command is there.
need() {
  command -v "$1" >/dev/null || apt_install "$2" || die "$1 is missing: install $2"
}

# need_files FOLDER PACKAGE PATH: unless the folder is there, copies it from a Debian package, which is not installed.
need_files() {
  [[ ! -d $1 ]] || return 0
  local scratch
  scratch=$(mktemp -d)
  say "copying $3 from $2 to $1"
  (cd "$scratch" && { apt-get download -qq "$2" || { apt_update && apt-get download -qq "$2"; }; }) >&2 ||
    die "$2 is missing: copy its $3 to $1"
  dpkg-deb --extract "$scratch"/*.deb "$scratch"
  mkdir -p "$(dirname "$1")"
  cp -r "$scratch/$3" "$1"
  rm -r "$scratch"
}

need_cargo() {
  command -v cargo >/dev/null || die "cargo is missing: install Rust 1.88 or later, for example with rustup"
}

# Prints the first of these files that exists.
first_of() {
  local file
  for file; do
    [[ -f $file ]] && echo "$file" && return
  done
  return 1
}

find_lit() { command -v lit || first_of /usr/lib/llvm-*/bin/lit /usr/lib/llvm-*/build/utils/lit/lit.py; }

export KERNELS=${KERNELS:-$target/tools/kernels}

# Points the tests at what ci/setup installs for Vulkan, unless the caller has chosen a driver or headers.
use_vulkan_tools() {
  export HLSL_HEADERS=${HLSL_HEADERS:-$target/tools/hlsl}
  export VK_ICD_FILENAMES=${VK_ICD_FILENAMES:-$target/tools/vulkan/share/vulkan/icd.d/lvp_icd.$(uname -m).json}
  export PATH=$target/tools/spirv/bin:$PATH
  # The expected values are for waves of 8 lanes, which lavapipe then has on every CPU.
  export LP_NATIVE_VECTOR_WIDTH=256
}

# Prints the prefix of an LLVM of this major version that has its headers and opt.
find_llvm() {
  local config configs=("llvm-config-$1" llvm-config) prefix
  [[ -z ${LLVM_PREFIX:-} ]] || configs=("$LLVM_PREFIX/bin/llvm-config")
  for config in "${configs[@]}"; do
    [[ $("$config" --version 2>/dev/null) == "$1".* ]] || continue
    prefix=$("$config" --prefix)
    if [[ -x $prefix/bin/opt && -f $("$config" --includedir)/llvm/Passes/PassBuilder.h ]]; then
      echo "$prefix"
      return
    fi
  done
  return 1
}

# That of the LLVM at LLVM_PREFIX, or 16.
default_version() {
  local found=16
  [[ -z ${LLVM_PREFIX:-} ]] || found=$("$LLVM_PREFIX/bin/llvm-config" --version 2>/dev/null) || found=16
  echo "${found%%.*}"
}

# Sets $llvm to the prefix of this LLVM, $plugin to its library, and the options that cargo needs for it.
use_llvm() {
  [[ $1 =~ ^(1[4-9]|2[0-2])$ ]] || die "LLVM '$1' is not supported: choose one of 14 to 22"
  if ! llvm=$(find_llvm "$1"); then
    [[ -z ${LLVM_PREFIX:-} ]] || die "LLVM_PREFIX=$LLVM_PREFIX holds no LLVM $1 with opt and its headers"
    { apt_install "llvm-$1-dev" && llvm=$(find_llvm "$1"); } ||
      die "LLVM $1 is missing: install llvm-$1-dev, or set LLVM_PREFIX to where it is"
  fi
  export "LLVM_SYS_$1$(($1 > 17))_PREFIX=$llvm"
  cargo_options=(--manifest-path "$root/Cargo.toml" --locked --release --target-dir "$target/llvm$1"
    --no-default-features --features "llvm$1")
  plugin=$(readlink -m "$target/llvm$1/release/libgpu_legalize.so")
}

# Builds the example that tests run shaders with. Only LLVM 22 makes any.
build_runner() { (($1 != 22)) || cargo build --quiet --example run-shader "${cargo_options[@]}"; }

# Builds $plugin unless it is newer than every source.
build_plugin() {
  if [[ -f $plugin && -z $(find "$root"/{src,crates,llvm,build.rs,Cargo.toml,Cargo.lock} -newer "$plugin" -print -quit 2>/dev/null) ]]; then
    return
  fi
  need_cargo
  need c++ g++
  say "building the plugin for LLVM $("$llvm/bin/llvm-config" --version)"
  cargo build --quiet "${cargo_options[@]}" >&2 </dev/null || die "the build failed"
  touch "$plugin"
}
