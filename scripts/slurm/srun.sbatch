#!/bin/bash
# Runs cosift under srun, and requeues it until it is done.
#   sbatch --nodes=4 --ntasks-per-node=32 srun.sbatch cv cohort.h5ad --label diagnosis -o cv
# The arguments are those of fit, cv, sweep or select; --resume is added.
#SBATCH --job-name=cosift
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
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

srun --mpi=pmix "${COSIFT:-cosift}" "$@" --resume
status=$?

# 75: stopped by the signal, with its progress saved.
if ((status == 75)); then scontrol requeue "$job"; fi
exit "$status"
