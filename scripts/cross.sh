#!/usr/bin/env bash
# From x86-64 Debian: type-checks springlab for macOS and Windows, and runs the pinned digests on Arm Linux under emulation.
#
#   scripts/cross.sh [macos] [windows] [arm]
#
# The toolchains come from conda-forge and Debian, and go into target/cross. Each target takes some minutes, so CI leaves it out.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

cross=$PWD/target/cross
need_compilers

# Puts Rust of the given version first on the path, with the standard libraries of the targets that follow.
use_rust() {
  local version=$1 prefix=$cross/rust-$1
  shift
  have micromamba || {
    note "the toolchains come from conda-forge, and need micromamba"
    exit 3
  }
  [ -x "$prefix/bin/cargo" ] ||
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "rust=$version" "${@/#/rust-std-}"
  export PATH="$prefix/bin:$PATH" CARGO_TARGET_DIR="$prefix-build"
  # conda's Rust looks for conda's own linker.
  export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
}

# Type-checking links nothing, but build scripts still compile C, and neither system's headers may be shipped. So their
# compiler and archiver are a stand-in that leaves an empty file where each output is expected.
type_check() {
  use_rust 1.96 aarch64-apple-darwin x86_64-pc-windows-msvc
  cat >"$cross/empty-tool" <<'TOOL'
#!/bin/sh
for word; do
  case $word in
    -Fo* | -out:*) word=${word#-Fo} && : >>"${word#-out:}" ;;
    *.o | *.a) : >>"$word" ;;
  esac
done
TOOL
  chmod +x "$cross/empty-tool"
  note "type-checking for $1"
  TARGET_CC=$cross/empty-tool TARGET_CXX=$cross/empty-tool TARGET_AR=$cross/empty-tool SDKROOT=/ \
    cargo clippy --locked --all-targets --target "$1" -- -D warnings
}

arm_digests() {
  local target=aarch64-unknown-linux-gnu
  debian qemu-user g++-aarch64-linux-gnu
  # The newest that conda-forge has for this target.
  use_rust 1.94 $target
  # One of polars' dependencies uses a macro that became stable in 1.95.
  RUSTC_BOOTSTRAP=1 RUSTFLAGS='-Zcrate-attr=feature(cfg_select)' \
    CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc \
    cargo build --locked --ignore-rust-version --no-default-features --features cli --target $target
  for backend in scalar simd; do
    scripts/digests.sh $backend qemu-aarch64 -L /usr/aarch64-linux-gnu "$CARGO_TARGET_DIR/$target/debug/springlab"
  done
}

[ $# -gt 0 ] || set -- macos windows arm
for system in "$@"; do
  case $system in
    macos) (type_check aarch64-apple-darwin) ;;
    windows) (type_check x86_64-pc-windows-msvc) ;;
    arm) (arm_digests) ;;
    *)
      note "unknown system '$system'; give macos, windows or arm"
      exit 2
      ;;
  esac
done
