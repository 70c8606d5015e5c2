# shellcheck shell=bash
# Provides a Python that can run the vlasotile package.

# shellcheck source=scripts/lib/apt.sh
source "${BASH_SOURCE[0]%/*}/apt.sh"

venv=$root/.venv

create_venv() {
  if ! python3 -c 'import ensurepip, venv' 2>/dev/null; then
    install_packages python3 python3-venv ||
      die "missing: Python 3 with its venv module; $root/environment.yml provides one without root"
  fi
  quietly python3 -m venv --clear "$venv" || die "cannot create $venv"
}

# require_venv [EXTRA]: installs the package into .venv, unless this pyproject.toml is already there.
require_venv() {
  local extra=${1:-}
  local project=$root/scripts/pyproject.toml stamp=$venv/installed${extra:+-$extra}.toml
  # An upgrade of the system's Python leaves a venv that starts, but has lost its packages.
  "$venv/bin/python" -c 'import pip' 2>/dev/null || create_venv
  if cmp -s "$project" "$stamp"; then return; fi
  say "installing the Python package${extra:+ and its $extra tools} into $venv"
  quietly "$venv/bin/python" -m pip install --no-compile --editable "$root/scripts${extra:+[$extra]}" ||
    die "pip failed; $root/environment.yml is another way to get the Python packages"
  cp "$project" "$stamp"
}

path_python_has() {
  python3 -c '
import importlib.metadata, importlib.util, sys
scipy = tuple(map(int, importlib.metadata.version("scipy").split(".")[:2]))
too_old = sys.version_info < (3, 10) or scipy < (1, 15)
modules = sys.argv[1:] + ["tomli"] * (sys.version_info < (3, 11))
sys.exit(too_old or not all(map(importlib.util.find_spec, modules)))
' "$@" 2>/dev/null
}

# python_for plot|test: prints the path of an interpreter that has what the job needs.
python_for() {
  local extra='' modules=(h5py matplotlib numpy PIL scipy threadpoolctl tqdm xarray)
  if [[ $1 == test ]]; then
    extra='test'
    modules+=(h5netcdf hdf5storage ipykernel nbclient openpmd_api openpmd_validator openpmd_viewer pytest vtkmodules)
  fi
  if path_python_has "${modules[@]}"; then
    command -v python3
  else
    require_venv "$extra"
    echo "$venv/bin/python"
  fi
}

# run_with_program MODULE ARGUMENT ...: becomes that command of the package, with the checkout's
# program unless another is named. It needs dependencies.sh.
run_with_program() {
  local module=$1 python word needs_build=true
  shift
  python=$(python_for plot)
  export PYTHONPATH=$root/scripts${PYTHONPATH:+:$PYTHONPATH}
  for word; do
    case $word in -h | --help | --build | --build=*) needs_build=false ;; esac
  done
  if $needs_build && [[ -z ${VLASOTILE:-} ]]; then
    # This refuses bad options, before the minutes that a build takes.
    "$python" -c "from $module import parse; parse(None)" "$@"
    build_targets vlasotile_program
    set -- --build "$root/build" "$@"
  fi
  exec "$python" -m "$module" "$@"
}
