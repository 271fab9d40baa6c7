# shellcheck shell=bash
# Starts the script that sources it again, free of what it inherited. Source it before anything else.

if [[ ${COSIFT_ISOLATED:-} != "$$" ]]; then
  for name in $(compgen -e); do
    case $name in
      COSIFT_TEST_DATA | COSIFT_PYTHON | COSIFT_SKIP_PACKAGES | COSIFT_CHARTS | COSIFT_WERROR) ;;
      COSIFT* | SLURM* | SBATCH_* | SRUN_* | SCANCEL_* | SINFO_* | PMI_* | PMIX_* | MPI_LOCAL* | \
        OMPI_MCA_* | OMPI_COMM_* | OMP_* | OPENBLAS_* | *_NUM_THREADS | LC_* | LANGUAGE | \
        PYTEST_* | PYTHONOPTIMIZE | PYTHONWARNINGS | PYTHONIOENCODING) unset "$name" ;;
    esac
  done
  umask 022
  # Each thread's stack counts against the limits on memory that tests set.
  ulimit -S -s 8192 || true
  PATH=$(realpath "$(dirname "${BASH_SOURCE[0]}")"):$PATH  # For the mpirun beside this file.
  # A shell cannot take back a signal that was ignored when it began, as SIGINT is in the
  # background. SIGHUP stays as it is, for nohup.
  exec env --default-signal=INT,QUIT,ABRT,USR1,USR2,PIPE,ALRM,TERM,CHLD,CONT,XFSZ \
    COSIFT_ISOLATED=$$ LANG=C.UTF-8 "$BASH" "$0" "$@" < /dev/null
fi
