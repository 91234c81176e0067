#!/usr/bin/env bash
# Runs scenarios as a Slurm job array, then merges the shards in a job that waits for it.
#
#   scripts/slurm.sh SHARDS OUT [ARGUMENTS OF springlab run...]
#   scripts/slurm.sh 8 reports/tonight scenarios/nightly.yaml --require-gpu
#
# Every node must see the current folder and $SPRINGLAB (by default, the springlab on the PATH). $MERGE_FLAGS go to
# `springlab merge`. Choose the partition, GPUs and time limit with sbatch's own variables, such as SBATCH_PARTITION,
# SBATCH_GRES and SBATCH_TIMELIMIT. It waits for the merge, and exits with its code.
set -euo pipefail

if [ $# -lt 2 ] || ! [[ $1 =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: $0 SHARDS OUT [ARGUMENTS OF springlab run...]" >&2
  exit 2
fi
shards=$1 out=$2
shift 2
springlab=$(command -v "${SPRINGLAB:-springlab}") || {
  echo "springlab is not on the PATH; set SPRINGLAB to it" >&2
  exit 2
}

# A new folder, so that a shard that fails to run cannot be stood in for by an earlier night's.
mkdir -p "$(dirname "$out")"
parts=$(mktemp -d "${out%/}-shards-XXXXXX")
logs=${parts//%/%%}

array=$(
  sbatch --parsable --job-name springlab --array "1-$shards" --cpus-per-task "${CPUS:-2}" --output "$logs/%a.log" \
    /dev/stdin "$springlab" "$shards" "$parts" "$@" <<'JOB'
#!/bin/sh
springlab=$1 shards=$2 parts=$3
shift 3
exec "$springlab" run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --threads "$SLURM_CPUS_PER_TASK" \
  --out "$parts/$SLURM_ARRAY_TASK_ID"
JOB
)
echo "job array ${array%%;*} runs $shards shards into $parts" >&2

# `afterany`: a shard with a failed check exits with 1, and belongs in the report all the more.
read -r -a merge_flags <<<"${MERGE_FLAGS:-}"
status=0
# Before bash 4.4, `set -u` takes an empty array for an unset one.
sbatch --quiet --wait --job-name springlab-merge --dependency "afterany:${array%%;*}" --output "$logs/merge.log" \
  /dev/stdin "$springlab" "$parts" --out "$out" ${merge_flags[@]+"${merge_flags[@]}"} <<'JOB' || status=$?
#!/bin/sh
springlab=$1 parts=$2
shift 2
exec "$springlab" merge "$parts"/*/ "$@"
JOB
cat "$parts/merge.log"
exit "$status"
