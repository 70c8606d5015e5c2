"""A point of a study, which is one choice along every axis, and its runs."""

import hashlib
from dataclasses import astuple, dataclass, replace
from functools import cached_property
from typing import Any

from vlasotile._programs import EMULATOR, SOLVER
from vlasotile._scaling.fields import as_toml

#: Overrides of every run. They come first, so that a study can undo them.
STANDING_OVERRIDES = ("output.snapshot_every=0", "checkpoint.enabled=false")

#: Sections of a case that change no bit of f, but through the tile height and the SIMD level.
_SECTIONS_WITHOUT_PHYSICS = ("parallel.", "output.", "checkpoint.")


@dataclass(frozen=True)
class Layout:
    nodes: int
    ranks_per_node: int
    threads: int
    threads_per_core: int

    @property
    def ranks(self) -> int:
        return self.nodes * self.ranks_per_node

    @property
    def cores_per_node(self) -> int:
        return self.ranks_per_node * self.threads // self.threads_per_core

    @property
    def cores(self) -> int:
        return self.nodes * self.cores_per_node

    def __str__(self) -> str:
        sharing = f", {self.threads_per_core} a core" if self.threads_per_core > 1 else ""
        return f"{self.nodes} x {self.ranks_per_node} x {self.threads}{sharing}"


@dataclass(frozen=True, eq=False)
class Point:
    layout: Layout
    overrides: dict[str, Any]
    #: The overrides of [weak], filled in for this layout.
    growth: dict[str, Any]
    environment: dict[str, str]
    network: dict[str, Any]
    emulate: dict[str, Any]
    #: Threads compete for cores. Those of the emulator sleep, and so never do.
    oversubscribed: bool

    @cached_property
    def settings(self) -> dict[str, str]:
        """All but the layout and what follows from it, named as in results.csv."""
        named = dict(self.overrides)
        for name in ("environment", "network", "emulate"):
            named |= {f"{name}.{key}": value for key, value in getattr(self, name).items()}
        return {key: shown(value) for key, value in named.items()}

    @cached_property
    def name(self) -> str:
        """Stays the same when the study gains or loses other points."""
        parts = (self.overrides, self.growth, self.environment, self.network, self.emulate)
        identity = as_toml([astuple(self.layout), *(sorted(part.items()) for part in parts)])
        digest = hashlib.sha256(identity.encode()).hexdigest()[:10]
        return f"{self.layout.nodes}x{self.layout.ranks_per_node}x{self.layout.threads}-{digest}"

    @property
    def started(self) -> Layout:
        """The layout that is launched: with `emulate.ranks`, a few that stand for them all."""
        if (ranks := self.emulate.get("ranks", self.layout.ranks)) >= self.layout.ranks:
            return self.layout
        return replace(self.layout, nodes=1, ranks_per_node=ranks)

    @property
    def is_emulated(self) -> bool:
        return bool(self.network or self.emulate)

    @property
    def kind(self) -> str:
        return kind_of(self.is_emulated, self.oversubscribed)

    @property
    def case_arguments(self) -> tuple[str, ...]:
        given = self.overrides | self.growth
        return (*STANDING_OVERRIDES, *(f"{key}={as_toml(value)}" for key, value in given.items()))

    @property
    def physics(self) -> frozenset[str]:
        return frozenset(
            word for word in self.case_arguments if not word.startswith(_SECTIONS_WITHOUT_PHYSICS)
        )

    @property
    def program(self) -> str:
        return EMULATOR if self.emulate else SOLVER

    @property
    def variables(self) -> dict[str, str]:
        """The environment of each rank, but for the preloaded library."""
        emulate = dict(self.emulate)
        if emulate.pop("ranks", None):
            emulate["machine_ranks"] = self.layout.ranks
        return {
            # Idle threads of libomp that went to sleep would miss most tasks.
            **({"KMP_BLOCKTIME": "infinite"} if self.emulate else {}),
            **self.environment,
            **{f"VLASOTILE_NETWORK_{key.upper()}": str(v) for key, v in self.network.items()},
            **{f"VLASOTILE_EMULATED_{key.upper()}": str(v) for key, v in emulate.items()},
            "OMP_NUM_THREADS": str(self.layout.threads),
        }


@dataclass(frozen=True)
class Run:
    point: Point
    #: Counted from 1.
    repeat: int

    @property
    def name(self) -> str:
        return f"{self.point.name}-{self.repeat}"


def kind_of(is_emulated: bool, is_oversubscribed: bool) -> str:
    labels = {"emulated": is_emulated, "oversubscribed": is_oversubscribed}
    return "+".join(label for label, applies in labels.items() if applies) or "measured"


def shown(value: Any) -> str:
    return value if isinstance(value, str) else as_toml(value)
