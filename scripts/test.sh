#!/usr/bin/env bash
# Runs the tests, then lists those that could not run here. Arguments go to `cargo nextest run`.
set -euo pipefail
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

need_compilers
if ! cargo nextest --version >/dev/null 2>&1; then
  # The newest nextest may need a newer Rust than ours.
  note "installing cargo-nextest"
  cargo install --locked --debug cargo-nextest --version 0.9.143
fi
cargo test --locked --no-run
want_gpu "$(built debug)"
want_test_peers

SPRINGLAB_NOT_RUN_LOG=$(mktemp)
export SPRINGLAB_NOT_RUN_LOG
trap 'rm -f "$SPRINGLAB_NOT_RUN_LOG"' EXIT
status=0
cargo nextest run --locked --no-fail-fast "$@" || status=$?

if [ -s "$SPRINGLAB_NOT_RUN_LOG" ]; then
  note "these tests are counted as passed above, but could not run here:"
  sort -u "$SPRINGLAB_NOT_RUN_LOG" >&2
fi
exit "$status"
