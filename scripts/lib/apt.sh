# shellcheck shell=bash
# Installing Debian and Ubuntu packages.

# shellcheck source=scripts/lib/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

package_lists_are_fresh=false

can_install_packages() { has_command apt-get && { ((EUID == 0)) || has_command sudo; }; }

packages_are_installed() {
  local states
  states=$(dpkg-query --show --showformat '${db:Status-Status}\n' "$@" 2>/dev/null) &&
    ! grep -qvx installed <<<"$states"
}

apt_as_root() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120 "$@")
  if ((EUID != 0)); then command=(sudo "${command[@]}"); fi
  quietly "${command[@]}"
}

# One unreachable source fails the update, yet the others may hold all that is needed.
refresh_package_lists() {
  if $package_lists_are_fresh; then return; fi
  package_lists_are_fresh=true
  say "updating the package lists"
  apt_as_root update || say "the update failed; going on with the old lists"
}

# True if this release has the packages, and they displace nothing that is installed.
packages_are_available() {
  refresh_package_lists
  apt-get install --simulate --no-remove --no-install-recommends "$@" >/dev/null 2>&1
}

install_packages() {
  can_install_packages || return
  refresh_package_lists
  say "installing $*"
  apt_as_root install --yes --no-remove --no-install-recommends "$@"
}

# For tools that only these packages provide.
require_packages() {
  packages_are_installed "$@" || install_packages "$@" || die "cannot install $*"
}

# unpack_packages FOLDER PACKAGE ...: puts their files there, and installs nothing.
unpack_packages() {
  local folder=$1 archives archive
  shift
  refresh_package_lists
  archives=$(mktemp -d)
  (cd "$archives" && quietly apt-get download "$@") || die "cannot download $*"
  for archive in "$archives"/*.deb; do dpkg-deb --extract "$archive" "$folder"; done
  rm -rf "$archives"
}
