#!/bin/sh
# Runs a benchmark on another machine. Copy this file into the problem, and write:
#   benchmark_cmd: "sh on-ssh.sh HOST python3 bench.py kernel.py"
# The candidate runs there as the SSH user, in no sandbox. Use an account that can do no harm.
set -eu
host=$1
shift

# Any failure of the benchmark becomes exit 1, and a failure of ssh stays 255: the back end's fault.
{ tar -c --exclude=./.pawl . && tar -c -C .pawl/candidate .; } |
  ssh -o BatchMode=yes "$host" '
    work=$(mktemp -d) && trap "rm -rf $work" EXIT && cd "$work" && tar -xi || exit 75
    '"$*"' </dev/null || exit 1'
