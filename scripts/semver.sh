#!/usr/bin/env bash
# Looks for changes to the library that would break a program written for a release: the given commit, or the last one.
# It needs the repository's history, and builds both versions' documentation, so CI leaves it out.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

need_compilers
if ! cargo semver-checks --version >/dev/null 2>&1; then
  # The newest one may need a newer Rust than ours.
  note "installing cargo-semver-checks"
  cargo install --locked --debug cargo-semver-checks --version 0.47.0
fi
cargo semver-checks --baseline-rev "${1:-1d98639}" --release-type minor --default-features
