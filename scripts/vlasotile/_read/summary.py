"""Reads summary.json."""

import json
from pathlib import Path
from typing import Any

from vlasotile._errors import ResultsError

#: The keys of `shares`, in their order.
SHARES = ("compute", "halo_wait", "reduction", "field_solve", "submission", "imbalance", "other")


def read_summary(folder: Path) -> dict[str, Any]:
    """Raises ResultsError if the run has written none."""
    path = folder / "summary.json"
    if not path.exists():
        raise ResultsError(f"{folder} holds no summary.json; the run goes on, or was killed")
    try:
        return dict(json.loads(path.read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError) as error:
        raise ResultsError(f"cannot read {path}: {error}") from error


def is_emulated(folder: Path) -> bool:
    """Whether the run's summary tells of the emulator or the slow network."""
    try:
        variables = read_summary(folder)["provenance"]["variables"]
    except (ResultsError, KeyError, TypeError):
        return False
    return any(name.startswith(("VLASOTILE_EMULATED_", "VLASOTILE_NETWORK_")) for name in variables)
