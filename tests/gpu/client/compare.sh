#!/usr/bin/env bash
# On a machine with a GPU: plays every scenario with NVIDIA's runtime and through Warproom, and shows where the
# two differ. With --record, what NVIDIA's runtime printed becomes expected.txt. With `libraries`, it plays the
# scenarios of cuBLAS, cuRAND and cuFFT instead.
set -euo pipefail

here=$(dirname "$(readlink -f "$0")")
warproom=${WARPROOM:-$here/../../../build/bin/warproom}
toolkit=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc)")")")
programs=(errors results memory streams graphs kernels textures)
folder=$here/programs
libraries=()
if [[ " $* " == *" libraries "* ]]; then
  programs=(blas blas_on_gpu random fft)
  folder=$here/libraries/programs
  libraries=(-lcublas -lcurand -lcufft)
fi
work=$(mktemp -d)
export WARPROOM_HOME=$work/home
trap '"$warproom" stop >/dev/null 2>&1; rm -rf "$work"' EXIT

printf '%s\n' "${programs[@]}" |
  xargs -P "$(nproc)" -I{} nvcc -arch=native -cudart shared -w "$folder/{}.cu" -o "$work/{}" "${libraries[@]}"

play_all() {
  local program=$1 scenario
  shift
  for scenario in $(LD_LIBRARY_PATH=$toolkit/lib64:$toolkit/lib "$work/$program" || true); do
    echo "== $program $scenario"
    timeout 20 "$@" "$scenario" 2>>"$work/errors.log" || echo "exit status $?"
  done
}

"$warproom" shell --device gpu -c true
for program in "${programs[@]}"; do
  play_all "$program" env "LD_LIBRARY_PATH=$toolkit/lib64:$toolkit/lib:${LD_LIBRARY_PATH:-}" "$work/$program" \
    >"$work/$program.local" &
  play_all "$program" "$warproom" run --device gpu "$work/$program" -- >"$work/$program.forwarded" &
done
wait
for side in local forwarded; do
  for program in "${programs[@]}"; do cat "$work/$program.$side"; done >"$work/$side"
done

if [[ ${1:-} == --record ]]; then
  cp "$work/local" "$folder/expected.txt"
fi
diff --unified=0 --show-function-line='^== ' --label local --label forwarded "$work/local" "$work/forwarded"
echo "All $(grep -c '^== ' "$work/local") scenarios print the same, local and forwarded."
