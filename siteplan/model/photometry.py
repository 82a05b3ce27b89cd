"""What a photometric file says about a luminaire."""

from dataclasses import dataclass
from typing import Literal

from siteplan.model.arrays import Floats


@dataclass(frozen=True, eq=False)
class Distribution:
    """Intensity in every direction, with the file's symmetry unfolded and its multipliers applied.

    Type C: `vertical` rises from straight down, and `horizontal` turns counterclockwise from the front, 0 to 360.
    Type B: both are measured from the beam's axis, `vertical` upward and `horizontal` to the right.
    There is no light outside the angles that are given.
    """

    type: Literal["B", "C"]
    vertical: Floats  # degrees, rising
    horizontal: Floats
    candela: Floats  # a row for each horizontal angle
    lamp_lumens: float | None = None  # the lamps' rating; None in absolute photometry
    tilt_factors: tuple[tuple[float, float], ...] = ()  # degrees, and the lamp's output at that tilt
