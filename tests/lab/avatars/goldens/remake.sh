#!/usr/bin/env bash
# Remakes the goldens: the exported mannequin and its clips, run through the real three-vrm.
#
#   tests/lab/avatars/goldens/remake.sh SPRINGLAB_BINARY ORACLE_FOLDER
#
# The oracle's folder holds three_vrm.mjs and its package.json. A case's tolerance is the oracle's: ten times what a
# 1e-7 disturbance grows to, and at least 2e-5 m.
set -euo pipefail
springlab=$(realpath "$1")
goldens=$(realpath "$(dirname "$0")")
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cp "$2/three_vrm.mjs" "$2/package.json" "$work"
cd "$work"
npm install --silent --no-package-lock
"$springlab" export builtin:mannequin --out mannequin.vrm

printf 'file\tavatar\tdrive\tframes\tfps\ttol_m\tlength\tflags\n' >cases.tsv
for motion in sway walk run turn; do
  ours=$motion theirs=$motion
  if [ "$motion" != sway ]; then
    "$springlab" export "builtin:$motion" --out "$motion.vrma"
    ours=clip:builtin:$motion theirs=clip:$motion.vrma
  fi
  for length in true stock; do
    oracle=(node three_vrm.mjs mannequin.vrm --drive "$theirs" --frames 60 --length "$length")
    "${oracle[@]}" --every 20 --humanoid --out "$motion.$length.csv.gz"
    tolerance=$(node --print "Math.max(2e-5, 10 * Math.max(...Object.values($("${oracle[@]}" --conditioning)))).toExponential(0)")
    printf '%s\tbuiltin:mannequin\t%s\t60\t60\t%s\t%s\t--humanoid\n' "$motion.$length.csv.gz" "$ours" "$tolerance" "$length" >>cases.tsv
  done
done
mv cases.tsv ./*.csv.gz "$goldens"
