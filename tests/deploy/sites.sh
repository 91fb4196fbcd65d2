#!/usr/bin/env bash
# Runs docs/deploy.md on hosts that are network namespaces, and that share no files.
#
# A block of the guide that starts with "# on HOST, ..." runs on each of those hosts in turn. The
# guide's comments do what its prose leaves to people, and check the outcome:
#   send FILE from HOST to HOST, ...   mails a public file, which lands in the home folder
#   keep NAME                          later blocks have the last block's output in $NAME
#   expect TEXT                        each host printed this in the last block
#   agree TEXT                         each printed the same lines that start with this
#   refuse on HOST: COMMAND => TEXT    the command fails, and says this
set -euo pipefail

PATIENCE=200 # seconds for a block

# These addresses exist only inside this test's namespaces, which have no way out.
declare -A address=([helper]=192.0.2.10 [clinic]=192.0.2.11 [lab]=192.0.2.12 [proxy]=192.0.2.13
    [clinic-desk]=192.0.2.21 [lab-desk]=192.0.2.22 [analyst]=192.0.2.23)
declare -A files_of=([clinic-desk]=clinic-steward [lab-desk]=lab-steward [analyst]=analyst)

fail() {
    tail -n 15 "$work"/hosts/*/var/log/*.log >&2 || true
    echo "FAILED: $*" >&2
    exit 1
}

# ---- The hosts ----

# Runs a shell's text on a host, which sees its own /etc, /var and /home and no other host's.
# Its umask is as strict as a hardened server's.
on() {
    # shellcheck disable=SC2016 # the host's shell reads it
    ip netns exec "$1" sh -ec '
        for folder in etc var home; do mount --bind "$1/hosts/$2/$folder" "/$folder"; done
        mount --bind "$1/programs" /usr/local
        mount -t tmpfs none /tmp
        [ ! -d "$1" ] || mount -t tmpfs none "$1"
        cd /home
        umask 077
        exec env -i HOME=/home PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin $4 \
            timeout "$5" sh -ec ". ./.profile; $3"' - "$work" "$1" "$2" "$kept" "$PATIENCE" </dev/null
}

# The lab's names are known only inside it, and the others' only outside.
known_names() {
    case $1 in
    lab | lab-desk) echo "${address[lab]} covey.lab.example"$'\n'"${address[proxy]} proxy.lab.example" ;;
    *) echo "${address[helper]} covey.helper.example"$'\n'"${address[clinic]} covey.clinic.example" ;;
    esac
}

make_host() {
    local root=$work/hosts/$1
    mkdir -p "$root"/{etc,home,var/lib,var/log}
    touch "$root/home/.profile" "$root/etc/login.defs"
    echo 'root:x:0:0::/home:/bin/sh' >"$root/etc/passwd"
    echo 'root:x:0:' >"$root/etc/group"
    printf '%s: files\n' passwd group hosts >"$root/etc/nsswitch.conf"
    known_names "$1" >"$root/etc/hosts"
    [[ ! -v files_of[$1] ]] || cp "examples/compose/${files_of[$1]}"/* "$root/home"

    ip netns add "$1"
    ip link add "to-$1" type veth peer name eth0 netns "$1"
    ip link set "to-$1" master switch up
    ip -n "$1" address add "${address[$1]}/24" dev eth0
    ip -n "$1" link set eth0 up
    ip -n "$1" link set lo up
}

# HOST, the connections that may come in, and those that may go out. All else vanishes.
firewall() {
    ip netns exec "$1" nft -f - <<RULES
table inet firewall {
    chain input {
        type filter hook input priority 0; policy drop
        iifname lo accept
        ct state established,related accept
        ${2:+$2 accept}
    }
    chain output {
        type filter hook output priority 0; policy drop
        oifname lo accept
        ct state established,related accept
        ${3:+$3 accept}
    }
}
RULES
}

start_proxy() {
    printf '%s\n' 'Port 3128' "Allow ${address[lab]}" 'ConnectPort 7100' 'Timeout 3600' \
        'LogLevel Connect' >"$work/hosts/proxy/etc/tinyproxy.conf"
    on proxy 'setsid -f tinyproxy -d -c /etc/tinyproxy.conf >/var/log/proxy.log 2>&1
        until ss -Hltn | grep -q :3128; do sleep 0.1; done'
}

make_world() {
    mount -t tmpfs none /run
    ip link add switch up type bridge
    for host in "${!address[@]}"; do make_host "$host"; done
    cp examples/breast_cancer/train.mlir "$work/hosts/analyst/home"

    local to_sites="ip daddr { ${address[helper]}, ${address[clinic]} } tcp dport 7100"
    firewall helper 'tcp dport 7100' "$to_sites"
    firewall clinic 'tcp dport 7100' "$to_sites"
    firewall lab "ip saddr ${address[lab-desk]} tcp dport 7100" \
        "ip daddr ${address[proxy]} tcp dport 3128"
    firewall proxy "ip saddr ${address[lab]} tcp dport 3128" "$to_sites"
    firewall lab-desk '' "ip daddr ${address[lab]} tcp dport 7100"
    firewall clinic-desk '' "$to_sites"
    firewall analyst '' "$to_sites"
    start_proxy
}

# ---- The guide ----

run_block() {
    outputs=()
    for host in ${1//,/}; do
        echo "== on $host"$'\n'"${2%$'\n'}"
        on "$host" "$2" >"$work/output" 2>"$work/errors" ||
            { cat "$work/output" "$work/errors" >&2 && fail "that block, on $host"; }
        [[ ! ${VERBOSE:-} ]] || cat "$work/output" "$work/errors"
        outputs+=("$(<"$work/output")")
    done
}

send() {
    local file=$1 from=$2 text
    text=$(on "$from" "cat $file") || fail "$from has no $file"
    [[ $text == *'BEGIN CERTIFICATE'* && $text != *PRIVATE* ]] || fail "$file is not public"
    for host in ${3//,/}; do echo "$text" >"$work/hosts/$host/home/${file##*/}"; done
}

expect() {
    for output in "${outputs[@]}"; do
        [[ $output == *"$1"* ]] || fail "expected '$1' in: $output"
    done
}

agree() {
    expect "$1"
    for output in "${outputs[@]}"; do
        [[ $(grep "^$1" <<<"$output") == "$(grep "^$1" <<<"${outputs[0]}")" ]] ||
            fail "the hosts differ in '$1'"
    done
}

refuse() {
    local said
    if said=$(on "$1" "$2" 2>&1); then fail "$1 could run: $2"; fi
    [[ $said == *"$3"* ]] || fail "expected '$3' from '$2', but it said: $said"
    echo "== refused on $1: $said"
}

obey() {
    if [[ $1 =~ ^send\ (.*)\ from\ (.*)\ to\ (.*) ]]; then
        send "${BASH_REMATCH[@]:1}"
    elif [[ $1 =~ ^refuse\ on\ ([a-z-]*):\ (.*)\ =\>\ (.*) ]]; then
        refuse "${BASH_REMATCH[@]:1}"
    elif [[ $1 =~ ^keep\ (.*) ]]; then
        kept+=" ${BASH_REMATCH[1]}=${outputs[0]}"
    elif [[ $1 =~ ^(expect|agree)\ (.*) ]]; then
        "${BASH_REMATCH[@]:1}"
    else
        fail "the guide has a comment that means nothing here: $1"
    fi
}

follow_guide() {
    local line hosts block steps=0
    while IFS= read -r line <&3; do
        if [[ $line == '```sh' ]]; then
            read -r hosts <&3
            [[ $hosts == '# on '* ]] || fail "a block of the guide starts with: $hosts"
            block=
            while IFS= read -r line <&3 && [[ $line != '```' ]]; do block+=$line$'\n'; done
            run_block "${hosts#'# on '}" "$block"
        elif [[ $line =~ ^'<!-- '(.*)' -->'$ ]]; then
            obey "${BASH_REMATCH[1]}"
        else
            continue
        fi
        steps=$((steps + 1))
    done 3<docs/deploy.md
    grep -q 'CONNECT covey.helper.example:7100' "$work/hosts/proxy/var/log/proxy.log" ||
        fail "the lab never used its proxy"
    echo "sites: $steps passed, 0 failed"
}

# ---- Outside ----

skip() {
    if [[ ${CI:-} == true && $EUID == 0 ]]; then
        echo "FAILED: $*" >&2
        exit 1
    fi
    echo "sites: skipped, since $*"
    exit 0
}

umask 022
kept=
if [[ ${1:-} == --inside ]]; then
    work=$2
    make_world
    follow_guide
    exit
fi

# Processes, mounts and networks all end with these namespaces.
isolate=(unshare --net --mount --pid --fork --kill-child --mount-proc)
[[ $EUID == 0 ]] || skip "making network namespaces needs root"
why=$("${isolate[@]}" true 2>&1) || skip "namespaces cannot be made here: $why"
scripts/setup.sh sites

work=$(mktemp -d)
trap 'jobs -p | xargs -r kill -KILL; wait; rm -rf "$work"' EXIT
trap 'exit 130' HUP INT TERM
${MAKE:-make} --silent --no-print-directory install DESTDIR="$work/stage" PREFIX=/usr/local
mv "$work/stage/usr/local" "$work/programs"
install tests/deploy/systemctl "$work/programs/bin"
"${isolate[@]}" "$0" --inside "$work" &
wait $!
