# shellcheck shell=bash
# Finds what the C++ build lacks, and installs it.
#
# A dependency goes by the name of its Debian package, but counts as found wherever CMake finds it:
# in a module, a conda environment or a prefix of the user's.

# shellcheck source=scripts/lib/apt.sh
source "${BASH_SOURCE[0]%/*}/apt.sh"

clang_packages=(clang-19 libomp-19-dev)
# cmake/Dependencies.cmake downloads these where they are missing.
fetchable_packages=(libcli11-dev libfmt-dev libtomlplusplus-dev libxsimd-dev nlohmann-json3-dev)
program_packages=(libopenmpi-dev openmpi-bin libhdf5-openmpi-dev libfftw3-dev
  "${fetchable_packages[@]}")
test_packages=(libgtest-dev libgmock-dev librapidcheck-dev)
benchmark_packages=(libbenchmark-dev)

is_fetchable() { [[ " ${fetchable_packages[*]} " == *" $1 "* ]]; }

missing_tools() {
  has_command cmake || echo cmake
  has_command ninja || has_command make || echo ninja-build
  has_command pkg-config || has_command pkgconf || echo pkg-config
  [[ -n ${CXX:-} ]] || has_command clang++-19 || has_command c++ || echo g++
}

# Prints those of the given libraries that CMake does not find, and the OpenMP runtime if it is absent.
missing_libraries() {
  # The probe takes seconds, and dpkg's answer no time.
  if packages_are_installed "$@" &&
    { ! has_command clang++-19 || packages_are_installed libomp-19-dev; }; then
    return
  fi
  local scratch status=0
  scratch=$(mktemp -d)
  quietly cmake -S "$root/scripts/lib/probe" -B "$scratch" "-DPACKAGES=$(tr ' ' ';' <<<"$*")" &&
    cat "$scratch/missing.txt" || status=$?
  rm -rf "$scratch"
  return "$status"
}

give_up_on() {
  say "missing, by their Debian names: $*"
  say "without root, load a cluster's modules and use plain cmake, or create the conda environment"
  die "of $root/environment.yml; see $root/docs/install.md"
}

# Installs the given packages, but for fetchable ones that this release lacks. A machine that needs
# packages anyway also gets the default compiler, if the release has it; otherwise g++ serves.
install_missing() {
  can_install_packages || return
  say "missing: $*"
  local package packages=()
  for package; do
    if ! is_fetchable "$package" || packages_are_available "$package"; then
      packages+=("$package")
    fi
  done
  ((${#packages[@]} > 0)) || return
  if [[ -z ${CXX:-} ]] && ! has_command clang++-19 &&
    packages_are_available "${clang_packages[@]}"; then
    packages+=("${clang_packages[@]}")
  fi
  install_packages "${packages[@]}"
}

# require_dependencies [tests] [benchmarks]: returns once the program, and these parts, can be built.
require_dependencies() {
  local part wanted=("${program_packages[@]}")
  for part; do
    case $part in
      tests) wanted+=("${test_packages[@]}") ;;
      benchmarks) wanted+=("${benchmark_packages[@]}") ;;
    esac
  done

  local report missing package essential=()
  mapfile -t missing < <(missing_tools)
  if ((${#missing[@]} > 0)); then install_missing "${missing[@]}" || give_up_on "${missing[@]}"; fi

  prefer_fast_build_tools
  report=$(missing_libraries "${wanted[@]}") || die "CMake or the compiler does not work"
  [[ -n $report ]] || return 0
  mapfile -t missing <<<"$report"
  if install_missing "${missing[@]}"; then return; fi
  for package in "${missing[@]}"; do
    is_fetchable "$package" || essential+=("$package")
  done
  if ((${#essential[@]} > 0)); then give_up_on "${essential[@]}"; fi
}

# Exports clang_tidy. Version 22 skips the system's headers and so takes 0.4 of the time, but not every
# release of Debian or Ubuntu has it.
require_clang_tidy() {
  export clang_tidy=clang-tidy-22
  has_command "$clang_tidy" || packages_are_available "$clang_tidy" || clang_tidy=clang-tidy-19
  has_command "$clang_tidy" || require_packages "$clang_tidy" "${clang_packages[@]}"
}

# CMake reads the first two variables for new build folders only, so old ones keep their settings.
prefer_fast_build_tools() {
  if has_command ninja; then export CMAKE_GENERATOR=${CMAKE_GENERATOR:-Ninja}; fi
  if has_command ccache; then
    export CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER-ccache}
  fi
  export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(usable_processors)}
  # Most tests spend half their time waiting for MPI to start, and each uses several processes.
  export CTEST_PARALLEL_LEVEL=${CTEST_PARALLEL_LEVEL:-$(($(usable_processors) > 1 ? 2 : 1))}
}

# build_targets [--quiet] TARGET ...: builds these in build/, which keeps its options.
build_targets() {
  local build=$root/build
  require_dependencies
  if [[ $1 == --quiet ]]; then
    shift
  elif [[ ! -x $build/vlasotile ]]; then
    say "building $build/vlasotile, which takes a few minutes"
  fi
  if [[ ! -f $build/build.ninja && ! -f $build/Makefile ]]; then
    quietly cmake -S "$root" -B "$build" || die "configuring failed"
  fi
  quietly cmake --build "$build" --target "$@" || die "the build failed"
}

# build_benchmarks TARGET ...: the same, with the benchmarks turned on.
build_benchmarks() {
  require_dependencies benchmarks
  say "building in $root/build"
  quietly cmake -S "$root" -B "$root/build" -DVLASOTILE_BENCHMARKS=ON || die "configuring failed"
  build_targets --quiet "$@"
}
