"""Prints the table in Markdown."""

import platform
import re
from operator import itemgetter
from pathlib import Path
from statistics import median

from speed.rounds import CONFIDENCE, Measurement
from vlasotile._resources import usable_cores

_COLUMNS = f"what | median | range | fastest | goal | | M points/s | {CONFIDENCE:.0%} interval"
HEADER = f"| {_COLUMNS} | rounds |\n{'|---' * 9}|"


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    found = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)$", text, re.MULTILINE))
    if len(found) < 3:
        return platform.machine()
    return f"{found['model name']} (family {found['cpu family']}, model {found['model']})"


def row(found: Measurement) -> str:
    goal, ratios, interval = found.goal, found.ratios, found.interval()
    by_job = list(zip(*found.rounds, strict=True))
    fastest = (max(results, key=itemgetter("updates_per_second")) for results in by_job)
    rates = (median(result["updates_per_second"] for result in results) for results in by_job)
    bounds = {"≥": goal.at_least, "≤": goal.at_most}
    cells = (
        goal.name,
        f"{median(ratios):.2f}",
        f"{min(ratios):.2f} to {max(ratios):.2f}",
        f"{goal.ratio(*fastest):.2f}",
        " ".join(f"{sign} {bound:g}" for sign, bound in bounds.items() if bound is not None),
        found.verdict(),
        " / ".join(f"{rate / 1e6:.0f}" for rate in rates),
        "too few rounds" if interval is None else f"{interval[0]:.2f} to {interval[1]:.2f}",
        str(len(ratios)),
    )
    return f"| {' | '.join(cells)} |"


def circumstances(build_info: str, shrink: int) -> str:
    lines = [f"{'processor':16} {processor()}, {usable_cores()} cores", *build_info.splitlines()]
    if shrink > 1:
        lines.append(f"{'not comparable':16} sides are 1/{shrink} of those named")
    if usable_cores() < 2:
        lines.append(f"{'not comparable':16} two threads or ranks share the one core")
    return "\n".join(f"    {line}" for line in lines)
