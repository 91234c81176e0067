#!/usr/bin/env bash
# Builds springlab and runs the built-in scenarios. Arguments go to `springlab run`.
set -euo pipefail
called_from=$PWD
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/setup.sh"

need_compilers
note "building springlab; the first build takes some minutes"
# The tests' profile, which builds sooner than a release and is fast enough for this.
cargo build --locked
springlab=$(built debug)
want_gpu "$springlab"

cd "$called_from"
exec "$springlab" run "$@"
