"""Puts the algorithm in the Processing toolbox."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsProcessingProvider

from .algorithm import AnalyzeSitePlan


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "siteplan"

    def name(self) -> str:
        return "siteplan"

    def loadAlgorithms(self) -> None:
        self.addAlgorithm(AnalyzeSitePlan())


class Plugin:
    def initProcessing(self) -> None:
        """qgis_process calls this alone."""
        self.provider = Provider()
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        QgsApplication.processingRegistry().removeProvider(self.provider)
