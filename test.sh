#!/usr/bin/env bash
# Installs what is missing, builds, lints and tests.
set -euo pipefail
# shellcheck source=.ci/setup.sh
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.ci/setup.sh"

case "$*" in
"") selection=(--label-exclude '^full$') ;;
--full) selection=() ;;
*)
    say "Usage: ./test.sh [--full]"
    say "--full adds the long tests, a build with CUDA 12.4, runs under the address, undefined-behaviour and thread sanitizers, and fuzzing."
    [[ $1 == -h || $1 == --help ]] && exit 0
    exit 2
    ;;
esac

# Findings go to files, because a test does not see the stderr of every service and worker that it starts.
test_with_sanitizers() {
    local findings=$root/build-sanitize/findings status=0
    rm -rf "$findings"
    mkdir "$findings"
    # Students' programs are not instrumented, yet they load a libcudart that is. Some crash on
    # purpose, and must die of their signal.
    ASAN_OPTIONS="log_path='$findings/address':verify_asan_link_order=0:handle_segv=0" \
        LSAN_OPTIONS="suppressions='$root/.ci/expected-leaks'" \
        UBSAN_OPTIONS="log_path='$findings/undefined':print_stacktrace=1" \
        ctest --preset sanitize --no-tests=error --parallel "$jobs" --label-exclude '^full$' || status=1
    if grep -rE 'ERROR: |runtime error: ' "$findings"; then
        status=1
    fi
    return "$status"
}

test_threads() {
    local findings=$root/build-threads/findings status=0
    rm -rf "$findings"
    mkdir "$findings"
    # GCC 12's runtime cannot start where addresses are as random as newer kernels make them.
    TSAN_OPTIONS="log_path='$findings/thread':handle_segv=0:report_thread_leaks=0:atexit_sleep_ms=0:exitcode=0:suppressions='$root/.ci/expected-races'" \
        setarch --addr-no-randomize ctest --preset threads --no-tests=error --parallel "$jobs" || status=1
    if grep -rE 'SUMMARY: |FATAL: ' "$findings"; then
        status=1
    fi
    return "$status"
}

# What depends on the toolkit, with the oldest that Warproom supports. In a subshell, to keep its nvcc apart.
test_with_cuda_12() (
    toolkit=$root/.toolkit-12
    nvcc=$toolkit/bin/nvcc
    if [[ ! -x $nvcc ]] && ! fetch_toolkit "$toolkit" 12.4 libcublas-dev libcurand-dev libcufft-dev; then
        say "Skipping the check with CUDA 12.4: it needs micromamba, mamba or conda."
        exit 0
    fi
    unset CUDA_HOME CUDA_PATH
    PATH=$toolkit/bin:$PATH
    build cuda-12 build-cuda-12 toolkit_tests &&
        ctest --preset cuda-12 --no-tests=error --parallel "$jobs"
)

# The test starts daemons of its own, and needs root. Masked, the system's start neither now nor at boot.
install_slurm() {
    is_debian_12 && ((EUID == 0)) || return 0
    local daemon unit
    for daemon in munged slurmctld slurmd; do
        unit=${daemon/munged/munge}.service
        if [[ ! -e /usr/sbin/$daemon && ! -e /etc/systemd/system/$unit ]]; then
            say "Masking $unit, which the tests do not need."
            mkdir -p /etc/systemd/system
            ln -s /dev/null "/etc/systemd/system/$unit"
        fi
    done
    install_packages munge slurm-wlm
}

# Only root can make and boot the Debian root that the packages are tested in.
install_container_tools() {
    ((EUID != 0)) || install_packages debootstrap dpkg-dev systemd-container
}

cd "$root"
install_packages "${build_packages[@]}" "${test_packages[@]}"
if [[ ${1:-} == --full ]]; then
    install_slurm
    install_container_tools
fi
provide_toolkit
build default build

# A lint finding does not hide the results of the tests.
failed=()
.ci/lint || failed+=(lint)
ctest --preset default --no-tests=error --parallel "$jobs" "${selection[@]}" || failed+=(tests)
if [[ ${1:-} == --full ]]; then
    test_with_cuda_12 || failed+=(cuda-12)
    build sanitize build-sanitize
    test_with_sanitizers || failed+=(sanitizers)
    build threads build-threads threaded_tests
    test_threads || failed+=(threads)
    install_packages libclang-rt-19-dev
    build fuzz build-fuzz fuzzers
    ctest --preset fuzz --no-tests=error || failed+=(fuzzing)
fi
((${#failed[@]} == 0)) || fail "Failed: ${failed[*]}"
