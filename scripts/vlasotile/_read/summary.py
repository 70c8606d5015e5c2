"""Reads summary.json."""

import json
from pathlib import Path

#: The keys of `shares`, in their order.
SHARES = ("compute", "halo_wait", "reduction", "field_solve", "submission", "imbalance", "other")


def is_emulated(folder: Path) -> bool:
    """Whether the run's summary tells of the emulator or the slow network."""
    try:
        variables = json.loads((folder / "summary.json").read_text())["provenance"]["variables"]
    except (OSError, ValueError, KeyError, TypeError):
        return False
    return any(name.startswith(("VLASOTILE_EMULATED_", "VLASOTILE_NETWORK_")) for name in variables)
