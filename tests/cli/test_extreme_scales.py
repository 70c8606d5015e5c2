"""An f, a field or a time at the ends of what double precision holds."""

import math
from pathlib import Path

import h5py
import pytest
from launch import LANDAU, bits_of, error_of, messages, refusal, rows_of, run, warnings_about

SMALL = ["space.points=16", "species.electrons.v_points=32", "species.electrons.v_range=[-6,6]"]
# `unsplit` is unstable in a rough field, and f grows by many powers of ten.
GROWING = [*SMALL, "species.electrons.v_boundary=periodic", "field.coupling=0", "time.dt=1"]
GROWING += ["field.external=4*noise(1)", "scheme.method=unsplit", "parallel.tile=[4,4]"]
GROWING += ["scheme.degree=9", "output.fields_every=25", "time.steps=220"]
# The drive carries all but the far tail of the Maxwellian out of the grid.
DRAINING = [*SMALL, "species.electrons.v_range=[-24,24]", "field.coupling=0", "time.dt=1"]
DRAINING += ["field.external=3", "parallel.tile=[4,4]", "time.steps=13"]


def results_of(folder):
    return bits_of(folder), Path(folder, "fields.h5").read_bytes()


def test_the_sums_of_a_growing_f_have_the_same_bits_on_any_layout_and_across_a_restart():
    run(LANDAU, *GROWING, "-o", "one")
    rows = rows_of("one")
    assert rows[-1]["electrons_l1"] > 1024 * 16 * rows[0]["electrons_l1"]
    run(LANDAU, *GROWING, "-o", "two", ranks=2)
    assert results_of("two") == results_of("one")
    run(LANDAU, *GROWING, "time.steps=190", "-o", "broken", ranks=3)
    run(LANDAU, *GROWING, "--restart", "-o", "broken", threads=2)
    assert results_of("broken") == results_of("one")


def test_the_sums_of_a_draining_f_keep_their_precision():
    run(LANDAU, *DRAINING, "-o", "out", ranks=2)
    with h5py.File("out/checkpoints/checkpoint_000013.h5") as file:
        f = file["species/0/f"][...].ravel()
    cell = 4 * math.pi / 16 * 48 / 32
    last = rows_of("out")[-1]
    assert 0 < last["electrons_l1"] < 1e-20
    for column, exact in [
        ("electrons_number", math.fsum(f) * cell),
        ("electrons_l1", math.fsum(abs(f)) * cell),
        ("electrons_l2", math.sqrt(math.fsum(f * f) * cell)),
    ]:
        assert last[column] == pytest.approx(exact, rel=1e-13, abs=0), column


def test_a_charge_whose_sum_overflows_is_no_error_without_a_self_field():
    huge = ("species.electrons.initial=1e306*maxwellian(v,0,1)", "space.points=256")
    done = run(LANDAU, *SMALL, *huge, "field.coupling=0", "time.steps=2", "-o", "out")
    assert "finished" in done.stdout
    assert rows_of("out")[-1]["field_energy"] == 0


def test_a_kick_that_is_finite_but_too_long_is_named_as_that():
    message = error_of(run(LANDAU, *SMALL, "field.external=t>0.25?1e200:0", status=1))
    assert "would move electrons by" in message
    assert "finite" not in message


@pytest.mark.parametrize("mode", [[], ["--dry-run"], ["--reference"]])
def test_an_f_whose_square_underflows_is_refused(mode):
    tiny = "species.electrons.initial=1e-300*maxwellian(v,0,1)"
    assert "f is at most 3.9" in refusal(LANDAU, *SMALL, tiny, *mode)


def test_a_field_whose_square_underflows_is_warned_of():
    done = run(LANDAU, *SMALL, "time.steps=2", "field.coupling=1e-170")
    assert len(warnings_about("too small", done)) == 1


def test_times_that_cannot_be_told_apart_are_refused_where_a_result_depends_on_them():
    late = [*SMALL, "time.start=1e9", "time.dt=1e-8", "time.steps=50"]
    for needs_times in ("output.fields_every=1", "field.external=sin(t)"):
        assert refusal(LANDAU, *late, needs_times).startswith("error: time.start: ")
    (warning,) = messages(run(LANDAU, *late), "warning")
    assert "the same time" in warning
    extended = [*late, "--restart", "time.steps=60", "output.fields_every=1"]
    assert "time.start: " in run(LANDAU, *extended, status=2).stderr
