#!/bin/bash
# Starts a private SLURM on loopback, submits both templates, and sees signal, requeue and resume
# through; test_launchers.py then uses it too. Needs root and a built cosift.
set -euo pipefail
# shellcheck source=tests/isolation/enter.sh
source "$(dirname "$0")/../isolation/enter.sh"
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

install_packages "${test_packages[@]}" slurm-wlm munge
use_local_mpi
work=$(mktemp -d /tmp/cosift-slurm.XXXXXX)
chmod 755 "$work"
export SLURM_CONF=$work/slurm.conf COSIFT=$PWD/build/bin/cosift

stop() {
  local status=$?
  ((status == 0)) || tail -n 30 "$work"/*.log "$work"/*.out >&2 || true
  timeout 10 scancel --partition=test 2> /dev/null || true
  for daemon in slurmd slurmctld munged; do
    if [[ -f $work/$daemon.pid ]]; then kill "$(< "$work/$daemon.pid")" || true; fi
  done
  sleep 1
  rm -rf "$work"
}
trap stop EXIT

# Waits up to two minutes for a command to succeed.
await() {
  for _ in {1..1200}; do
    "$@" &> /dev/null && return
    sleep 0.1
  done
  echo "Gave up waiting for: $*" >&2
  return 1
}
job_shows() { [[ $(scontrol show job "$1") == *"$2"* ]]; }
rounded() { awk '{ printf "%s %s %.5f %s %s\n", $1, $2, $3, $6, $7 }' "$1/predictions.tsv"; }
is_idle() { [[ $(sinfo --noheader --format=%T) == idle ]]; }

host=$(hostname -s)
read -r control_port node_port < <("$python" -c '
import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(s.getsockname()[1] for s in sockets))')
printf '%s\n' > "$SLURM_CONF" ClusterName=cosift "SlurmctldHost=$host(127.0.0.1)" \
  "SlurmctldPort=$control_port" "SlurmdPort=$node_port" SlurmUser=root MailProg=/bin/true \
  CommunicationParameters=NoCtldInAddrAny,NoInAddrAny "AuthInfo=socket=$work/munge.socket" \
  "StateSaveLocation=$work/state" "SlurmdSpoolDir=$work/spool" \
  "SlurmctldPidFile=$work/slurmctld.pid" "SlurmctldLogFile=$work/slurmctld.log" \
  "SlurmdPidFile=$work/slurmd.pid" "SlurmdLogFile=$work/slurmd.log" \
  ProctrackType=proctrack/linuxproc TaskPlugin=task/none SelectType=select/cons_tres \
  SelectTypeParameters=CR_CPU_Memory DefMemPerCPU=1000 \
  SlurmdParameters=config_overrides ReturnToService=2 \
  SchedulerParameters=batch_sched_delay=0,sched_interval=1 \
  "NodeName=$host NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000" \
  "PartitionName=test Nodes=ALL Default=YES State=UP"
mkdir "$work/state" "$work/spool"
mungekey --create --keyfile="$work/munge.key"
munged --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
  --pid-file="$work/munged.pid" --log-file="$work/munged.log" --seed-file="$work/munged.seed"
slurmctld -c
slurmd
await is_idle

study=(cv "$PWD/docs/example/golub.h5ad" --label label --repeats 10)
mpirun -n 2 "$COSIFT" "${study[@]}" --quiet -o "$work/whole"

for launcher in srun mpirun; do
  job=$(sbatch --parsable --ntasks=2 --chdir="$work" --output="$launcher.out" \
    "scripts/slurm/$launcher.sbatch" "${study[@]}" -o "$launcher")
  await compgen -G "$work/$launcher/checkpoints/*.task"
  # As the template's --signal does before the time limit.
  whom=()
  if grep -q -- '--signal=B:' "scripts/slurm/$launcher.sbatch"; then whom=(--batch); fi
  scancel --signal=USR1 "${whom[@]}" "$job"
  await job_shows "$job" JobState=PENDING
  sleep 3  # SLURM revokes a job that starts again within the same second.
  scontrol update JobId="$job" StartTime=now
  await job_shows "$job" JobState=COMPLETED
  job_shows "$job" Restarts=1
  grep -q 'stopped on request' "$work/$launcher.out"
  grep 'Resuming: ' "$work/$launcher.out"
  cmp <(rounded "$work/whole") <(rounded "$work/$launcher")
done

if srun --ntasks=2 --mpi=none "$COSIFT" "${study[@]}" -o "$work/copies" 2> "$work/copies.out"; then
  echo "Unconnected copies were not refused." >&2
  exit 1
fi
grep -q -- '--mpi=pmix' "$work/copies.out"
echo "SLURM: both templates stopped, requeued and resumed."

PYTHONPATH=tests/end_to_end "$python" -m pytest -c tests/end_to_end/pytest.ini --confcutdir tests \
  -p conftest tests/system/test_launchers.py
