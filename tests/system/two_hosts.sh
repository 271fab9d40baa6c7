#!/bin/bash
# Runs a fit over TCP across two network namespaces, and compares it with one on this host. Needs
# root and a built cosift.
set -euo pipefail
# shellcheck source=tests/isolation/enter.sh
source "$(dirname "$0")/../isolation/enter.sh"
# shellcheck source=scripts/setup.sh
source "$(dirname "$0")/../../scripts/setup.sh"

install_packages iproute2
use_local_mpi
work=$(mktemp -d)
hosts=("cosift$$a" "cosift$$b")
trap 'for host in "${hosts[@]}"; do ip netns delete "$host" || true; done; rm -rf "$work"' EXIT

for host in "${hosts[@]}"; do ip netns add "$host"; done
ip link add wire netns "${hosts[0]}" type veth peer name wire netns "${hosts[1]}"
for k in 0 1; do
  ip -n "${hosts[k]}" address add "192.0.2.$((k + 1))/24" dev wire
  for link in lo wire; do ip -n "${hosts[k]}" link set $link up; done
done

# In place of ssh: runs a command in a namespace, under that name.
cat > "$work/enter" << 'SCRIPT'
#!/bin/sh
host=$1
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname $host; $*"
SCRIPT
chmod +x "$work/enter"

fit=(build/bin/cosift fit docs/example/golub.h5ad --label label --method sbl --quiet)
mpirun -n 2 "${fit[@]}" -o "$work/here"
sent() { ip netns exec "${hosts[1]}" cat /sys/class/net/wire/statistics/tx_bytes; }
OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=wire OMPI_MCA_oob_tcp_if_include=wire \
  OMPI_MCA_if_base_do_not_resolve=1 OMPI_MCA_plm_rsh_agent=$work/enter \
  timeout 120 "$work/enter" "${hosts[0]}" mpirun --host "${hosts[0]},${hosts[1]}" -n 2 "${fit[@]}" \
  -o "$work/across"
cmp "$work/here/features.tsv" "$work/across/features.tsv"
(($(sent) > 1000000))
echo "Two hosts: the same genes and weights, with $(sent) bytes sent over the link."
