"""Facades."""

from pydantic import Field

from siteplan.ordinances.provisions import Provision
from siteplan.ordinances.provisions.general import Limit
from siteplan.ordinances.values import Amount, Terms


class FacadeMaterials(Limit, key="architecture.materials"):
    """A `limit` on the schedule, which must also cover every side of each new primary building."""


class Transparency(Provision, key="architecture.transparency"):
    first_floor_pct: Amount
    upper_story_pct: Amount
    except_uses: Terms = Field(description="Use groups, such as R.")
    clear: Terms = Field(description="Materials that count as transparent, where a schedule gives only their areas.")
    not_clear: Terms = Field(description="Words that keep one of those from counting.")
