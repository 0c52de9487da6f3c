"""Whatever an .rds file holds, it is read or refused, quickly and in little memory."""

import bz2
import gzip
import lzma
import os
import random
import re
import struct
import time
import tracemalloc
from functools import partial

import pytest

import dcltool
from dcltool.plugin.registry import registry

pytestmark = pytest.mark.filterwarnings("error")

ROUNDS = int(os.environ.get("DCLTOOL_FUZZ_ROUNDS", 60))
PACKERS = (bytes, partial(gzip.compress, mtime=0), bz2.compress, partial(lzma.compress, preset=0))
INTEGERS = (0, 1, 2, 3, 5, 255, -1, -2, 70_000, 10**6, 10**8, 4 * 10**8, 2**31 - 1, -(2**31))
DOUBLES = (0, -1, 0.5, 3, 9e5, 1e8, 1e19, 1e308, float("inf"), float("nan"))
TYPES = (*range(26), *range(238, 256))
# Changes at random places mostly end the parse. These find places where a change gets further.
PLACES = {
    "integer": rb"(?=\0\0\0)",
    "element": rb"(?<=\0\0[\0-\3][\x0a\x0d]\0\0\0[\1-\x10])",
    "double": rb"(?=[\x3f\x40\xbf].\0{6})",
    "type": rb"(?<=\0\0[\0-\7])(?=[\1-\x19\xee\xfe])",
    "reference": rb"(?<=\0\0)(?=.\xff)",
    "text": rb"(?<=\0\x09\0\0\0[\1-\x20])",
}


def mutated(data, rng):
    kind = rng.choice([*PLACES, "byte", "cut", "splice"])
    places = [hit.start() for hit in re.finditer(PLACES.get(kind, b"$^"), data, re.DOTALL)]
    at = rng.choice(places or range(len(data) + 1))
    if kind == "cut":
        return data[:at] + data[at + rng.choice([1, 4, 8, 64, len(data)]) :]
    if kind == "splice":
        return data[:at] + data[rng.randint(0, len(data)) :][: rng.randint(1, 200)] + data[at:]
    if kind in ("integer", "element"):
        at, new = at + 4 * rng.randrange(3), struct.pack(">i", rng.choice(INTEGERS))
    elif kind == "double":
        new = struct.pack(">d", rng.choice(DOUBLES))
    else:
        new = bytes([rng.choice({"type": TYPES, "reference": range(60)}.get(kind, range(256)))])
    return data[:at] + new + data[at + len(new) :]


def mutant(content, seed):
    """The content with a few changes, compressed or not, and at times damaged after that."""
    rng = random.Random(seed)
    for _ in range(rng.choice([1, 1, 2, 4])):
        content = mutated(content, rng)
    packed = rng.choice(PACKERS)(content)
    return mutated(packed, rng) if rng.random() < 0.15 else packed


def outcome(path):
    """The AnnData or the DclError. Anything else fails, as do 10 seconds and 200 MB."""
    reader, start = registry().build("reader", "rds", {}), time.process_time()
    tracemalloc.start()
    try:
        result = reader.read(path)
    except dcltool.DclError as error:
        result = error
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 200e6 and time.process_time() - start < 10, path
    return result


@pytest.mark.parametrize(
    "name", ["eset", "version2", "se", "grouped", "sparseC", "sparseT", "extras", "short"]
)
def test_mutants_are_read_or_refused(saved, tmp_path, name):
    content, refused = gzip.decompress((saved / f"{name}.rds").read_bytes()), 0
    for seed in range(ROUNDS):
        (path := tmp_path / f"{seed}.rds").write_bytes(mutant(content, f"{name} {seed}"))
        refused += isinstance(outcome(path), dcltool.DclError)
        path.unlink()
    assert 0 < refused < ROUNDS


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("sequence", "class integer"),
        *((f"long-{kind}", "stand for 100,000,") for kind in ("sequence", "text", "many", "runs")),
        ("wide-assay", "damaged"),
        ("wide-layer", "damaged"),
    ],
)
def test_a_small_file_cannot_ask_for_much_memory(saved, name, message):
    assert (saved / f"{name}.rds").stat().st_size < 2000
    assert isinstance(error := outcome(saved / f"{name}.rds"), dcltool.DclError)
    assert message in str(error)


def test_a_vector_is_not_allocated_before_it_has_arrived(tmp_path):
    (path := tmp_path / "in.rds").write_bytes(b"X\n" + struct.pack(">5i", 2, 0, 0, 14, 4 * 10**8))
    assert "ends early" in str(outcome(path))


def test_sequences_of_a_usual_length_are_read(saved):
    uns = outcome(saved / "short.rds").uns
    assert uns["n"].tolist() == list(range(1, 100_001)) and uns["m"].tolist() == [3, 2, 1]


@pytest.mark.parametrize("code", [-1, 3])
def test_a_factors_code_without_a_level_is_not_taken_for_another(saved, tmp_path, code):
    data, codes = (saved / "plain.rds").read_bytes(), struct.pack(">4i", 1, 2, -(2**31), 2)
    assert data.count(codes) == 1
    (path := tmp_path / "in.rds").write_bytes(
        data.replace(codes, struct.pack(">i", code) + codes[4:])
    )
    assert "without a level" in str(outcome(path))
