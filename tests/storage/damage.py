"""Damages the kept files in seeded ways, and uses whatever still loads.

For a long run: ``python tests/storage/damage.py COUNT [FIRST_SEED]``.
"""

import faulthandler
import io
import json
import sys
import tempfile
import warnings
import zipfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

import numpy as np

import usc_native as usc

NUMBERS = [
    0,
    -1,
    1,
    2,
    3,
    0.5,
    1000,
    2**31,
    2**63 - 1,
    1e-300,
    5e-324,
    1e30,
    1e300,
    -1e300,
    1.7e308,
]
VALUES = [
    *(None, True, "", "pandas", "given", [], {}, [[]], 10**400, {"tuple": [1]}),
    *({"$float": x} for x in ("nan", "inf", "-inf")),
]


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(members, compression=zipfile.ZIP_STORED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return file.getvalue()


def npy(array, **options):
    file = io.BytesIO()
    np.save(file, array, **options)
    return file.getvalue()


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def cut(path, rng):
    return path.read_bytes()[: rng.integers(path.stat().st_size)]


def flipped(path, rng):
    contents = bytearray(path.read_bytes())
    for place in rng.integers(len(contents), size=rng.integers(1, 4)):
        contents[place] ^= 1 << rng.integers(8)
    return bytes(contents)


def places_in(node, route=()):
    """Each place in a document, by the names that lead to it."""
    for key in node if isinstance(node, dict) else range(len(node)):
        own = (*route, key) if isinstance(key, str) else (*route, "")
        yield own, node, key
        if isinstance(node[key], dict | list):
            yield from places_in(node[key], own)


def with_other_json(path, rng):
    members = members_of(path)
    document = json.loads(members["result.json"])
    # Every field is as likely as any other, however long its list.
    by_route = {}
    for route, node, key in places_in(document):
        by_route.setdefault(route, []).append((node, key))
    node, key = pick(rng, pick(rng, list(by_route.values())))
    old = node[key]
    if rng.random() < 0.2:
        node[key] = pick(rng, VALUES)
    elif isinstance(old, bool):
        node[key] = not old
    elif isinstance(old, int | float):
        node[key] = pick(rng, [*NUMBERS, -old, old + 1, old * 1000])
    elif isinstance(old, list) and old:
        node[key] = pick(rng, [old[1:], old[::-1], old + old[:1]])
    elif rng.random() < 0.8:
        other_node, other_key = pick(rng, pick(rng, list(by_route.values())))
        node[key] = json.loads(json.dumps(other_node[other_key]))
    else:
        del node[key]
    return packed(members | {"result.json": json.dumps(document)})


def with_other_array(path, rng):
    members = members_of(path)
    name = pick(rng, [name for name in members if name.endswith(".npy")])
    array = np.load(io.BytesIO(members[name]))
    if array.size and array.dtype.kind in "if" and rng.random() < 0.8:
        number = np.array(pick(rng, [*NUMBERS, np.nan, np.inf]))
        where = pick(rng, [slice(None), rng.integers(array.size), rng.integers(array.size)])
        with np.errstate(all="ignore"):
            array.flat[where] = number.astype(array.dtype)
    else:
        ways = [array[1:], array[:0], array[::-1], array[None], array.T.copy(), array[..., :1]]
        array = pick(rng, [*ways, np.concatenate([array, array]), np.zeros(array.shape, "i4")])
    return packed(members | {name: npy(array)})


DAMAGES = [cut, flipped, *[with_other_json, with_other_array] * 2]


def use(result, rows):
    calls = dict.fromkeys(["predict", "membership", "score_samples", "distances"], (rows,))
    calls |= dict.fromkeys(["denoise", "prepare"], (rows,)) | {"sample": (20, 0)}
    shown = ["summary", "__repr__", "_repr_html_"]
    frames = ["clusters_frame", "components_frame", "centers_frame"]
    calls |= dict.fromkeys(shown + frames + ["to_frame"] * hasattr(result, "labels"), ())
    for method, arguments in calls.items():
        # A wrong number may well make a method refuse.
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            getattr(result, method, lambda *_: None)(*arguments)


def try_one(seed, originals, rows_for, scratch):
    """Raises anything but a ValueError. Returns the kind of damage, and whether the file loaded."""
    rng = np.random.default_rng(seed)
    path, damage = pick(rng, originals), pick(rng, DAMAGES)
    scratch.write_bytes(damage(path, rng))
    try:
        result = usc.load(scratch)
    except ValueError as error:
        assert scratch.name in str(error)  # noqa: PT017
        return damage.__name__, "refused"
    use(result, rows_for(path))
    return damage.__name__, "loaded"


if __name__ == "__main__":
    from cases import FILES, new_rows, rows_in

    count, first = int(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 0
    kept, outcomes = sorted(FILES.glob("*/*.usc")), Counter()
    faulthandler.enable()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + count):
            faulthandler.dump_traceback_later(60, exit=True)
            try:
                outcome = try_one(
                    seed, kept, lambda x: new_rows(x.stem, rows_in(x.parent)), Path(folder, "x.usc")
                )
            except Exception as error:
                print(f"seed {seed}: {error!r}")
                outcome = ("any", "FAILED")
            outcomes[outcome] += 1
    print(*sorted(outcomes.items()), sep="\n")
    sys.exit(("any", "FAILED") in outcomes)
