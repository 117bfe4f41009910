"""A document of records, lists, text, numbers and arrays, as a zip of JSON and .npy members.

Nothing is compressed, so a file cannot ask for memory out of proportion to its size.
"""

from __future__ import annotations

import errno
import json
import math
import os
import shutil
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from .._build_info import __version__

# Raise it with any change to what a released version writes, and keep reading the older ones.
VERSION = 1

_HEADER, _DOCUMENT = "usc_native.json", "result.json"
# A zip starts with its first member's entry, in which the name has a fixed place.
_ZIP_SIGNATURE, _NAME_OFFSET = b"PK\x03\x04", 30


def has_stored_type(array: NDArray[Any]) -> bool:
    """Whether its cells mean the same on every machine, which long doubles do not."""
    kind = array.dtype.kind
    return kind in "biuUmM" or (kind == "f" and array.dtype.itemsize <= 8)


def _as_json(value: Any, place: str, arrays: dict[str, NDArray[Any]]) -> Any:
    """With each array moved to `arrays`, under the name of its place in the document."""
    if isinstance(value, dict):
        return {name: _as_json(x, f"{place}/{name}", arrays) for name, x in value.items()}
    if isinstance(value, list):
        return [
            x if isinstance(x, str | int) else _as_json(x, f"{place}/{i}", arrays)
            for i, x in enumerate(value)
        ]
    if isinstance(value, np.ndarray):
        name = f"{place[1:]}.npy"
        arrays[name] = value
        return {"$array": name}
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    return value


@contextmanager
def _replacing(path: str) -> Iterator[IO[bytes]]:
    """A new file that takes the place and the permissions of `path`, once it is complete."""
    target = os.path.realpath(path)
    exists = os.path.exists(target)
    if exists and not os.path.isfile(target):
        raise FileExistsError(errno.EEXIST, "Not a regular file, so it is not replaced", path)
    if exists and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)
    # Unlike tempfile's, this file gets the permissions that the user's umask allows.
    draft = os.path.join(os.path.dirname(target), f".usc-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if exists:
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:
        error.filename = path
        raise
    finally:
        with suppress(OSError):
            os.unlink(draft)


def _entry(name: str) -> zipfile.ZipInfo:
    """With no date or system in it, so that one result gives one file."""
    entry = zipfile.ZipInfo(name)
    entry.create_system, entry.external_attr = 3, 0o644 << 16
    return entry


def write(document: dict[str, Any], path: str) -> None:
    arrays: dict[str, NDArray[Any]] = {}
    text = json.dumps(_as_json(document, "", arrays), allow_nan=False, separators=(",", ":"))
    header = {"format_version": VERSION, "written_by": __version__}
    with _replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(_entry(_HEADER), json.dumps(header))
        archive.writestr(_entry(_DOCUMENT), text)
        for name, array in arrays.items():
            plain = np.ascontiguousarray(array, array.dtype.newbyteorder("<"))
            with archive.open(_entry(name), "w", force_zip64=plain.nbytes > 2**30) as member:
                npy.write_array(member, plain, version=(1, 0), allow_pickle=False)


class _Refusal(Exception):
    """Says what a file is, in words that follow its name."""


def damaged(path: str, problem: object) -> ValueError:
    return ValueError(f"{path!r} is damaged: {problem}")


def _require_stored(entries: list[zipfile.ZipInfo], size: int) -> None:
    claimed = sum(entry.file_size for entry in entries)
    if claimed > size:
        raise _Refusal(
            f"is oversized: it claims {claimed:,} bytes of contents in a file of {size:,}, and a "
            "saved result is never compressed"
        )
    for entry in entries:
        if entry.compress_type != zipfile.ZIP_STORED or entry.compress_size != entry.file_size:
            raise ValueError(f"{entry.filename} is compressed")


def _require_known_version(header: Any) -> None:
    version = header["format_version"]
    if type(version) is not int or version < 1:
        raise ValueError("it has no format version")
    if version > VERSION:
        raise _Refusal(
            f"is from a newer usc_native ({header.get('written_by')!s:.40}): it has format version "
            f"{version}, and this one reads up to {VERSION}; upgrade usc_native"
        )


def _read_array(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, size: int) -> NDArray[Any]:
    name = entry.filename
    with archive.open(entry) as member:
        if npy.read_magic(member) != (1, 0):
            raise ValueError(f"{name} is not in version 1.0 of the .npy format")
        shape, by_column, dtype = npy.read_array_header_1_0(member)
        if by_column or dtype.shape or not has_stored_type(np.empty(0, dtype)):
            raise ValueError(f"{name} is not a plain array of numbers, times or text")
        claimed, held = math.prod(shape) * dtype.itemsize, entry.file_size - member.tell()
        if claimed > held or max((dtype.itemsize, *shape)) > size:
            raise _Refusal(f"is oversized: {name} claims the shape {shape} in {held:,} bytes")
        array = np.frombuffer(member.read(), dtype).reshape(shape)
    array = array.astype(dtype.newbyteorder("="), copy=False)
    # NumPy takes these bytes on trust.
    if dtype.kind == "b" and array.view(np.uint8).max(initial=0) > 1:
        raise ValueError(f"{name} holds flags that are not 0 or 1")
    if dtype.kind == "U" and array.view(np.uint32).max(initial=0) > sys.maxunicode:
        raise ValueError(f"{name} holds characters that do not exist")
    return array


def _read_archive(archive: zipfile.ZipFile, size: int) -> Any:
    unread = {entry.filename: entry for entry in archive.infolist()}
    # The version comes first, since a newer one may have other rules for the other members.
    if unread[_HEADER].compress_type == zipfile.ZIP_STORED:
        with archive.open(_HEADER) as header:
            _require_known_version(json.loads(header.read(size)))
    _require_stored(archive.infolist(), size)

    def resolved(record: dict[str, Any]) -> Any:
        if record.keys() == {"$array"}:
            # Each is read once, or a short document could ask for one array a million times.
            return _read_array(archive, unread.pop(record["$array"]), size)
        return float(record["$float"]) if record.keys() == {"$float"} else record

    return json.loads(archive.read(_DOCUMENT), object_hook=resolved)


def _open_archive(file: IO[bytes]) -> zipfile.ZipFile:
    start = file.read(_NAME_OFFSET + len(_HEADER))
    starts_well = _ZIP_SIGNATURE.startswith(start[:4]) and _HEADER.encode().startswith(
        start[_NAME_OFFSET:]
    )
    if zipfile.is_zipfile(file):
        archive = zipfile.ZipFile(file)
        if starts_well or _HEADER in archive.namelist():
            return archive
    elif starts_well:
        raise _Refusal(f"is cut short, at {file.seek(0, os.SEEK_END):,} bytes; copy it again")
    raise _Refusal("is not a saved result of usc_native; load opens what result.save wrote")


def read(path: str) -> Any:
    with open(path, "rb") as file:
        try:
            with _open_archive(file) as archive:
                return _read_archive(archive, os.fstat(file.fileno()).st_size)
        except _Refusal as refusal:
            raise ValueError(f"{path!r} {refusal}") from None
        except MemoryError:
            raise
        except KeyError as error:
            raise damaged(path, f"it lacks {error}") from None
        except Exception as error:
            # Between them, zipfile, json and NumPy raise a dozen kinds of error for bad bytes.
            raise damaged(path, error) from error
