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

srun --mpi=pmix "${COSIFT:-cosift}" "$@" --resume
status=$?

# 75: stopped by the signal, with its progress saved.
if ((status == 75)); then scontrol requeue "$SLURM_JOB_ID"; fi
exit $status
