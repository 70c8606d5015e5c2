# shellcheck shell=bash
# Starts the program on this machine, with its ranks and threads placed on cores.

# shellcheck source=scripts/lib/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

physical_cores() {
  local cores
  cores=$(lscpu --parse=CORE,SOCKET 2>/dev/null | grep -v '^#' | sort -u | wc -l) || cores=0
  if ((cores > 0)); then echo "$cores"; else usable_processors; fi
}

# Runs a command and returns its status. A batch system signals only the script, so TERM and USR1 are
# passed on; a terminal sends INT to the command itself.
run_passing_signals() {
  (
    trap - INT QUIT
    exec "$@"
  ) &
  local child=$! status interrupted=true
  trap 'interrupted=true' INT
  trap 'interrupted=true; kill -TERM "$child" 2>/dev/null || true' TERM
  trap 'interrupted=true; kill -USR1 "$child" 2>/dev/null || true' USR1
  while $interrupted; do
    interrupted=false status=0
    wait "$child" || status=$?
  done
  trap - INT TERM USR1
  return "$status"
}

# launch MPIEXEC RANKS PROGRAM [ARGUMENT ...]. OpenMP variables that the user has set are kept.
launch() {
  local mpiexec=$1 ranks=$2
  shift 2
  local processors cores
  processors=$(usable_processors)
  cores=$(physical_cores)
  if ((cores > processors)); then cores=$processors; fi

  local threads=$((cores > ranks ? cores / ranks : 1))
  if [[ ${OMP_NUM_THREADS:-} == *[![:space:]]* ]]; then
    threads=${OMP_NUM_THREADS%%,*}
    [[ $threads =~ ^[1-9][0-9]*$ ]] ||
      refuse_input "OMP_NUM_THREADS must be a positive whole number, not '$OMP_NUM_THREADS'"
  else
    # Only a limit, since the program takes fewer threads for a small grid.
    local -x OMP_THREAD_LIMIT=${OMP_THREAD_LIMIT:-$threads}
  fi

  local placement=(--oversubscribe --bind-to none)
  if ((ranks * threads > processors)); then
    # Spinning on a shared core is a hundred times slower than yielding it.
    local -x OMP_WAIT_POLICY=${OMP_WAIT_POLICY:-passive}
    local -x MPIR_CVAR_CH4_PROGRESS_THROTTLE=1 MPIR_CVAR_CH4_PROGRESS_THROTTLE_NO_PROGRESS_COUNT=16
    placement+=(--mca mpi_yield_when_idle 1)
  elif ((threads == cores / ranks && processors == $(getconf _NPROCESSORS_ONLN))); then
    # Only a run that fills the machine is bound: smaller ones would all pick the same first cores.
    placement=(--map-by "slot:PE=$threads" --bind-to core)
  fi

  local launcher=()
  if ((ranks > 1)); then
    has_command "$mpiexec" || die "CMake found no mpiexec; start $1 with this system's launcher"
    launcher=("$mpiexec" -n "$ranks")
    case $("$mpiexec" --version 2>&1) in
      *'Open MPI'* | *OpenRTE*) launcher+=("${placement[@]}") ;;
      *) placement=() ;;
    esac
  fi
  if [[ ${placement[*]} == *'--bind-to core' ]]; then
    local -x OMP_PLACES=${OMP_PLACES:-cores} OMP_PROC_BIND=${OMP_PROC_BIND:-close}
  fi
  if ((EUID == 0)); then local -x OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1; fi
  run_passing_signals "${launcher[@]}" "$@"
}
