"""Results as files. docs/saving.md describes the format.

`container` is the zip, `forms` the kinds of field, and `results` and `schema` list the fields.
"""

from __future__ import annotations

import os
from typing import Any


def save(result: object, path: str | os.PathLike[str]) -> None:
    from . import container, results

    document = results.document_of(result)
    try:
        results.result_of(document)
    except ValueError as error:
        raise ValueError(
            f"this result could not be loaded again, so it is not saved: {error}"
        ) from None
    container.write(document, os.path.expanduser(os.fsdecode(path)))


def load(path: str | os.PathLike[str]) -> Any:
    """The result that ``result.save(path)`` wrote, in this version or an earlier one.

    Loading runs no code from the file, and checks all that is in it.

    Raises
    ------
    ValueError
        If the file is cut short, damaged, oversized, from a newer version, or not a saved result.

    Examples
    --------
    >>> import usc_native as usc
    >>> usc.k_means([[0.0], [1.0], [9.0]], 2, random_state=0).save("centers.usc")
    >>> sorted(usc.load("centers.usc").centers.tolist())
    [[0.5], [9.0]]
    """
    from . import container, results

    name = os.path.expanduser(os.fsdecode(path))
    document = container.read(name)
    try:
        return results.result_of(document)
    except (ValueError, RecursionError) as error:
        raise container.damaged(name, error) from None
