#!/usr/bin/env bash
# A ClickHouse cluster on loopback, for trying and testing. It installs nothing: Debian's packages
# are unpacked in the user's cache, and everything else lives in DIR.
set -euo pipefail

usage() {
    cat >&2 <<'END'
usage: local-cluster.sh start DIR [SHARD]   start what is not running, and print the URL
       local-cluster.sh stop DIR [SHARD]    stop; the data stays in DIR
       local-cluster.sh fetch               only get the server; status 3 if it cannot be had

Read when DIR is first started:
  SHARD_COUNT           how many shards (2)
  CLICKHOUSE_PASSWORD   a password to require (none: every local user can connect)
Read always:
  CLICKHOUSE_SERVER     the server program (clickhouse-server on the PATH, else Debian's)
END
    exit 2
}

fail() {
    echo "local-cluster.sh: $1" >&2
    exit "${2:-1}"
}

# Unpacks the server, and those of its dependencies that the system lacks, into $1.
unpack_packages() {
    local root=$1 plan packages package
    plan=$(LC_ALL=C apt-get --simulate --no-install-recommends install clickhouse-server 2>&1) ||
        fail "apt offers no clickhouse-server (try apt-get update, or set CLICKHOUSE_SERVER)" 3
    mapfile -t packages < <(awk '$1 == "Inst" { print $2 }' <<<"$plan")
    echo "Fetching ClickHouse into $root" >&2
    rm -rf "$root"
    mkdir -p "$root/packages"
    (cd "$root/packages" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download \
        clickhouse-server "${packages[@]}" >&2) || fail "cannot download clickhouse-server" 3
    for package in "$root"/packages/*.deb; do
        dpkg-deb --extract "$package" "$root"
    done
    rm -r "$root/packages"
    touch "$root/.complete"
}

# Sets $server to the command that runs the server.
find_server() {
    local program=${CLICKHOUSE_SERVER:-$(PATH=$PATH:/usr/sbin command -v clickhouse-server || true)}
    if [[ $program ]]; then
        server=("$program")
        return
    fi
    local root=${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/pprof-diff/clickhouse libraries
    mkdir -p "${root%/*}"
    (
        flock 9
        [[ -e $root/.complete ]] || unpack_packages "$root"
    ) 9>"$root.lock"
    libraries=$(find "$root" -name '*.so*' -printf '%h\n' | sort -u | paste -sd:)
    server=(env "LD_LIBRARY_PATH=$libraries" "$root/usr/sbin/clickhouse-server")
}

# The first of $1 ports in a row that no socket uses, below those that the kernel hands out.
free_ports() {
    local used first port
    used=$(cat /proc/net/tcp*)
    while true; do
        first=$((20000 + RANDOM % 12000))
        for ((port = first; port < first + $1; port++)); do
            [[ $used != *$(printf ':%04X ' "$port")* ]] || continue 2
        done
        echo "$first"
        return
    done
}

url_encode() {
    printf %s "$1" | od -An -v -tx1 | tr -d '\n' | tr ' ' %
}

# Shard $1 listens for HTTP on port $2 and for the other shards on the next. $3 lists all shards.
write_shard() {
    mkdir -p "$directory/shard$1"
    cat >"$directory/shard$1/config.xml" <<END
<yandex>
    <logger><level>warning</level><console>1</console></logger>
    <listen_host>127.0.0.1</listen_host>
    <http_port>$2</http_port>
    <tcp_port>$(($2 + 1))</tcp_port>
    <path>$(xml_escape "$directory")/shard$1/data/</path>
    <users_config>$(xml_escape "$directory")/users.xml</users_config>
    <timezone>UTC</timezone>
    <mark_cache_size>5368709120</mark_cache_size>
    <compression><case><method>zstd</method></case></compression>
    <remote_servers><pprof_diff>$3</pprof_diff></remote_servers>
    <macros><pprof_diff_url>http://127.0.0.1:$2</pprof_diff_url></macros>
</yandex>
END
}

xml_escape() {
    sed 's/&/\&amp;/g; s/</\&lt;/g' <<<"$1"
}

configure() {
    local count=${SHARD_COUNT:-2} password=${CLICKHOUSE_PASSWORD:-} first shard shards=
    [[ $count =~ ^[1-9]$ ]] || fail "SHARD_COUNT must be from 1 to 9" 2
    first=$(free_ports $((2 * count)))
    cat >"$directory/users.xml" <<END
<yandex>
    <profiles><default/></profiles>
    <quotas><default/></quotas>
    <users><default>
        <password>$(xml_escape "$password")</password>
        <networks><ip>127.0.0.1</ip></networks>
        <profile>default</profile>
        <quota>default</quota>
    </default></users>
</yandex>
END
    for ((shard = 0; shard < count; shard++)); do
        shards+="<shard><replica><host>127.0.0.1</host><port>$((first + 2 * shard + 1))</port>"
        shards+="<password>$(xml_escape "$password")</password></replica></shard>"
    done
    for ((shard = 0; shard < count; shard++)); do
        write_shard $((shard + 1)) $((first + 2 * shard)) "$shards"
    done
    echo "clickhouse://${password:+default:$(url_encode "$password")@}127.0.0.1:$first/pprof_diff" \
        >"$directory/url"
}

# A process id counts only while it still belongs to the server of the shard in $1.
is_running() {
    [[ -s $1/pid ]] && grep -qsFz -- "$1/config.xml" "/proc/$(<"$1/pid")/cmdline"
}

is_listening() {
    local port
    port=$(sed -n 's|.*<tcp_port>\(.*\)</tcp_port>|\1|p' "$1/config.xml")
    grep -q "$(printf ':%04X 00000000:0000 0A' "$port")" /proc/net/tcp
}

start_shard() {
    is_running "$1" && return
    CLICKHOUSE_WATCHDOG_ENABLE=0 setsid "${server[@]}" --config-file="$1/config.xml" \
        </dev/null >>"$1/log" 2>&1 &
    local pid=$! deadline=$((SECONDS + 120))
    echo "$pid" >"$1/pid"
    until is_running "$1" && is_listening "$1"; do
        if ! kill -0 "$pid" 2>/dev/null || ((SECONDS > deadline)); then
            tail -n 20 "$1/log" >&2
            stop_shards
            fail "${1##*/} did not start"
        fi
        sleep 0.1
    done
}

stop_shards() {
    local shard deadline=$((SECONDS + 30))
    for shard in "${shards[@]}"; do
        if is_running "$shard"; then kill "$(<"$shard/pid")" || true; fi
    done
    for shard in "${shards[@]}"; do
        while is_running "$shard"; do
            ((SECONDS < deadline)) || kill -KILL "$(<"$shard/pid")" || true
            sleep 0.1
        done
        rm -f "$shard/pid"
    done
}

# Sets $shards to the directory of shard $1, or to those of all.
choose_shards() {
    shards=("$directory"/shard[1-9])
    [[ -z $1 ]] || shards=("$directory/shard$1")
    [[ -d ${shards[0]} ]] || fail "$directory holds no such shard" 2
}

case ${1:-}:$# in
fetch:1)
    find_server
    ;;
start:[23])
    find_server
    umask 077
    mkdir -p -- "$2"
    directory=$(realpath -- "$2")
    [[ -e $directory/url ]] || configure
    choose_shards "${3:-}"
    for shard in "${shards[@]}"; do
        start_shard "$shard"
    done
    cat "$directory/url"
    ;;
stop:[23])
    directory=$(realpath -m -- "$2")
    [[ -e $directory/url ]] || exit 0
    choose_shards "${3:-}"
    stop_shards
    ;;
*)
    usage
    ;;
esac
