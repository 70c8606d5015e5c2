"""A checkpoint that is not as it was written is never used."""

import random
import struct

import h5py
import pytest
from launch import warnings_about
from runs import (
    OUT,
    TO_STEP_20,
    assert_as_unbroken,
    checkpoint,
    checkpoint_steps,
    first_step,
    refused_submission,
    submit,
)

pytestmark = pytest.mark.usefixtures("at_step_20")

HEADER_BYTES = 512
MODULUS = 2**64


def flipped(data, bit):
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


def header_for(body, format_number):
    """As docs/restart.md defines it."""

    def mix(index, word):
        z = (word + (index + 1) * 0x9E3779B97F4A7C15) % MODULUS
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % MODULUS
        z = (z ^ z >> 27) * 0x94D049BB133111EB % MODULUS
        return z ^ z >> 31

    numbers = struct.pack("<2d", HEADER_BYTES + len(body), format_number)
    words = struct.iter_unpack("<Q", numbers + body + bytes(-len(body) % 8))
    seal = sum(mix(index, word) for index, (word,) in enumerate(words, -2)) % MODULUS
    text = f"vlasotile checkpoint\nformat {format_number}\nseal {seal:016x}\n"
    return text.encode().ljust(HEADER_BYTES, b"\0")


@pytest.mark.parametrize(
    ("damage", "ranks"),
    [(lambda data: data[: len(data) // 2], 1), (lambda data: flipped(data, 8 * len(data) - 1), 3)],
    ids=["truncated", "flipped"],
)
def test_a_damaged_checkpoint_is_reported_and_the_one_before_is_used(damage, ranks):
    damaged = damage(checkpoint(20).read_bytes())
    checkpoint(20).write_bytes(damaged)
    done = submit(ranks=ranks)
    (warning,) = warnings_about("damaged", done)
    assert f"{checkpoint(20)} is damaged, so {checkpoint(14).name} is used" in warning
    assert first_step(done) == 14
    assert checkpoint(20).with_suffix(".h5.damaged").read_bytes() == damaged
    assert checkpoint_steps() == [14, 31]
    assert_as_unbroken()


def test_the_damaged_last_checkpoint_of_a_finished_run_is_made_anew():
    sound = checkpoint(20).read_bytes()
    checkpoint(20).write_bytes(b"")
    submit(*TO_STEP_20)
    assert checkpoint(20).read_bytes() == sound
    assert_as_unbroken(*TO_STEP_20)


def test_damage_anywhere_is_found_and_with_no_sound_checkpoint_nothing_changes():
    sound = checkpoint(20).read_bytes()
    choose = random.Random(1)
    metadata_bytes = 8192
    bits = [
        *(8 * byte + choose.randrange(8) for byte in range(sound.index(b"\0"))),
        *choose.sample(range(8 * HEADER_BYTES), 20),
        *choose.sample(range(8 * HEADER_BYTES, 8 * metadata_bytes), 100),
        *choose.sample(range(8 * len(sound)), 100),
    ]
    lengths = [0, 1, HEADER_BYTES, len(sound) - 1, *choose.sample(range(len(sound)), 20)]
    copies = [flipped(sound, bit) for bit in bits] + [sound[:length] for length in lengths]
    copies += [sound + b"\0", bytes(len(sound)), sound.replace(b"format 1", b"format 2", 1)]
    checkpoint(14).unlink()
    for step, copy in enumerate(copies, 20):
        checkpoint(step).write_bytes(copy)
    message = refused_submission(ranks=2)
    assert "no checkpoint is sound" in message
    assert all(str(checkpoint(step)) in message for step in checkpoint_steps())


def test_a_newer_format_is_refused_by_name():
    data = checkpoint(20).read_bytes()
    assert data[:HEADER_BYTES] == header_for(data[HEADER_BYTES:], 1)
    body = b"whatever a later release writes"
    checkpoint(20).write_bytes(header_for(body, 2) + body)
    assert f"{checkpoint(20)} is a checkpoint of format 2" in refused_submission()


def test_a_checkpoint_that_is_owed_another_kick_is_refused():
    with h5py.File(checkpoint(20), "r+") as file:
        file.attrs.modify("kick_owed", 0.0123)
    body = checkpoint(20).read_bytes()[HEADER_BYTES:]
    checkpoint(20).write_bytes(header_for(body, 1) + body)
    assert "owed a kick of 0.0123" in refused_submission()
    assert first_step(submit("--reference")) == 20


@pytest.mark.parametrize("name", ["diagnostics.csv", "fields.h5"])
def test_a_garbled_result_is_named_and_kept(name):
    (OUT / name).write_text("not what\nwas written\n")
    assert f"{OUT / name}: " in refused_submission()
    (OUT / name).unlink()
    assert first_step(submit()) == 20


def test_a_row_that_was_cut_off_is_dropped():
    with (OUT / "diagnostics.csv").open("a") as file:
        file.write("21,2.3")
    submit()
    assert_as_unbroken()
