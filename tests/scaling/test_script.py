"""scripts/scaling, in a copy of scripts/ that only says what it would build."""

import shlex
import shutil
import subprocess
import sys

import pytest
from launch import ROOT, TIMEOUT_SECONDS


@pytest.mark.parametrize(
    ("text", "built", "message"),
    [
        ("repeat = 2", "", 'did you mean "repeats"?'),
        ("", "vlasotile_program\n", "build/vlasotile is missing"),
        ("network.latency = 1", "bench_slow_network vlasotile_program\n", ".so is missing"),
    ],
)
def test_it_builds_what_a_sound_study_needs(bare_desk, text, built, message):
    scripts = shutil.copytree(ROOT / "scripts", bare_desk.root / "a clone/scripts")
    (scripts / "lib/python.sh").write_text(
        f"python_for() {{ echo {shlex.quote(sys.executable)}; }}"
    )
    (scripts / "lib/dependencies.sh").write_text('build_targets() { echo "$@" >built; }')
    (bare_desk.root / "built").touch()
    bare_desk.write(text)
    done = subprocess.run(
        [scripts / "scaling", bare_desk.study],
        cwd=bare_desk.root,
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    assert (done.returncode, done.stderr.count(message)) == (2, 1)
    assert (bare_desk.root / "built").read_text() == built
