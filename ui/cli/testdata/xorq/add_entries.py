"""add_entries.py CATALOG SCRIPT: adds each item of SCRIPT's `entries` to a xorq catalog, under its key."""

import runpy
import sys
from pathlib import Path

from xorq.catalog.catalog import Catalog
from xorq.ibis_yaml.compiler import build_expr

folder = Path(sys.argv[1]).resolve()
catalog = Catalog.from_repo_path(folder, init=not folder.exists())
for alias, expression in runpy.run_path(sys.argv[2])["entries"].items():
    build = Path(build_expr(expression, builds_dir="builds", relocate_reads=alias.endswith("bundled")))
    # With these present, xorq does not download what it needs to package the project.
    (build / "demo-0.1.0-py3-none-any.whl").touch()
    (build / "requirements.txt").touch()
    catalog.add(build, aliases=(alias,), exist_ok=True)
