#!/usr/bin/env bash
# Holds a springlab binary to the pinned digests, on a machine that cannot build the tests.
#
#   scripts/digests.sh BACKEND COMMAND...
#   scripts/digests.sh lockstep springlab
#
# The corpus avatars are taken from $CORPUS (../shared/corpus/avatars). Without it, the mannequin's digests alone are compared.
set -euo pipefail
repository=$(dirname "$0")/..
corpus=${CORPUS:-$repository/../shared/corpus/avatars}
backend=$1
shift
flags=(--backend "$backend")
# Lockstep would otherwise compare the CPU's solvers alone on a machine whose GPU is not found.
[ "$backend" != lockstep ] || flags+=(--require-gpu)

equal=0 different=0 skipped=0
while IFS=$'\t' read -r avatar drive model frames digest; do
  if [[ $avatar != builtin:* ]]; then
    avatar=$corpus/$avatar
    [ -d "$corpus" ] || {
      skipped=$((skipped + 1))
      continue
    }
  fi
  if said=$("$@" simulate "$avatar" --drive "$drive" --model "$model" --frames "$frames" "${flags[@]}" 2>&1 </dev/null) &&
    [[ $said == *"$digest"* ]]; then
    equal=$((equal + 1))
  else
    different=$((different + 1))
    printf '%s, %s, %s: expected %s\n%s\n' "$avatar" "$drive" "$model" "$digest" "$said"
  fi
done < <(tail -n +2 "$repository/tests/lab/solver/pinned.tsv")
echo "$backend: $equal digests are equal, $different differ, and $skipped were skipped for want of the corpus"
[ "$different" = 0 ] && [ "$equal" != 0 ]
