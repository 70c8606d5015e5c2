#!/usr/bin/env bash
# rattler-build runs this in a copy of the sources, with the variables below set.
# shellcheck disable=SC2154
set -euo pipefail

read -ra toolchain <<<"$CMAKE_ARGS"
cmake -G Ninja -S . -B build-conda "${toolchain[@]}" -DCMAKE_INSTALL_PREFIX="$PREFIX" \
  -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_TYPE=Release -DFETCHCONTENT_FULLY_DISCONNECTED=ON
cmake --build build-conda --parallel "$CPU_COUNT"
cmake --install build-conda

# The CMake package names its libraries by path, and the compiler's own are gone after the build.
sed -i -E "s|$BUILD_PREFIX/[^;\"]*/lib([A-Za-z0-9_]+)\.[a-z.0-9]+|\1|g" \
  "$PREFIX/lib/cmake/vlasotile/vlasotileConfig.cmake"

"$PYTHON" -m pip install ./scripts --no-deps --no-build-isolation
