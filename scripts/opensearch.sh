#!/usr/bin/env bash
# A throwaway OpenSearch node on loopback, for tests and benchmarks.
#
#   scripts/opensearch.sh start [PORT [FIRST_PORT]]   prints the node's URL once it answers
#   scripts/opensearch.sh stop [PORT]                 keeps its data for the next start
#
# PORT is 9200 by default. With FIRST_PORT the node joins the cluster of the node on that port.
#   OPENSEARCH_PREFIX   where OpenSearch is, or gets installed from conda-forge with micromamba
#   OPENSEARCH_NODES    holds each node's data, log and pid, in a folder named after its port
#   OPENSEARCH_HEAP     1g by default
set -euo pipefail

version=${OPENSEARCH_VERSION:-3.5.0}
scratch=${TMPDIR:-/tmp}/kbpir-opensearch
prefix=${OPENSEARCH_PREFIX:-$scratch/$version}
port=${2:-9200}
first_port=${3:-$port}
node=${OPENSEARCH_NODES:-$scratch/nodes}/$port
home=$prefix/libexec/opensearch

is_running() {
    [[ -f $node/pid ]] && ps -ww -o args= -p "$(<"$node/pid")" | grep -qF "$node/config"
}

configure() {
    mkdir -p "$node"/{config,data,logs,tmp} "$home/plugins"
    cp "$home/config/log4j2.properties" "$node/config/"
    # The stock options write logs into the installation. They name the agent relative to it.
    grep -vE 'logs/|HeapDump|^-Xm[sx]' "$home/config/jvm.options" >"$node/config/jvm.options"
    printf -- '-Xm%s\n' {s,x}"${OPENSEARCH_HEAP:-1g}" >>"$node/config/jvm.options"
    cat >"$node/config/opensearch.yml" <<YAML
cluster.name: kbpir-$first_port
node.name: node-$port
path.data: $node/data
path.logs: $node/logs
network.host: 127.0.0.1
http.port: $port
transport.port: $((port + 100))
discovery.seed_hosts: ["127.0.0.1:$((first_port + 100))"]
cluster.initial_cluster_manager_nodes: [node-$first_port]
cluster.routing.allocation.disk.threshold_enabled: false
YAML
}

launch() {
    local as_user=()
    # OpenSearch refuses to run as root.
    if ((EUID == 0)); then
        chown -R nobody "$node"
        as_user=(setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups)
    fi
    OPENSEARCH_JAVA_HOME=$prefix/lib/jvm OPENSEARCH_PATH_CONF=$node/config OPENSEARCH_TMPDIR=$node/tmp \
        "${as_user[@]}" "$home/bin/opensearch" --daemonize --pidfile "$node/pid" \
        </dev/null >"$node/logs/start.log" 2>&1
}

start() {
    [[ -x $home/bin/opensearch ]] || micromamba create -qy -p "$prefix" -c conda-forge "opensearch=$version" >&2
    local url=http://127.0.0.1:$port
    if ! is_running; then
        configure
        launch || { tail -n 20 "$node"/logs/{start,"kbpir-$first_port"}.log >&2; exit 1; }
    fi
    curl -fs --noproxy '*' --retry 60 --retry-delay 1 --retry-all-errors -o /dev/null \
        "$url/_cluster/health?wait_for_status=yellow" || { echo "$url does not answer" >&2; exit 1; }
    echo "$url"
}

stop() {
    if is_running; then kill "$(<"$node/pid")"; fi
    while is_running; do sleep 0.2; done
}

case ${1:-} in
start | stop) "$1" ;;
*) sed -n '2,/^set/s/^# \?//p' "$0" >&2; exit 2 ;;
esac
