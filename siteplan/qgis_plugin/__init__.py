"""The QGIS plugin, which `siteplan qgis-plugin` zips.

It runs in QGIS's own Python, which may be as old as 3.9, with Qt 5 or 6. It imports nothing of siteplan's, since
pip's GDAL and PROJ crash QGIS, and runs the command instead.
"""

from __future__ import annotations


def classFactory(iface: object) -> object:
    from .provider import Plugin

    return Plugin()
