# shellcheck shell=bash
# Sourced by the other scripts: installs what is missing, and builds. Messages go to stderr.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$root/.tools

# shellcheck disable=SC2034 # used by the scripts that source this one
build_packages=(build-essential cmake ninja-build pkg-config libglfw3-dev libglew-dev libcglm-dev libegl-dev
  libgl-dev libx11-dev libxcb1-dev libpng-dev libdeflate-dev libcjson-dev libstb-dev libzip-dev fonts-dejavu-core
  libdw-dev libwebsockets-dev libturbojpeg0-dev libegl-mesa0 libgl1-mesa-dri file) # cpack needs file
# shellcheck disable=SC2034 # used by the scripts that source this one
test_packages=(libcmocka-dev xvfb xauth xdotool x11-apps x11-xserver-utils openbox ffmpeg python3-venv git
  procps locales chromium libtiff-dev libhdf5-dev libnetcdf-dev)

say() {
  echo "fieldscope: $*" >&2
}

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    say "as root, run: $*"
    exit 3
  fi
}

update_package_lists() {
  as_root apt-get update -qq >&2 || say "some package lists could not be updated; going on with the rest"
}

need_packages() {
  if ! command -v dpkg-query >/dev/null || ! command -v apt-get >/dev/null; then
    say "this is not Debian or Ubuntu, so nothing is installed for you. You need your system's equivalents of:"
    echo "  $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f=' ${db:Status-Status}' "$package" 2>/dev/null) == *' installed'* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "installing ${missing[*]}"
  { # apt refuses to run twice at once
    flock 9
    update_package_lists
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
  } 9<"$root/scripts/setup.sh"
}

# Makes the virtual environment $tools/NAME, holding what the other arguments tell pip to install.
need_python() {
  local environment=$tools/$1 python=python3
  shift
  [[ -x $environment/bin/python && $(cat "$environment/installed" 2>/dev/null) == "$*" ]] && return
  [[ -x /usr/bin/python3 ]] && python=/usr/bin/python3
  say "installing into $environment: $*"
  "$python" -m venv --clear "$environment"
  "$environment/bin/python" -m pip install -q --disable-pip-version-check "$@" >&2
  echo "$*" >"$environment/installed"
}

need_test_python() {
  need_python python numpy pillow pytest build scikit-build-core playwright websocket-client jupyterlab anywidget \
    tifffile imagecodecs h5py netCDF4 'ruff==0.14.*' 'mypy==1.18.*'
}

ask_driver() {
  nvidia-smi --query-gpu="$1" --format=csv,noheader 2>/dev/null | grep -E '^[0-9.]+$' || true
}

# Whether CMake, given cuda_options, finds a compiler that works and whose output this machine can run.
have_suitable_compiler() {
  local scratch answer
  scratch=$(mktemp -d)
  answer=$(cmake "${cuda_options[@]}" -DSCRATCH="$scratch" -P "$root/cmake/Toolkit.cmake")
  rm -rf "$scratch"
  [[ $answer == *suits ]]
}

need_cuda_13_wheels() {
  need_packages python3-venv
  need_python cuda 'cuda-toolkit[nvcc,nvvm,crt,cudart,nvrtc,cccl]==13.0.*'
}

need_cuda_12_wheels() {
  need_packages python3-venv
  need_python cuda12 'cuda-toolkit[nvrtc,nvfatbin]==12.9.*'
}

# Sets cuda_options for CMake. With a driver but no toolkit that suits it, it fetches NVIDIA's wheels; it never installs
# a driver. FIELDSCOPE_TOOLKIT=wheels takes that route in any case.
choose_cuda() {
  local driver architectures oldest
  cuda_options=()
  driver=$(ask_driver driver_version | head -n 1)
  driver=${driver%%.*}
  # Compiling for the GPUs at hand alone makes the first build several times faster. With none, it is for
  # those in CUDAARCHS, or else for all.
  architectures=$(ask_driver compute_cap | tr -d . | sort -un | paste -sd ';')
  architectures=${architectures:-${CUDAARCHS:-}}
  oldest=${architectures%%;*}
  [[ -z $architectures ]] || cuda_options+=("-DFSC_CUDA_ARCHITECTURES=$architectures")
  if [[ ${FIELDSCOPE_TOOLKIT:-} != wheels ]]; then
    if have_suitable_compiler; then
      return
    elif [[ -z $driver ]]; then
      say "there is neither an NVIDIA driver nor a working CUDA toolkit, so this build computes on the CPU only"
      return
    elif ((driver < 525)); then
      say "NVIDIA's wheels need driver 525, and this is $driver; update it, or install a CUDA 11 toolkit." \
        "Until then the CPU computes"
      return
    fi
  fi
  # CUDA 13's wheels come first, since only they hold nvcc, which the examples in CUDA C++ need.
  if ((${driver:-580} >= 580 && ${oldest:-75} >= 75)); then
    need_cuda_13_wheels
    cuda_options+=(-DFSC_CUDA_PYTHON= "-DFSC_NVCC=$(find "$tools/cuda" -path '*/bin/nvcc' -type f | head -n 1)")
    if have_suitable_compiler; then
      return
    fi
  fi
  need_cuda_12_wheels
  cuda_options+=(-DFSC_NVCC= "-DFSC_CUDA_PYTHON=$tools/cuda12/bin/python")
  have_suitable_compiler || say "no compiler suits this machine, so the CPU computes"
}

# Configures FOLDER with the other arguments, showing CMake's output only if that fails.
configure() {
  local folder=$1 generator=() log
  shift
  [[ -f $folder/CMakeCache.txt ]] || ! command -v ninja >/dev/null || generator=(-G Ninja)
  if ! log=$(cmake -S "$root" -B "$folder" "${generator[@]}" "$@" 2>&1); then
    echo "$log" >&2
    exit 3
  fi
}

# Builds FOLDER; more arguments go to `cmake --build`.
build() {
  cmake --build "$@" --parallel "$(nproc)" >&2
}
