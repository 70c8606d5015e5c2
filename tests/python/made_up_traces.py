"""Traces whose every time is known."""

import json
import re

from launch import ROOT

from vlasotile._read.trace import read_trace

PHASES = dict(re.findall(r'\{"(\w+)", Phase::(\w+)', (ROOT / "src/base/timeline.cpp").read_text()))


def event(name, begin, duration, *, rank=0, thread=0, **arguments):
    place = {"pid": rank, "tid": thread, "ts": begin, "dur": duration}
    return {
        "ph": "X",
        "name": name,
        "cat": PHASES.get(name),
        **place,
        "args": {"step": 1, "stage": 0, **arguments},
    }


def trace_text(events, last_step=1):
    about = {"variant": "made-up", "first_step": 1, "last_step": last_step}
    return json.dumps({"otherData": about, "traceEvents": events})


def trace_of(folder, events, last_step=1):
    (folder / "trace.json").write_text(trace_text(events, last_step))
    return read_trace(folder)


def message(sender, sent, receiver, arrived):
    both = {"name": "halo", "id": f"{sender} {sent} {receiver}", "tid": 0}
    return [
        {"ph": "s", "pid": sender, "ts": sent, **both},
        {"ph": "f", "pid": receiver, "ts": arrived, **both},
    ]
