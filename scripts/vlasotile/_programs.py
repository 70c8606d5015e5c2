"""Finds the built or installed programs, and the MPI launcher that suits them."""

import os
import re
import shutil
import sys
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
        if found:
            return found[1]
        # A conda environment has its own, and need not be active.
        folder = self.solver.resolve().parent
        is_conda = (folder.parent / "conda-meta").is_dir() and (folder / "mpiexec").exists()
        return str(folder / "mpiexec") if is_conda else "mpiexec"


def programs_of_command(build: Path | None) -> Programs:
    """Return those that HELP describes."""
    if not build and not os.environ.get("VLASOTILE") and Path("build", SOLVER).is_file():
        build = Path("build")
    return Programs(build / SOLVER) if build else find_programs()


def find_programs() -> Programs:
    """Return those that VLASOTILE names, or those on PATH, beside Python, or of the checkout."""
    if named := os.environ.get("VLASOTILE"):
        if not (found := shutil.which(named)):
            raise InputError(f"VLASOTILE is {named}, which is no program; correct or unset it")
        return Programs(Path(found))
    checkout = Path(__file__).resolve().parents[2]
    beside_python = Path(sys.prefix, "bin", SOLVER)
    for candidate in (shutil.which(SOLVER), beside_python, checkout / "build" / SOLVER):
        if candidate and Path(candidate).is_file():
            return Programs(Path(candidate))
    raise InputError(
        "the program vlasotile was not found; build or install it, and put it on PATH or name it "
        "in the variable VLASOTILE"
    )
