#!/bin/bash -l
# Runs a case through as many jobs as it needs:
#   sbatch job.sh CASE.toml FOLDER [KEY=VALUE ...]
# Put the options of sbatch here, as those on its command line reach only the first job.
#SBATCH --job-name=vlasotile
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=2
#SBATCH --cpus-per-task=24
#SBATCH --threads-per-core=1
#SBATCH --time=24:00:00
#SBATCH --signal=USR1@600
set -eo pipefail

# Load the modules of the build here, and put vlasotile on the PATH.

# Slurm sets this variable only where --cpus-per-task is given.
threads=${SLURM_CPUS_PER_TASK:-1}
export OMP_NUM_THREADS=$threads OMP_PLACES=cores OMP_PROC_BIND=close
case_file=${1:?give the case file}
folder=${2:?give the output folder}
summary() { cat -- "$folder/summary.json" 2>/dev/null || true; }
before=$(summary)

# If the run fails, so does this script, and nothing more is submitted.
srun --cpus-per-task="$threads" --cpu-bind=cores --kill-on-bad-exit=1 \
  vlasotile "$case_file" --output "$folder" --restart checkpoint.stop_after_minutes=1425 "${@:3}"

# A run that had nothing to do leaves the old summary, whatever that says.
after=$(summary)
if [[ $after != "$before" && $after == *'"status": "stopped"'* ]]; then
  sbatch "$0" "$@"
fi
