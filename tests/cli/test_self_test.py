"""--self-test. Builds that are wrong on purpose are tried by .ci/matrix."""

import re

import pytest
from launch import LANDAU, contents, refusal, run


@pytest.mark.parametrize(("ranks", "threads"), [(1, 1), (3, 2)])
def test_it_passes_at_every_simd_level_and_shows_the_binding(ranks, threads):
    done = run("--self-test", ranks=ranks, threads=threads)
    for rank in range(ranks):
        assert re.search(rf"^rank {rank} on \S+: {threads} thread", done.stdout, re.M)
    levels = re.search(r"SIMD levels +(.*)", run("--info").stdout)[1].split(", ")
    for level in levels:
        assert len(re.findall(rf"^ok +{level}: ", done.stdout, re.M)) >= 4
    assert re.search(r"all \d+ checks passed\n$", done.stdout)
    assert contents(".") == {}


def test_it_takes_no_case():
    assert "give it no case" in refusal(LANDAU, "--self-test")
