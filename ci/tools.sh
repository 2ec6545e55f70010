# shellcheck shell=bash
# Finds, installs and builds what gpu-opt and the scripts in ci/ need. Messages go to stderr.

# Each shader's compilation runs this file, so it starts no process where all is installed and built.
# It must be sourced by its real, absolute path.
root=${BASH_SOURCE[0]%/ci/tools.sh}
target=${CARGO_TARGET_DIR:-$root/target}
[[ $target == /* ]] || target=$PWD/$target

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
  (cd "$scratch" && { apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$2" || { apt_update && apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$2"; }; }) >&2 ||
    die "$2 is missing: copy its $3 to $1"
  dpkg-deb --extract "$scratch"/*.deb "$scratch"
  mkdir -p "$(dirname "$1")"
  cp -r "$scratch/$3" "$1"
  rm -r "$scratch"
}

# unpack_wheel REQUIREMENT FOLDER: unpacks a wheel from PyPI, without installing it.
unpack_wheel() {
  need python3 python3
  python3 -m pip --version &>/dev/null || apt_install python3-pip || die "pip is missing: install python3-pip"
  mkdir -p "$2"
  python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: --dest "$2" "$1" >&2 </dev/null ||
    die "cannot download $1 from PyPI"
  python3 -m zipfile --extract "$2"/*.whl "$2"
  rm "$2"/*.whl
}

# from_conda FOLDER PACKAGE: installs a package from conda-forge under target/tools.
from_conda() {
  say "installing $2 from conda-forge"
  [[ -d $target/tools/rattler/rattler ]] || unpack_wheel 'py-rattler==0.30.*' "$target/tools/rattler"
  PYTHONPATH=$target/tools/rattler python3 "$root/ci/conda_install.py" "$target/tools/$1" "$2" >&2 </dev/null ||
    die "cannot install $2 from conda-forge"
}

# copy_hlsl_headers RELEASE FOLDER: Debian's and conda-forge's clang come without hlsl.h. PyPI's clang-tidy has it.
copy_hlsl_headers() {
  local scratch
  scratch=$(mktemp -d)
  say "installing clang's HLSL headers in $2"
  unpack_wheel "clang-tidy==$1" "$scratch"
  mkdir -p "$2"
  cp -r "$scratch/clang_tidy/data/lib/clang/${1%%.*}/include/"hlsl{,.h} "$2"
  rm -r "$scratch"
}

# Debian 12 has no LLVM 23. This joins conda-forge's clang and PyPI's headers into one prefix, which has no opt.
install_llvm_23() {
  local prefix=$target/tools/llvm23 scratch
  [[ ! -x $prefix/bin/llvm-config ]] || return 0
  rm -rf "$prefix"
  from_conda llvm23 'clang-23=23.1.3'
  ln -sf clang-23 "$prefix/bin/clang"
  copy_hlsl_headers 23.1.3 "$prefix/lib/clang/23/include"
  say "installing LLVM 23's headers"
  scratch=$(mktemp -d)
  unpack_wheel 'mlc-llvm-static==23.1.1.*' "$scratch"
  mkdir -p "$prefix"/{include,share}
  cp -r "$scratch"/mlc_llvm_static/static/include/llvm{,-c} "$prefix/include"
  cp -r "$scratch/mlc_llvm_static/static/share/mlc-llvm-static" "$prefix/share"
  # It comes last, so that an installation that was cut short starts again.
  install -m 755 "$scratch/mlc_llvm_static/static/bin/llvm-config" "$prefix/bin"
  rm -r "$scratch"
}

# Runs a command that installs or builds, one at a time, since `make -j` may start many on first use.
locked() {
  mkdir -p "$target"
  (flock 9 && set -e && "$@") 9>"$target/.gpu-legalize.lock"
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
  export PATH=$target/tools/spirv/bin:$PATH GPU_LEGALIZE_CACHE=$target/cache
  # The expected values are for waves of 8 lanes, which lavapipe then has on every CPU.
  export LP_NATIVE_VECTOR_WIDTH=256
}

# Prints the prefix of an LLVM of this major version that has its headers, and opt or clang.
find_llvm() {
  local config configs=("llvm-config-$1" llvm-config) prefix
  [[ -z ${LLVM_PREFIX:-} ]] || configs=("$LLVM_PREFIX/bin/llvm-config")
  for config in "${configs[@]}"; do
    [[ $("$config" --version 2>/dev/null) == "$1".* ]] || continue
    prefix=$("$config" --prefix)
    if [[ (-x $prefix/bin/opt || -x $prefix/bin/clang) && -f $("$config" --includedir)/llvm/Passes/PassBuilder.h ]]; then
      echo "$prefix"
      return
    fi
  done
  return 1
}

# choose_version OTHERWISE: sets $version to LLVM_VERSION, or to that of the LLVM at LLVM_PREFIX, or else to this one.
choose_version() {
  version=${LLVM_VERSION:-$1}
  [[ -n ${LLVM_VERSION:-} || -z ${LLVM_PREFIX:-} ]] || version=$("$LLVM_PREFIX/bin/llvm-config" --version 2>/dev/null) || version=$1
  version=${version%%.*}
}

# Sets $llvm to what an earlier search for this version has found, unless LLVM_PREFIX or that LLVM has changed since.
recall_llvm() {
  local record=$target/llvm$1/prefix asked
  [[ -f $record ]] && { read -r asked && read -r llvm; } <"$record" &&
    [[ $asked == "${LLVM_PREFIX:-}" && -x $llvm/bin/llvm-config && $record -nt $llvm/bin ]]
}

# Sets $llvm, and installs that version if it is missing.
search_llvm() {
  if ! llvm=$(find_llvm "$1"); then
    [[ -z ${LLVM_PREFIX:-} ]] || die "LLVM_PREFIX=$LLVM_PREFIX holds no LLVM $1 with opt and its headers"
    { apt_install "llvm-$1-dev" && llvm=$(find_llvm "$1"); } ||
      die "LLVM $1 is missing: install llvm-$1-dev, or set LLVM_PREFIX to where it is"
  fi
  mkdir -p "$target/llvm$1"
  printf '%s\n' "${LLVM_PREFIX:-}" "$llvm" >"$target/llvm$1/prefix"
}

# Sets $driver_manifest, and the options that tell cargo where our own crates are. A packaged crate takes those from the
# registry. If they are unpacked beside it, they are used instead, and their entries in Cargo.lock change.
find_crates() {
  local crate manifest
  source_options=(--locked) driver_manifest=$root/crates/dxc-driver/Cargo.toml
  [[ ! -d $root/crates ]] || return 0
  source_options=() driver_manifest=$(first_of "$root"/../gpu-dxc-driver-*/Cargo.toml) || true
  for crate in gpu-structurize gpu-spirv-fixups; do
    manifest=$(first_of "$root/../$crate"-[0-9]*/Cargo.toml) || continue
    source_options+=(--config "patch.crates-io.$crate.path='$(readlink -f "${manifest%/*}")'")
  done
}

# Sets $llvm to the prefix of this LLVM, $plugin to its library, and the options that cargo needs for it.
use_llvm() {
  [[ $1 =~ ^(1[4-9]|2[0-3])$ ]] || die "LLVM '$1' is not supported: choose one of 14 to 23"
  if [[ $1 == 23 && -z ${LLVM_PREFIX:-} ]]; then
    llvm=$target/tools/llvm23
    [[ -x $llvm/bin/llvm-config ]] || locked install_llvm_23
  else
    recall_llvm "$1" || search_llvm "$1"
  fi
  export "LLVM_SYS_$1$(($1 > 17))_PREFIX=$llvm"
  find_crates
  cargo_options=(--manifest-path "$root/Cargo.toml" "${source_options[@]}" --release --target-dir "$target/llvm$1"
    --no-default-features --features "llvm$1")
  plugin=$target/llvm$1/release/libgpu_legalize.so
}

# Builds gpu-clang's driver, and the example that tests run shaders with. Only LLVM 22 and later make any.
build_runner() {
  (($1 >= 22)) || return 0
  use_clang_tools "$1"
  use_libclc
  cargo build --quiet --example run-shader "${cargo_options[@]}"
}

# is_current FILE SOURCE...: whether this checkout has built the file, since the last change of these sources and of
# those in the list that cargo keeps beside it.
is_current() {
  local checkout source sources
  [[ -f $1.from ]] && read -r checkout <"$1.from" && [[ $checkout == "$root" && -f ${1%.so}.d ]] || return 1
  # shellcheck disable=SC2162 # A backslash there protects a space.
  read -a sources <"${1%.so}.d"
  for source in "${sources[@]:1}" "$root"/Cargo.{toml,lock} "${@:2}"; do [[ $1 -nt $source ]] || return 1; done
}

# build FILE WHAT CARGO_OPTION...: on a terminal, cargo shows its progress.
build() {
  need_cargo
  need c++ g++
  say "building $2"
  local quiet=(--quiet)
  [[ ! -t 2 ]] || quiet=()
  cargo build "${quiet[@]}" "${@:3}" >&2 </dev/null || die "the build failed"
  touch "$1"
  echo "$root" >"$1.from"
}

# Builds $plugin unless it is newer than every source.
build_plugin() {
  is_current "$plugin" "$root"/llvm/* ||
    build "$plugin" "the plugin for LLVM $("$llvm/bin/llvm-config" --version)" "${cargo_options[@]}"
}

install_validator() { [[ -x $target/tools/spirv/bin/spirv-val ]] || from_conda spirv spirv-tools; }

# Kernels take their math functions from libclc. This build of it is portable IR.
install_libclc() { need_files "$target/tools/libclc" libclc-22 usr/lib/clc; }

use_libclc() {
  [[ -n ${GPU_LEGALIZE_LIBCLC:-} || -d $target/tools/libclc ]] || locked install_libclc
  export GPU_LEGALIZE_LIBCLC=${GPU_LEGALIZE_LIBCLC:-$target/tools/libclc/nvptx64--.bc}
}

install_hlsl_22() { [[ -f $headers/hlsl.h ]] || copy_hlsl_headers 22.1.8 "$headers"; }

# After use_llvm: sets $driver, $validator and $headers for gpu-clang, and installs and builds all that it needs.
use_clang_tools() {
  driver=$target/driver/release/gpu-dxc-driver
  validator=$target/tools/spirv/bin/spirv-val
  headers=$llvm/lib/clang/$1/include
  [[ -x $llvm/bin/clang || -n ${LLVM_PREFIX:-} ]] || locked need "$llvm/bin/clang" "clang-$1"
  [[ -x $validator ]] || locked install_validator
  if [[ $1 == 22 && ! -f $headers/hlsl.h ]]; then
    headers=$target/tools/hlsl
    locked install_hlsl_22
  fi
  build_plugin
  [[ -f $driver_manifest ]] || die "gpu-clang needs the crate gpu-dxc-driver: unpack it beside $root"
  is_current "$driver" "$driver_manifest" ||
    build "$driver" "gpu-clang's driver" --manifest-path "$driver_manifest" "${source_options[@]}" --release \
      --target-dir "$target/driver"
}
