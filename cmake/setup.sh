# shellcheck shell=bash
# Package installation and builds, for ./run and .ci/run, which set $root. Everything here writes to standard error.
: "${root:?}"

packages=(ninja-build git file dpkg-dev libglm-dev libhwy-dev libqhull-dev libtbb-dev nlohmann-json3-dev
  libassimp-dev zlib1g-dev libdeflate-dev locales libpugixml-dev libyaml-cpp-dev libcli11-dev libgtest-dev libgmock-dev
  pkgconf libstb-dev libmeshoptimizer-dev libepoxy-dev libegl1 libegl-mesa0 libgl1 libglx-mesa0 libgl1-mesa-dri
  libglfw3-dev fonts-dejavu-core libtomlplusplus-dev liburdfdom-tools libglvnd-core-dev xvfb xauth xdotool glslang-tools
  libompl-dev libdraco-dev libwebp-dev libxxhash-dev libopenal-dev libsndfile1-dev libfribidi-dev libharfbuzz-dev
  fonts-lohit-deva)
debian_peers=(assimp-utils libcgal-dev libfcl-dev libogre-1.12-dev libgl-dev)
conda_peers=(meshoptimizer=1.0.1 jolt-physics=5.5.0 libcoacd=1.0.14 embree=4.4)
conda_robot_peers=(libpinocchio=3.9.0 libcoal=3.0.2 example-robot-data=4.4.0)
conda_test_packages=(libmujoco=3.12.0)
conda_python='python=3.14.*=*_cp314'
python_packages=(nanobind=2.12.0 scikit-build-core=1.1.1 numpy=2.5.5 pytest=9.1.1 ruff=0.16.9 mypy=1.20.0 auditwheel=6.6.0
  patchelf=0.19.2 trimesh=5.1.1 pip=26.2.1)
# These are the latest releases that can be installed together with pyembree.
conda_python_peers=(python=3.12 trimesh=5.1.1 rtree=1.4.1 scipy=1.17.1 pyembree=0.1.6 pinocchio=3.8.0)

log() { echo "run: $*" >&2; }

# Without apt this does nothing, and CMake names the libraries that it cannot find.
install_packages() {
  command -v apt-get >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status} ' "$package" 2>/dev/null) =~ (^| )installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  log "installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2 || log "could not update the package lists; using the existing ones"
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2 </dev/null
}

# install_conda_packages DIRECTORY PACKAGE...: installs from conda-forge into build/DIRECTORY. The next release build
# reconfigures, to find the new packages. A failure is only logged.
install_conda_packages() {
  local prefix="$root/build/$1" names="${*:2}"
  [[ -f $prefix/installed && $(<"$prefix/installed") == "$names" ]] && return
  log "installing $names from conda-forge, with micromamba"
  if micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "${@:2}" >&2; then
    echo "$names" >"$prefix/installed"
    rm -f "$root/build/release/configured"
  else
    log "could not install $names"
  fi
}

# No failure here is fatal, because the benchmarks report each missing peer.
install_peers() {
  install_packages "${debian_peers[@]}" || log "could not install ${debian_peers[*]}"
  install_conda_packages peers "${conda_peers[@]}"
  install_conda_packages robot_peers "${conda_robot_peers[@]}"
}

# Creates build/python, the environment that builds and tests the Python package. A failure is fatal.
install_python() {
  local prefix="$root/build/python"
  if command -v micromamba >/dev/null; then
    install_conda_packages python "$conda_python" "${python_packages[@]}"
    [[ -f $prefix/installed ]]
  elif [[ ! -f $prefix/installed ]]; then
    # pip selects the latest releases that support the system's Python.
    install_packages python3-dev python3-venv
    log "installing ${python_packages[*]%=*} with pip"
    python3 -m venv "$prefix"
    "$prefix/bin/python" -m pip install --quiet --upgrade "${python_packages[@]%=*}" >&2
    touch "$prefix/installed"
    rm -f "$root/build/release/configured"
  fi
}

# Creates build/python_peers, or fails.
install_python_peers() {
  local prefix="$root/build/python_peers"
  install_conda_packages python_peers "${conda_python_peers[@]}"
  [[ -f $prefix/installed ]] || return 1
  # trimesh's Embree backend imports embreex. conda-forge has only pyembree, from which that was forked.
  printf '%s\n' 'import sys' 'from pyembree import mesh_construction, rtcore_scene' \
    'sys.modules["embreex.mesh_construction"] = mesh_construction' >"$prefix/lib/python3.12/site-packages/embreex.py"
}

# The tests that need MuJoCo are skipped without it.
install_test_packages() {
  install_conda_packages mujoco "${conda_test_packages[@]}"
  install_python
}

# Runs a command, and prints its output only if it fails.
run_quietly() {
  local output
  output=$("$@" 2>&1) || { echo "$output" >&2 && return 1; }
}

# configure_preset PRESET DIRECTORY. The bench preset shares release's directory, so that the libraries are compiled
# once. It is configured on every call, to find newly installed peers, and the next release build reconfigures.
configure_preset() {
  local preset=$1 stamp="$2/configured"
  [[ $preset != bench && $stamp -nt $root/cmake/setup.sh && $stamp -nt $root/CMakePresets.json ]] && return
  install_packages "${packages[@]}"
  if [[ $preset == bench ]]; then install_peers; fi
  log "building in $2"
  run_quietly cmake -S "$root" --preset "$preset"
  if [[ $preset == bench ]]; then rm -f "$stamp"; else touch "$stamp"; fi
}

# build_target PRESET TARGET... A lock serialises concurrent calls.
build_target() {
  local directory="$root/build/${1/bench/release}"
  mkdir -p "$root/build"
  {
    if command -v flock >/dev/null; then flock 9; fi
    configure_preset "$1" "$directory"
    run_quietly ninja -C "$directory" -j "$(getconf _NPROCESSORS_ONLN)" "${@:2}"
  } 9>"$root/build/lock"
}
