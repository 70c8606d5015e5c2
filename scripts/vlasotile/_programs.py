"""Finds the built or installed programs, and the MPI launcher that suits them."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from vlasotile._errors import InputError

#: Paths within a build folder.
SOLVER = "vlasotile"
EMULATOR = "bench/emulate"
SLOW_NETWORK = "bench/libslow_network.so"
CMAKE_TARGETS = {
    SOLVER: "vlasotile_program",
    EMULATOR: "bench_emulate",
    SLOW_NETWORK: "bench_slow_network",
}

#: For the option --build of each command.
HELP = "use the programs there; default: $VLASOTILE, build/, or the vlasotile on PATH"


@dataclass(frozen=True)
class Programs:
    """The solver, and the other programs that were built or installed with it."""

    solver: Path

    def path(self, name: str) -> Path:
        if name == SOLVER:
            return self.solver
        folder = self.solver.resolve().parent
        installed = folder.parent / "libexec/vlasotile" / name
        return installed if installed.is_file() and not (folder / name).exists() else folder / name

    def require(self, *names: str) -> None:
        for name in names:
            if not self.path(name).is_file():
                raise InputError(
                    f"{self.path(name)} is missing; build the CMake target {CMAKE_TARGETS[name]}, "
                    "or give the folder of another build with --build"
                )

    @property
    def mpiexec(self) -> str:
        """The launcher that CMake found beside the program's MPI library, if that is known."""
        cache = self.solver.parent / "CMakeCache.txt"
        entries = cache.read_text(errors="replace") if cache.exists() else ""
        found = re.search(r"^MPIEXEC_EXECUTABLE:\w+=(/.+)", entries, re.M)
        return found[1] if found else "mpiexec"


def find_programs(build: Path | None) -> Programs:
    """Return those of `build`, or else the first that there are: see HELP; then the checkout's."""
    if build:
        return Programs(build / SOLVER)
    if named := os.environ.get("VLASOTILE"):
        if not (found := shutil.which(named)):
            raise InputError(f"VLASOTILE is {named}, which is no program; correct or unset it")
        return Programs(Path(found))
    checkout = Path(__file__).resolve().parents[2]
    for candidate in (Path("build", SOLVER), shutil.which(SOLVER), checkout / "build" / SOLVER):
        if candidate and Path(candidate).is_file():
            return Programs(Path(candidate))
    raise InputError(
        "the program vlasotile was not found; put it on PATH, name it in the variable VLASOTILE, "
        "or give its folder with --build"
    )
