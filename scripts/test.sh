#!/usr/bin/env bash
# Runs the tests. Those that need what this machine lacks are reported as skipped. Arguments go to `cargo nextest run`.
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

# Whether the machine has what a test's `#[ignore = "needs ..."]` names.
has() {
  case $1 in
    corpus) [ -d ../shared/corpus ] ;;
    gpu) "$(built debug)" doctor --require-gpu ;;
    python) python3 --version ;;
    python-osc) python3 -c 'import pythonosc' ;;
    validator) [ -d target/validator/node_modules/gltf-validator ] ;;
    three-vrm) [ -d adapters/three-vrm/node_modules/@pixiv ] ;;
    old-three-vrm) [ -d target/three-vrm-3.1.6/node_modules/three ] ;;
    browsers)
      [ -d target/browsers/node_modules/puppeteer-core ] && { have chromium || have google-chrome; } &&
        { have firefox-esr || have firefox; }
      ;;
    blender) [ -n "${SPRINGLAB_BLENDER:-}" ] ;;
  esac >/dev/null 2>&1
}

skips=(--)
for need in corpus gpu python python-osc validator three-vrm old-three-vrm browsers blender; do
  has $need && continue
  # Blender is too large for CI.
  if [ -n "${CI:-}" ] && [ $need != blender ]; then
    note "CI must provide: $need"
    exit 3
  fi
  note "skipping the tests that need: $need"
  while read -r name; do skips+=(--skip "::$name"); done < <(
    grep -rhE -A1 "^#\[ignore = \"needs( .*)? ${need}[,\"]" tests/lab | sed -n 's/^fn \([a-z0-9_]*\).*/\1/p'
  )
done
exec cargo nextest run --locked --no-fail-fast --run-ignored all "$@" "${skips[@]}"
