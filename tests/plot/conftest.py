import io

import pytest
from matplotlib.figure import Figure


@pytest.fixture
def ax():
    """Axes that must also survive being drawn."""
    axes = Figure(figsize=(4, 3), dpi=30).subplots()
    yield axes
    axes.figure.savefig(io.BytesIO())
