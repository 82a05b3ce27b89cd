"""The one definition of every input layer and field. Reading, writing and the docs all follow from it."""

from siteplan.model.layers.access import Amenity, BikeParking, Curb, DriveThrough, Entrance, OffsiteParking, Street
from siteplan.model.layers.cover import (
    COVER,
    Aisle,
    Building,
    Draining,
    Driveway,
    Impervious,
    Parking,
    Paved,
    Stall,
    Walkway,
)
from siteplan.model.layers.drainage import (
    Bmp,
    Catchment,
    ConstructionEntrance,
    ErosionControl,
    Inlet,
    Outfall,
    Pipe,
    Stockpile,
)
from siteplan.model.layers.fixtures import Light
from siteplan.model.layers.planting import Fence, Landscape, Plant, ServiceArea, Trail
from siteplan.model.layers.signs import Sign
from siteplan.model.layers.site import Disturbance, Parcel, Yard, YardKind, YardLine
from siteplan.model.layers.water import (
    Boring,
    Conduit,
    Contaminated,
    Easement,
    Floodplain,
    Lake,
    LandCover,
    Soil,
    Stream,
    Well,
    Wetland,
)

__all__ = [
    "COVER", "Aisle", "Amenity",
    "BikeParking", "Bmp", "Boring", "Building", "Catchment", "Conduit", "ConstructionEntrance",
    "Contaminated", "Curb", "Disturbance", "Draining", "DriveThrough", "Driveway", "Easement", "Entrance",
    "ErosionControl", "Fence", "Floodplain", "Impervious", "Inlet", "Lake", "LandCover", "Landscape", "Light",
    "OffsiteParking", "Outfall", "Parcel", "Parking", "Paved", "Pipe", "Plant", "ServiceArea", "Sign", "Soil",
    "Stall", "Stockpile", "Stream", "Street", "Trail", "Walkway", "Well", "Wetland", "Yard", "YardKind",
    "YardLine",
]  # fmt: skip
