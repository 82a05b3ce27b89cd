"""Checks a site plan against a town's ordinance, and maps the violations for QGIS.

The public names are imported on first use, so that the command starts without the geospatial libraries.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from siteplan.errors import InputError, OutputError, PackError, SiteplanError
from siteplan.version import __version__

if TYPE_CHECKING:
    from siteplan.api import Result, analyze
    from siteplan.batch.result import BatchResult
    from siteplan.batch.run import analyze_batch
    from siteplan.model.review import Check, Finding, Status
    from siteplan.revisions.diff import Diff, diff
    from siteplan.write.waiver_block import waive

__all__ = [
    "BatchResult", "Check", "Diff", "Finding", "InputError", "OutputError", "PackError", "Result", "SiteplanError",
    "Status", "__version__", "analyze", "analyze_batch", "diff", "waive",
]  # fmt: skip
_HOMES = {
    "Result": "api",
    "analyze": "api",
    "BatchResult": "batch.result",
    "analyze_batch": "batch.run",
    "Diff": "revisions.diff",
    "diff": "revisions.diff",
    "waive": "write.waiver_block",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'siteplan' has no attribute {name!r}")
    return getattr(import_module(f"siteplan.{_HOMES.get(name, 'model.review')}"), name)
