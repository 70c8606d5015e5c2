# shellcheck shell=bash
# What every script needs: the root of the repository, messages, and a count of processors.

# shellcheck disable=SC2034 # The scripts that source this file read it.
root=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")/../.." && pwd -P)
script_path=$(readlink -f -- "$0")

# Messages go to standard error, which leaves standard output to the program.
say() { printf '%s: %s\n' "${0##*/}" "$*" >&2; }

die() {
  say "$@"
  exit 1
}

refuse_input() {
  say "$@"
  exit 2
}

has_command() { command -v "$1" >/dev/null; }

# Runs a command, and shows its output only if it fails.
quietly() {
  local output status=0
  output=$("$@" 2>&1) || status=$?
  if ((status != 0)); then printf '%s\n' "$output" >&2; fi
  return "$status"
}

# processor_quotas ROOT: prints the whole processors, but at least one, that each CPU quota on this
# process allows. They are those of its control group and the groups above, under cgroup v1 or v2.
# ROOT comes before the paths /proc and /sys.
processor_quotas() {
  local controllers group folder quota period
  [[ -r $1/proc/self/cgroup ]] || return 0
  while IFS=: read -r _ controllers group; do
    [[ -z $controllers || ,$controllers, == *,cpu,* ]] || continue
    for ((;;)); do
      folder=$1/sys/fs/cgroup${controllers:+/cpu}$group
      read -r quota period < <(cat "$folder"/{cpu.max,cpu.cfs_{quota,period}_us} 2>/dev/null | xargs)
      if [[ $quota =~ ^[0-9]+$ ]]; then echo $((quota > period ? quota / period : 1)); fi
      [[ $group == /* ]] || break
      group=${group%/*}
    done
  done <"$1/proc/self/cgroup"
}

# Prints how many hardware threads this process may keep busy, within any CPU quota.
usable_processors() {
  {
    # nproc would report the OpenMP variables in place of the affinity mask.
    env -u OMP_NUM_THREADS -u OMP_THREAD_LIMIT nproc 2>/dev/null || getconf _NPROCESSORS_ONLN
    processor_quotas ''
  } | sort -n | sed -n 1p
}

# Prints the calling script's opening comment, which is its help.
print_usage() { sed -n '1d; /^#/!q; s/^# \{0,1\}//p' "$script_path"; }

# read_settings "NAME ..." ARGUMENT ...: stores --build DIR, and --NAME COUNT for the given names, in
# the caller's array `setting`. --help prints the usage.
read_settings() {
  local counts=$1
  shift
  while (($# > 0)); do
    if [[ $1 == -h || $1 == --help ]]; then print_usage && exit; fi
    if [[ $1 == --* && " $counts " == *" ${1#--} "* ]]; then
      [[ ${2:-} =~ ^[1-9][0-9]{0,8}$ ]] ||
        refuse_input "$1 needs a whole number from 1 to 999999999, not '${2:-}'"
    elif [[ $1 != --build || -z ${2:-} ]]; then
      refuse_input "'$1' is unknown, or lacks its value; see --help"
    fi
    # shellcheck disable=SC2034
    setting["${1#--}"]=$2
    shift 2
  done
}
