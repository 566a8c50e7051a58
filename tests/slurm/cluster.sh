#!/bin/bash
# Runs a command beside a Slurm cluster of one node on loopback, with its own keys and state.
set -eu
PATH=$PATH:/usr/sbin

host=$(hostname -s)
# Slurm's daemons can bind only to every address, or to that of the host's name.
address=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }')
if [[ $address != 127.* ]]; then
	echo "$0: $(hostname) is not a loopback address; add it to /etc/hosts as 127.0.1.1" >&2
	exit 2
fi

state=$(mktemp -d)
daemons=()
export SLURM_CONF=$state/slurm.conf

stop() {
	local i
	for ((i = ${#daemons[@]} - 1; i >= 0; i--)); do
		kill "${daemons[i]}" 2>/dev/null || true
		wait "${daemons[i]}" || true
	done
	rm -rf "$state"
}
trap stop EXIT
trap 'exit 2' HUP INT TERM

start() {
	"$@" >"$state/$1.log" 2>&1 &
	daemons+=($!)
}

await() {
	for _ in $(seq 300); do
		! "$@" || return 0
		sleep 0.1
	done
	tail -n 20 "$state"/*.log >&2
	echo "$0: the cluster did not start" >&2
	exit 2
}

node_is_idle() {
	[ "$(sinfo -h -o %T 2>/dev/null)" = idle ]
}

port=${GPW_SLURM_PORT:-26817}
mkdir "$state/controller" "$state/node"
chmod 755 "$state"
cat >"$SLURM_CONF" <<END
ClusterName=gpw
SlurmctldHost=$host($address)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=$address CPUs=8
PartitionName=all Nodes=ALL Default=YES State=UP
END

mungekey --create --keyfile="$state/munge.key"
start munged --foreground --key-file="$state/munge.key" --socket="$state/munge.socket" \
	--pid-file="$state/munged.pid" --seed-file="$state/munged.seed"
await test -S "$state/munge.socket"
start slurmctld -D
start slurmd -D -N "$host"
await node_is_idle
"$@"
