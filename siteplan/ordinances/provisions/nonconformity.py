"""Changes to what no longer conforms. The district's setbacks are facts of the site."""

from pydantic import Field

from siteplan.ordinances.provisions import Provision
from siteplan.ordinances.values import Cited


class Expansion(Provision, key="nonconformity.expansion"):
    rebuilding: Cited = Field(description="The paragraph that lets a damaged structure be rebuilt where it stood.")


class Move(Provision, key="nonconformity.move"):
    pass


class UseExpansion(Provision, key="nonconformity.use"):
    pass
