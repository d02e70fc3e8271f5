#!/usr/bin/env bash
# debian_test.sh BUILD TOOLKIT: the packages in a clean Debian 12 root, which sees the toolkit but not the checkout.
# WARPROOM_TEST_ROOT may name a root that `debootstrap --variant=minbase --include=systemd,dbus` has made; it is copied.
set -euo pipefail
# shellcheck source=tests/end_to_end/packages/checks.sh
source "$(dirname "${BASH_SOURCE[0]}")/checks.sh"
build=$1 toolkit=$2

((EUID == 0)) || skip "This needs root."
for tool in debootstrap dpkg-shlibdeps systemd-nspawn; do
    command -v "$tool" >/dev/null || skip "This needs $tool."
done
unshare --mount --pid --net --fork true || skip "This needs the right to make namespaces."
# shellcheck disable=SC2016 # apt's own variable
mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' 'Origin: Debian' 'Component: main' | sed -n 1p)
[[ $mirror ]] || skip "This needs a mirror of Debian 12 in apt's sources."

work=$(mktemp -d)
root=$work/root
container="" init=""
shut_down() {
    [[ $container ]] || return 0
    kill "$container" 2>/dev/null || true
    wait "$container" || true
    container="" init=""
}
clean_up() {
    local status=$?
    if ((status != 0)) && [[ $init ]]; then
        inside journalctl --no-pager --lines 40 --unit "warproom*" || true
    fi
    shut_down
    rm -rf --one-file-system "$work"
}
trap clean_up EXIT

clean_environment=(env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive LANG=C.UTF-8)

# As an installer does, before the first boot.
unbooted() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --mount --pid --fork sh -c 'mount -t proc proc "$0/proc" && exec chroot "$0" "$@"' "$root" "${clean_environment[@]}" "$@"
}

install_packages() {
    local package files=()
    for package in "$@"; do
        files+=("/packages/$(basename "$root/packages/warproom-$package"_*.deb)")
    done
    unbooted apt-get -qq -o Dpkg::Options::=--force-unsafe-io install "${apt_flags[@]}" "${files[@]}" >"$work/apt.log" 2>&1 ||
        fail "$(tail -n 20 "$work/apt.log")"
}

inside() {
    nsenter --target "$init" --all --root --wd "${clean_environment[@]}" "$@"
}

as() {
    inside runuser --login "$1" --command "$2"
}

find_init() {
    init=$(pgrep --parent "$container" --exact systemd)
}

# With a network of its own, which holds loopback alone.
boot() {
    systemd-nspawn --quiet --boot --directory "$root" --register=no --keep-unit --private-network --link-journal=no \
        --console=passive --bind-ro "$toolkit:/usr/local/cuda" >"$work/container.log" 2>&1 &
    container=$!
    eventually find_init
    eventually inside systemctl is-active multi-user.target
    # nspawn covers parts of the container's /proc, as no real machine does, and the sandbox would fail for that.
    # Uncovering them after the boot keeps the container's sysctl settings from being applied.
    # shellcheck disable=SC2016 # for the inner shell
    inside sh -c 'cut -d " " -f 5 /proc/self/mountinfo | grep "^/proc/[^/]*$" | xargs -n 1 umount --lazy'
}

stage "Making the packages"
(cd "$build" && cpack -B "$work/made" >"$work/cpack.log" 2>&1) || fail "$(cat "$work/cpack.log")"
if [[ ${WARPROOM_TEST_ROOT:-} ]]; then
    cp -a "$WARPROOM_TEST_ROOT" "$root"
else
    debootstrap --variant=minbase --include=systemd,dbus bookworm "$root" "$mirror" >"$work/debootstrap.log" ||
        fail "$(tail "$work/debootstrap.log")"
fi
echo "127.0.0.1 localhost" >"$root/etc/hosts"
mkdir "$root/packages"
for package in "$work"/made/*.deb; do
    cp "$package" "$root/packages"
    dpkg-deb --extract "$package" "$work/unpacked"
done
must_not_name "$build" "$work/unpacked"
must_not_name "$work" "$work/unpacked"
expect "" unbooted apt-get -qq update

stage "The hub, with all that it recommends, brings neither Qt nor CUDA"
apt_flags=(--install-recommends)
before=$(unbooted dpkg-query --show)
install_packages base hub
brought=$(comm -13 <(echo "$before" | sort) <(unbooted dpkg-query --show | sort) | cut -f 1 | xargs)
echo "$brought"
! grep -Ei 'qt|cuda|nvidia|llvm|clang' <<<"$brought" || fail "The hub brought too much."
[[ ! -e $root/usr/lib/warproom ]] || fail "The hub brought the forwarding libraries."
expect "Usage" unbooted warproom hub --help

stage "The rest installs with its bare dependencies"
apt_flags=(--no-install-recommends)
install_packages client node desktop
! unbooted ldconfig -p | grep warproom || fail "Every program would find these libraries."
expect "" unbooted sh -c '! ldd /usr/bin/warproom* | grep "not found"'
complaints=$(unbooted systemd-analyze verify --man=no warproom-{hub,node,agent}.service 2>&1) || fail "$complaints"
[[ -z $complaints ]] || fail "$complaints"
if command -v desktop-file-validate >/dev/null; then
    desktop-file-validate "$root/usr/share/applications/warproom.desktop"
fi
if [[ -e /etc/apparmor.d/abi/4.0 ]]; then
    apparmor_parser --skip-kernel-load --skip-cache "$root/usr/share/warproom/warproom.apparmor"
else
    echo "The AppArmor profile is not checked, which takes AppArmor 4."
fi
unbooted useradd --create-home --uid 1001 teacher1
unbooted useradd --create-home --uid 1002 student1

stage "With no lab set up, a bundled exercise runs and is recorded"
boot
[[ $(inside systemctl list-unit-files --no-legend --state enabled 'warproom*' || true) == "" ]] || fail "Installing enabled a service."
expect "" as student1 'warproom exercise get vector-add work &&
    cp /usr/share/warproom/exercises/vector-add/solution/* work && warproom exercise check work'
expect '"program": "main.cu", "outcome": "ok"' as student1 'warproom usage --json'
expect "" as student1 'QT_QPA_PLATFORM=offscreen timeout 3 warproom desktop; test $? = 124'
expect "Stopped" as student1 'warproom stop'

stage "Three steps set a lab up under systemd"
expect "with sudo" as teacher1 '! warproom setup hub'
hub_step=(inside env SUDO_UID=1001 warproom setup hub --advertise localhost)
lines=$("${hub_step[@]}")
server_line=$(grep -o 'warproom setup server .*' <<<"$lines")
pc_line=$(grep -o 'warproom setup pc .*' <<<"$lines")
expect "is for GPU servers" inside sh -c "! ${server_line/server/pc}"
expect "disabled" inside sh -c '! systemctl is-enabled warproom-agent'
expect "now the GPU server 'gpu1'" inside sh -c "$server_line --name gpu1"
processes=$(inside systemctl show --property MainPID warproom-hub warproom-node)
expect "$pc_line" "${hub_step[@]}"
expect "already the GPU server 'gpu1'" inside sh -c "$server_line"
expect "$processes" inside systemctl show --property MainPID warproom-hub warproom-node
expect "did not start" inside sh -c '! warproom setup hub --port 70000'
expect "already the hub at localhost" "${hub_step[@]}"

stage "A PC that is set up before it boots joins when it does"
shut_down
expect "at its next boot" unbooted sh -c "$pc_line --name pc-1"
boot
inside systemctl restart warproom-node # in the /proc that `boot` has just uncovered
eventually inside test -e /etc/warproom/hub.toml
for service in hub node agent; do
    status=/proc/$(inside systemctl show --property MainPID --value "warproom-$service")/status
    expect "warproom-$service" inside stat --format %U "$status"
    for restraint in $'CapBnd:\t0000000000000000' $'NoNewPrivs:\t1' $'Seccomp:\t2'; do
        expect "$restraint" inside cat "$status"
    done
    inside systemd-analyze security "warproom-$service" | tail -n 1
done

stage "The sandbox works under the units' hardening"
expect "" as teacher1 'warproom person add student1 && warproom assign --machine pc-1 --device gpu1/cpu'
expect "Signed in" as student1 "warproom login $(as teacher1 'warproom person code student1' 2>&1 | grep -o 'warproom:[^ ]*:[0-9a-f]*')"
eventually as student1 'warproom doctor --only device'
as student1 'warproom doctor'
expect "passed   sandbox" inside warproom doctor
expect "" as student1 'warproom exercise check work'
expect "sandboxed" as student1 "cd work && warproom run --on-server -c '! ls /var/lib/warproom-node && echo sandboxed'"
expect "" as student1 'cd work && cp /usr/share/warproom/examples/hello.cu . && warproom run --on-server hello.cu'
expect '"person": "student1", "machine": "pc-1", "device": "gpu1/cpu", "program": "main.cu", "outcome": "ok"' \
    as teacher1 'warproom usage --json'

stage "An upgrade restarts the services, and purging keeps the lab's data"
processes=$(inside systemctl show --property MainPID warproom-hub)
expect "" inside sh -c 'dpkg --force-unsafe-io --install /packages/warproom-hub_*.deb'
[[ $(inside systemctl show --property MainPID warproom-hub) != "$processes" ]] || fail "The old hub is still running."
eventually as teacher1 'warproom status'
expect "has been kept" inside apt-get -qq purge warproom-{base,hub,client,node,desktop}
expect "" inside sh -c 'test -e /var/lib/warproom-hub/state/hub/hub.sqlite && ! systemctl is-active warproom-hub warproom-node'
echo "All passed."
