# shellcheck shell=bash
# Installing and building, for run.sh and test.sh. Everything here prints to stderr alone.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
jobs=${WARPROOM_JOBS:-$(nproc)}

build_packages=(
    ca-certificates ccache cmake g++ make ninja-build openjdk-17-jdk-headless
    bubblewrap clang-19 libseccomp-dev llvm-19-dev
    libboost1.81-dev libboost-context1.81-dev libboost-json1.81-dev
    libcli11-dev liblz4-dev libsodium-dev libspdlog-dev libsqlite3-dev libssl-dev libtomlplusplus-dev libxxhash-dev
    libldap-dev libopenblas0-pthread librandom123-dev libutf8proc-dev ocl-icd-opencl-dev tzdata
    qt6-base-dev qt6-charts-dev qt6-svg-dev qt6-qpa-plugins libgl-dev libqt6opengl6-dev libqt6svg6
    fonts-dejavu-core fonts-inter
)
# shellcheck disable=SC2034 # for test.sh
test_packages=(
    clang-format-19 clang-tidy-22 clang-tools-22 jq shellcheck
    clblast-tests clinfo clpeak pocl-opencl-icd python3-pyopencl
    curl iproute2 libfaketime xauth xdotool xvfb
    junit4 minisat openssl slapd
)
toolkit_packages=(cuda-nvcc-impl cuda-cudart-dev cuda-driver-dev cuda-cccl)

say() {
    printf '%s\n' "$*" >&2
}

fail() {
    say "$*"
    exit 1
}

is_debian_12() {
    grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# Other distributions name their packages differently; there, CMake says what is missing.
install_packages() {
    is_debian_12 || return 0
    local installed package missing=() as_root=()
    installed=$(dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
    for package in "$@"; do
        [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    local remedy="As root, run: apt-get install ${missing[*]}"
    if ((EUID != 0)); then
        command -v sudo >/dev/null || fail "Some packages are missing, and so is sudo. $remedy"
        as_root=(sudo)
    fi
    say "Installing ${missing[*]}"
    # One unreachable source need not stop the install.
    "${as_root[@]}" apt-get -qq update >&2 </dev/null || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 install \
        --no-install-recommends --no-remove "${missing[@]}" >&2 </dev/null ||
        fail "The packages could not be installed. $remedy"
}

is_recent_nvcc() {
    [[ -x $1 && $("$1" --version 2>/dev/null) =~ release\ (12\.[4-9]|13\.) ]]
}

find_nvcc() {
    local candidate candidates=("$(command -v nvcc || true)" /usr/local/cuda{,-13*,-12*}/bin/nvcc)
    if [[ -n ${CUDAToolkit_ROOT:-} ]]; then
        candidates=("$CUDAToolkit_ROOT/bin/nvcc")
    fi
    for candidate in "${candidates[@]}" "$root/.toolkit/bin/nvcc"; do
        if is_recent_nvcc "$candidate"; then
            printf '%s\n' "$candidate"
            return 0
        fi
    done
    return 1
}

# fetch_toolkit FOLDER VERSION [PACKAGE...]. Returns 1 when there is no conda client.
fetch_toolkit() {
    local client
    # Once set up for a shell, these clients are shell functions, and only the variables reach a script.
    for client in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}"; do
        command -v "$client" >/dev/null || continue
        say "Installing the CUDA Toolkit $2 from conda-forge into $1"
        rm -rf "$1"
        if ! "$client" create --yes --quiet --prefix "$1" --override-channels --channel conda-forge \
            "cuda-version=$2" "${toolkit_packages[@]}" "${@:3}" >&2 </dev/null; then
            rm -rf "$1"
            fail "$client could not install the CUDA Toolkit. Check the network and the free disk space."
        fi
        return 0
    done
    return 1
}

install_toolkit() {
    fetch_toolkit "$root/.toolkit" 13.0 ||
        fail "Warproom needs the CUDA Toolkit 12.4 or later to build (but no GPU), and found none. Do one of these, then try again:
  - install NVIDIA's package cuda-toolkit-13-0, as https://developer.nvidia.com/cuda-downloads describes;
  - install micromamba, mamba or conda, and this script will fetch the toolkit into $root/.toolkit;
  - set CUDAToolkit_ROOT to the folder of a toolkit that you already have."
}

# Sets `nvcc`, and puts it on PATH for `warproom run` and the tests.
provide_toolkit() {
    if ! nvcc=$(find_nvcc); then
        install_toolkit
        nvcc=$(find_nvcc) || fail "The toolkit in $root/.toolkit does not work. Remove it and try again."
    fi
    if [[ $(command -v nvcc) != "$nvcc" ]]; then
        export PATH=${nvcc%/*}:$PATH
    fi
}

# configure PRESET FOLDER. A folder that is configured already keeps its options, unless it or its toolkit
# has moved.
configure() {
    local cache=$root/$2/CMakeCache.txt used
    if [[ -f $root/$2/build.ninja ]] && grep -qsxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$cache"; then
        used=$(sed -n 's/^CUDAToolkit_NVCC_EXECUTABLE:FILEPATH=//p' "$cache")
        [[ -z $used || -x $used ]] && return 0
    fi
    cmake -S "$root" --preset "$1" --fresh --log-level=WARNING -DCUDAToolkit_ROOT="${nvcc%/bin/nvcc}" >&2 ||
        fail "CMake could not configure the build. On Debian 12 it needs: ${build_packages[*]}"
}

# build PRESET FOLDER [TARGET...]. Silent when nothing has changed; two at once take turns.
build() {
    mkdir -p "$root/$2"
    (
        flock 9
        configure "$1" "$2"
        ninja -C "$root/$2" -j "$jobs" "${@:3}" 9>&- 2>&1 |
            sed --unbuffered -E '/^ninja: (Entering directory|no work to do)|Re-checking globbed directories/d' >&2
    ) 9>"$root/$2/.lock" </dev/null || fail "The build failed."
}
