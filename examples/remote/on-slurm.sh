#!/bin/sh
# Runs a benchmark as a Slurm job. Copy this file into the problem, and write:
#   confirm_cmd: "sh on-slurm.sh python3 bench.py kernel.py"
# Choose the partition and the account with srun's own variables, such as SLURM_PARTITION. The files
# travel on standard input, so no folder is shared. The candidate runs as you, in no sandbox.
set -u

job='work=$(mktemp -d) && trap "rm -rf $work" EXIT && cd "$work" && tar -xi || exit 75
"$@" </dev/null || exit 86'
{ tar -c --exclude=./.pawl . && tar -c -C .pawl/candidate .; } |
  srun --ntasks=1 --gpus=1 --export=PATH --quiet sh -c "$job" sh "$@"

# srun exits 1 for troubles of its own, so the job tells a wrong candidate by another number.
case $? in
  0) exit 0 ;;
  86) exit 1 ;;
  *) exit 75 ;;
esac
