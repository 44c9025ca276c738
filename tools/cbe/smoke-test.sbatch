#!/bin/bash
# Runs `cbe run-all` on every node of the job, then merges the nodes' reports into one table.
#
# Unpack the archive where every node can see it, and submit from its folder:
#
#     sbatch --nodes=16 --gpus-per-node=8 smoke-test.sbatch [flags for run-all]
#
# From elsewhere, set CBE to the path of `cbe`. The table is in the job's output, and each node's
# report and logs are in cbe-<job number>/, with report.html. The job fails if any node failed or is
# missing. For a long burn, give sbatch a longer --time.

#SBATCH --job-name=cbe
#SBATCH --output=cbe-%j.out
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --ntasks-per-node=1
#SBATCH --time=30
#SBATCH --no-kill

set -euo pipefail
shopt -s nullglob

CBE=$(realpath "${CBE:-./cbe}")
if [[ ! -x $CBE ]]; then
    echo "error: there is no $CBE: submit from the archive's folder, or set CBE" >&2
    exit 2
fi
results=$PWD/cbe-$SLURM_JOB_ID
mkdir -p "$results"
# A job that was requeued must not find its earlier reports.
rm -f "$results"/*.json

# Stopping the step before the job's own limit leaves time to report on the other nodes.
minutes=${CBE_MINUTES:-}
if [[ ! $minutes =~ ^([1-9][0-9]*)?$ ]]; then
    echo "error: CBE_MINUTES is '$minutes': expected a whole number of minutes" >&2
    exit 2
fi
left=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%L || true)
if [[ $left =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):[0-9]+$ ]]; then
    most=$((10#${BASH_REMATCH[2]:-0} * 1440 + 10#${BASH_REMATCH[4]:-0} * 60 + 10#${BASH_REMATCH[5]} - 2))
    minutes=${minutes:-$((most > 0 ? most : 1))}
    if [[ -n ${CBE_MINUTES:-} ]] && ((minutes > most)); then
        echo "error: CBE_MINUTES is $minutes, and the job has $left left: pass --time=$((minutes + 5)) to sbatch" >&2
        exit 2
    fi
fi
if [[ -n $minutes && " $* " =~ \ --burn[\ =]([0-9]+) ]]; then
    burn=$((10#${BASH_REMATCH[1]} / 60))
    [[ " $* " != *" --pulse "* ]] || burn=$((2 * burn))
    if ((burn >= minutes)); then
        echo "error: the burn takes $burn minutes, and the nodes have $minutes: pass --time=$((burn + 10)) to sbatch" >&2
        exit 2
    fi
fi

# Only a run that ended by itself leaves a report, so a node that dies shows as missing.
# shellcheck disable=SC2016 # Each node's own shell expands it.
on_each_node='
    cbe=$1 file=$2/$SLURMD_NODENAME; shift 2
    "$cbe" run-all --json --node "$SLURMD_NODENAME" --logs "$file-logs" "$@" >"$file.part" 2>"$file.txt"
    if (( $? <= 3 )) && [[ -s $file.part ]]; then mv "$file.part" "$file.json"; else tail -n 3 "$file.txt"; fi
'
srun ${minutes:+"--time=$minutes"} --no-kill --kill-on-bad-exit=0 --wait=0 \
    bash -c "$on_each_node" bash "$CBE" "$results" "$@" || true

nodes=$(scontrol show hostnames "$SLURM_JOB_NODELIST" | paste -s -d,)
"$CBE" report --html "$results/report.html" --nodes "$nodes" "$results"/*.json
