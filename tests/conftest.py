import os

import pytest
from hypothesis import HealthCheck, settings

from usc_native import _core

os.environ["MPLBACKEND"] = "Agg"

settings.register_profile(
    "quick",
    max_examples=40,
    deadline=None,
    derandomize=True,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long",
    max_examples=7000,
    deadline=None,
    derandomize=False,
    print_blob=True,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(params=_core.available_backends())
def backend(request):
    """Runs a test once on each vector back end of this machine."""
    before = _core.active_backend()
    _core.use_backend(request.param)
    yield request.param
    _core.use_backend(before)
