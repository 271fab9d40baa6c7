#!/bin/bash
# Runs cosift under mpirun, and requeues it until it is done.
#   sbatch --nodes=4 --ntasks-per-node=32 mpirun.sbatch cv cohort.h5ad --label diagnosis -o cv
# The arguments are those of fit, cv, sweep or select; --resume is added.
#SBATCH --job-name=cosift
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

# module load openmpi hdf5

# One task of an array has the array's own ID, which alone would requeue them all.
job=$SLURM_JOB_ID
if [[ $job == "${SLURM_ARRAY_JOB_ID:-}" ]]; then job+=_$SLURM_ARRAY_TASK_ID; fi

# A job submitted from another inherits its kind of memory request too, and srun refuses two.
if [[ ${SLURM_MEM_PER_NODE:-} && ${SLURM_MEM_PER_CPU:-} ]]; then
  case $(scontrol show job "$job") in
    *" MinMemoryCPU="*) unset SLURM_MEM_PER_NODE ;;
    *" MinMemoryNode="*) unset SLURM_MEM_PER_CPU ;;
  esac
fi

# SLURM signals only this script, and not every mpirun passes a signal on, so the ranks watch for a
# file. Where none can be made, the signal is the only way left.
stop_file=$PWD/.cosift-stop-$SLURM_JOB_ID-${SLURM_RESTART_COUNT:-0}
mpirun env COSIFT_STOP_FILE="$stop_file" "${COSIFT:-cosift}" "$@" --resume &
launcher=$!
asked=0
trap 'asked=1 interrupted=1; touch "$stop_file" || kill -USR1 $launcher' USR1

# A signal ends the wait while mpirun is still running.
interrupted=1
while ((interrupted)); do
  interrupted=0
  wait $launcher
  status=$?
done
rm -f "$stop_file"

# 75: stopped, with its progress saved. Not every mpirun returns the ranks' own exit code.
if ((status == 75 || (asked && status != 0))); then scontrol requeue "$job"; fi
exit "$status"
