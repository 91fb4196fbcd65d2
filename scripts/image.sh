#!/bin/sh
# Builds the container image, with the tag $1.
#
# Its base is $COVEY_BASE_IMAGE if that is set, and otherwise the Dockerfile's own if the engine has
# it. Failing both, root on Debian or Ubuntu makes one with debootstrap from this machine's apt
# mirror, so that no registry is needed; for anyone else the engine pulls the Dockerfile's.
set -eu
cd "$(dirname "$0")/.."

has_image() {
    docker image inspect "$1" >/dev/null 2>&1
}

# The first archive from which apt takes this release's main packages.
find_mirror() {
    # shellcheck disable=SC2016 # these are apt's fields
    apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Created-By: Packages' |
        awk -v suite="$1" '$2 == suite && $3 == "main" { print $1; exit }'
}

bootstrap() (
    suite=$1 mirror=$2 tag=$3
    scripts/setup.sh image
    work=$(mktemp -d)
    trap 'rm -rf --one-file-system "$work"' EXIT
    trap 'exit 130' HUP INT TERM
    echo "image: making $tag with debootstrap" >&2

    # These say how this machine reaches its mirror and which of its dates it trusts.
    apt-config dump | grep -E '^Acquire::(https?::|Check-|Retries)' >"$work/apt.conf" || true
    eval "$(apt-config shell http_proxy Acquire::http::Proxy https_proxy Acquire::https::Proxy)"
    export http_proxy https_proxy

    # A mount namespace takes debootstrap's mounts with it, however it ends.
    unshare --mount debootstrap --variant=minbase "$suite" "$work/root" "$mirror" >"$work/log" 2>&1 || {
        tail "$work/log" >&2
        echo "image: debootstrap failed; name an image in COVEY_BASE_IMAGE instead" >&2
        exit 1
    }
    cp "$work/apt.conf" "$work/root/etc/apt/apt.conf.d/90mirror"
    echo force-unsafe-io >"$work/root/etc/dpkg/dpkg.cfg.d/unsafe-io"
    rm -f "$work"/root/var/cache/apt/archives/*.deb
    tar -C "$work/root" --exclude './dev/*' -cf "$work/root.tar" .
    docker import "$work/root.tar" "$tag" >/dev/null
)

choose_base() {
    base=${COVEY_BASE_IMAGE:-$(sed -n 's/^ARG BASE=//p' Dockerfile)}
    if [ -n "${COVEY_BASE_IMAGE:-}" ] || has_image "$base"; then return; fi
    if [ "$(id -u)" != 0 ] || [ ! -e /etc/debian_version ]; then return; fi
    suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    mirror=$(find_mirror "$suite")
    [ -n "$mirror" ] || return 0
    base=covey-base:$suite
    has_image "$base" || bootstrap "$suite" "$mirror" "$base"
}

tag=${1:?usage: scripts/image.sh TAG}
docker info >/dev/null 2>&1 || {
    echo "image: no Docker engine answers; install or start one, and try \`docker info\`" >&2
    exit 1
}
choose_base
echo "image: building $tag on $base" >&2
docker build --quiet --force-rm --build-arg "BASE=$base" --tag "$tag" . >/dev/null
