"""Exemptions of single features, by what is declared of them."""

from pydantic import Field

from siteplan.ordinances.gates.base import Gate


class Declared(Gate, key="declared"):
    """Exempts each feature of a layer that has all of these values. A blank earns nothing."""

    layer: str
    where: dict[str, tuple[str | bool | int, ...]] = Field(min_length=1)
