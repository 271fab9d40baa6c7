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

# SLURM signals only this script, so it passes the signal on.
mpirun "${COSIFT:-cosift}" "$@" --resume &
launcher=$!
trap 'interrupted=1; kill -USR1 $launcher' USR1

# A signal ends the wait while mpirun is still running.
interrupted=1
while ((interrupted)); do
  interrupted=0
  wait $launcher
  status=$?
done

# 75: stopped by the signal, with its progress saved.
if ((status == 75)); then scontrol requeue "$SLURM_JOB_ID"; fi
exit "$status"
