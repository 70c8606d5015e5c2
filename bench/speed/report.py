"""Prints the table in Markdown."""

import platform
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from speed.goals import Goal
from speed.jobs import Job, Result
from vlasotile._launch import usable_cores

#: Every job's result in one pass over them all.
Round = Mapping[Job, Result]


def processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    text = cpuinfo.read_text() if cpuinfo.exists() else ""
    found = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)$", text, re.MULTILINE))
    if len(found) < 3:
        return platform.machine()
    return f"{found['model name']} (family {found['cpu family']}, model {found['model']})"


def median_rate(job: Job, rounds: Sequence[Round]) -> float:
    return float(median(one[job]["updates_per_second"] for one in rounds))


def _fastest(job: Job, rounds: Sequence[Round]) -> Result:
    return max((one[job] for one in rounds), key=lambda result: result["updates_per_second"])


def _verdict(goal: Goal, ratios: Sequence[float]) -> tuple[str, str]:
    if goal.at_least is not None:
        bound, margins = f"≥ {goal.at_least:g}", [ratio - goal.at_least for ratio in ratios]
    elif goal.at_most is not None:
        bound, margins = f"≤ {goal.at_most:g}", [goal.at_most - ratio for ratio in ratios]
    else:
        return "", ""
    if median(margins) >= 0:
        return bound, "met"
    return bound, "within spread" if max(margins) >= 0 else "missed"


def table(goals: Sequence[Goal], rounds: Sequence[Round]) -> str:
    lines = ["| what | median | range | fastest | goal | | M points/s |", "|---" * 7 + "|"]
    for goal in goals:
        ratios = [goal.ratio(*(one[job] for job in goal.jobs)) for one in rounds]
        fastest = goal.ratio(*(_fastest(job, rounds) for job in goal.jobs))
        bound, verdict = _verdict(goal, ratios)
        rates = " / ".join(f"{median_rate(job, rounds) / 1e6:.0f}" for job in goal.jobs)
        lines.append(
            f"| {goal.name} | {median(ratios):.2f} | {min(ratios):.2f} to {max(ratios):.2f} "
            f"| {fastest:.2f} | {bound} | {verdict} | {rates} |"
        )
    return "\n".join(lines)


def circumstances(build_info: str, repeats: int, shrink: int) -> str:
    lines = [f"{'processor':16} {processor()}, {usable_cores()} cores", *build_info.splitlines()]
    lines.append(f"{'rounds':16} {repeats}")
    if shrink > 1:
        lines.append(f"{'not comparable':16} sides are 1/{shrink} of those named")
    if usable_cores() < 2:
        lines.append(f"{'not comparable':16} two threads or ranks share the one core")
    return "\n".join(f"    {line}" for line in lines)
