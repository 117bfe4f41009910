"""Writes the files of the current format version, which every later version must open.

Run it once for each new version: ``python tests/storage/write_files.py``. It never overwrites. To
redo a version that has not been released, delete its folder first.
"""

import json
import sys

from cases import FILES, answers, fit_all, new_rows, overlapping, table, wide_table

from usc_native._storage.container import VERSION

folder = FILES / f"v{VERSION}"
if folder.exists():
    sys.exit(f"{folder} exists, and the files of a released version must stay as they are")
results, rows = fit_all(), table(6, 1) | wide_table(6, 1) | overlapping(6, 1)
expected = {name: answers(result, new_rows(name, rows)) for name, result in results.items()}
folder.mkdir(parents=True)
(folder / "rows.json").write_text(json.dumps({x: cells.tolist() for x, cells in rows.items()}))
for name, result in results.items():
    result.save(folder / f"{name}.usc")
    (folder / f"{name}.json").write_text(json.dumps(expected[name]))
