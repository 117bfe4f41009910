"""The version, and the vector back end: choosing it at import, and reporting it."""

import os
from typing import TypedDict

from . import _core

# The build reads the package's version from this line.
__version__ = "0.2.0"

if _forced := os.environ.get("USC_NATIVE_SIMD"):
    _core.use_backend(_forced.lower())


class BuildInfo(TypedDict):
    simd: str
    simd_available: list[str]
    openmp: bool
    threads: int
    compiler: str


def build_info() -> BuildInfo:
    """Describe the compiled core.

    Returns
    -------
    dict
        ``simd`` is the vector back end in use, and ``simd_available`` those that this processor
        runs; setting the environment variable ``USC_NATIVE_SIMD`` before the import forces one.
        ``threads`` is what ``n_threads=None`` means here. ``openmp`` and ``compiler`` describe
        the build.
    """
    return {
        "simd": _core.active_backend(),
        "simd_available": _core.available_backends(),
        "openmp": _core.built_with_openmp(),
        "threads": _core.default_threads(),
        "compiler": _core.compiler,
    }
