"""What a command line asks for: one study or a suite of them, from their files or their folder."""

import argparse
import filecmp
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from vlasotile._errors import InputError
from vlasotile._programs import SOLVER, Programs, programs_of_command
from vlasotile._scaling import fields, record
from vlasotile._scaling.analysis import require_baseline
from vlasotile._scaling.folder import AS_RUN, CASE, PROGRAMS
from vlasotile._scaling.machine import load_machine, this_machine
from vlasotile._scaling.study import Study, load_study
from vlasotile._scaling.study_keys import SUITE_CHECKS

SUITE = f"{AS_RUN}/suite.toml"


@dataclass(frozen=True)
class Member:
    study: Study
    folder: Path

    @property
    def is_from_folder(self) -> bool:
        """Whether the study was read from the folder's own copies."""
        return self.study.source == self.folder / record.STUDY

    def programs(self, build: Path | None) -> Programs:
        if self.is_from_folder and not build:
            return Programs(self.folder / PROGRAMS / SOLVER)
        return programs_of_command(build)


@dataclass(frozen=True)
class Plan:
    folder: Path
    members: list[Member]
    report: str | None
    #: The file that lists the members, unless there is only one study.
    suite: Path | None = None


def plan_of(options: argparse.Namespace) -> Plan:
    given: Path = options.study
    folder: Path = options.output or Path("output", given.stem)
    is_folder = given.is_dir()
    if is_folder:
        if options.overwrite or (options.output and options.output.resolve() != given.resolve()):
            raise InputError(f"-o and --overwrite need a study's file, and {given} is a folder")
        folder = given
        given = folder / (SUITE if (folder / SUITE).exists() else record.STUDY)
        if not given.exists():
            raise InputError(f"{folder} holds no copy of a study; give the study's file, and -o")
    if "studies" not in fields.read_toml(given):
        member = _member(given, folder, options)
        require_baseline(member.study)
        return Plan(folder, [member], member.study.report)
    keys = fields.read_file(given, SUITE_CHECKS, ["studies"])
    files = {Path(name).stem: given.parent / name for name in keys["studies"]}
    if len(files) < len(keys["studies"]):
        raise InputError(f"{given}: studies: two have the same name, and would share a folder")
    members = [
        _member(folder / name / record.STUDY if is_folder else file, folder / name, options)
        for name, file in files.items()
    ]
    require_baseline(*(member.study for member in members))
    return Plan(folder, members, keys.get("report"), given)


def _member(file: Path, folder: Path, options: argparse.Namespace) -> Member:
    is_from_folder = file == folder / record.STUDY
    recorded = record.recorded_machine(folder) if is_from_folder or options.collect else None
    if recorded and (options.collect or (recorded.is_cluster and not options.machine)):
        machine = recorded
    else:
        machine = load_machine(options.machine) if options.machine else this_machine()
    if options.in_allocation and not machine.is_cluster:
        raise InputError("--in-allocation needs the cluster's profile; give it with --machine")
    if not recorded:
        study = load_study(file, machine, options.max_nodes)
    else:
        about = record.read_record(folder)
        max_nodes = options.max_nodes or about.get("max_nodes")
        study = replace(
            load_study(file, machine, max_nodes, folder / CASE),
            name=about.get("name", file.stem),
        )
        case = file.parent / fields.read_toml(file)["case"]
        if not is_from_folder and case.is_file() and not filecmp.cmp(case, study.case, False):
            print(f"warning: {case} has changed; the runs are of {study.case}", file=sys.stderr)
    return Member(replace(study, baseline=dict(options.baseline) or study.baseline), folder)
