"""What firms and agencies commonly call our layers, fields and values.

Only names with one plain meaning are here. `roads` (pavement, centerlines or right-of-way?), `ponds` (lakes or
BMPs?) and `width` (feet or meters?) are left for the project file to settle.
"""

from typing import Any

LAYER_NAMES: dict[str, tuple[str, ...]] = {
    "parcel": ("tax parcel", "lot line", "property", "property line", "property boundary", "site", "site boundary"),
    "disturbance": ("disturbed", "land disturbance", "limits of disturbance", "lod", "grading limits"),
    "impervious": ("impervious surface", "impervious cover", "pavement", "paving"),
    "buildings": ("building footprint", "bldg"),
    "parking": ("parking lot",),
    "stalls": ("parking stall", "parking space"),
    "aisles": ("drive aisle", "parking aisle"),
    "driveways": ("drive",),
    "walkways": ("sidewalk", "walk"),
    "wetlands": ("wetland delineation", "wetland boundary", "wetland inventory", "wwi", "nwi"),
    "streams": ("creek", "river", "waterway", "watercourse", "flowline", "stream centerline", "ditch"),
    "lakes": ("waterbody",),
    "wells": ("water well", "water supply well"),
    "conduits": ("direct conduit", "sinkhole"),
    "contamination": ("contaminated soil",),
    "borings": ("soil boring", "test pit", "boring log"),
    "bmps": ("stormwater bmp", "stormwater practice"),
    "inlets": ("catch basin", "storm inlet"),
    "catchments": ("subcatchment", "drainage area", "subbasin"),
    "pipes": ("storm sewer", "storm pipe"),
    "erosion_controls": ("erosion bmp", "sediment control"),
    "floodplain": ("flood zone",),
    "landscape": ("landscaping", "planting bed", "landscape bed", "bed"),
    "plants": ("planting", "tree", "shrub"),
    "streets": ("right of way", "rights of way", "row"),
    "amenities": ("amenity", "recreation", "playground"),
    "bike_parking": ("bicycle parking", "bike rack"),
    "entrances": ("building entrance", "door"),
    "curbs": ("curb and gutter", "curb line", "wheel stop", "bollard"),
    "drive_through": ("drive thru", "stacking", "stacking lane", "stacking space", "bypass lane"),
    "lights": ("lighting", "light fixture", "fixture", "luminaire", "light pole"),
    "photometric_points": ("photometric grid", "photometrics", "calc point", "calculation point"),
}
# What a name says about its features, where they do not say it themselves.
IMPLIED_BY_NAME: dict[str, dict[str, Any]] = {
    "ditch": {"kind": "channel"},
    "tree": {"kind": "tree"},
    "wheel stop": {"kind": "wheel_stop"},
    "bollard": {"kind": "bollard"},
    "bypass lane": {"kind": "bypass"},
}
# Words that may stand beside a layer's name without changing what it holds.
PLAIN_WORDS = {
    "all", "site", "county", "city", "village", "private", "public", "other", "main", "final", "delineated",
    "dnr", "wdnr", "usgs", "nhd", "wi", "area", "poly", "polygon", "line", "point", "pt", "layer", "schedule",
}  # fmt: skip
STATUS_WORDS = {
    **dict.fromkeys(("proposed", "prop", "new"), "proposed"),
    **dict.fromkeys(("existing", "exist", "ex"), "existing"),
    **dict.fromkeys(("removed", "demo", "demolition"), "removed"),
}

# By field, or by `layer.field`.
FIELD_NAMES: dict[str, tuple[str, ...]] = {
    "kind": ("type", "category", "class"),
    "wells.kind": ("well type",),
    "bmps.kind": ("bmp type", "practice"),
    "plants.kind": ("plant type", "form"),
    "wetlands.type": ("wetland type", "community"),
    "wetlands.code": ("wetcode", "wetland code", "attribute"),
    "plants.code": ("key", "symbol", "sym", "plant code", "tag"),
    "lights.code": ("type", "fixture", "fixture type", "label", "symbol", "tag"),
    "borings.id": ("boring", "boring id", "boring no"),
    "susceptibility": ("susc", "suscept"),
    "designation": ("orw erw",),
    "enclosed": ("piped", "culverted"),
    "spaces": ("stalls", "spots", "num spaces", "parking spaces", "stall count"),
    "zone": ("zoning",),
    "quantity": ("qty", "count"),
    "species": ("botanical name", "scientific name", "latin name"),
    "plants.height_ft": ("height", "ht"),
    "caliper_in": ("caliper", "cal"),
    "lights.height_ft": ("height", "mounting height", "mounting height ft"),
    "cct_k": ("cct", "color temperature"),
    "lumens": ("initial lumens", "lumens per head"),
    "ies": ("ies file", "ies filename", "photometric file"),
    "lights.lamp": ("lamp type", "light source"),
    "lights.light_class": ("class", "lighting class"),
    "lights.mount": ("mounting",),
    "lights.tilt_deg": ("tilt",),
    "lights.arm_ft": ("arm", "arm length"),
    "fc": ("foot candles", "illuminance fc"),
    "mature_height_ft": ("mature height",),
    "bottom_elev_ft": ("bottom elev", "bottom elevation"),
    "groundwater_elev_ft": (
        "groundwater elev",
        "groundwater elevation",
        "groundwater elevation ft",
        "gw elev",
        "shgw elev",
    ),
    "bedrock_elev_ft": ("bedrock elev", "bedrock elevation", "bedrock elevation ft", "rock elev"),
    "infiltration_in_per_hr": ("infiltration rate in hr", "infiltration in hr"),
    "fines_pct": ("fines", "percent fines"),
    "texture": ("usda texture", "soil texture"),
    "k_factor": ("kffact", "kwfact"),
    "curve_number": ("cn",),
    "tc_min": ("tc",),
    "hsg": ("hydgrp", "hydrologic group", "hydrologic soil group"),
}

# By our value. One is used only where the field allows that value.
VALUE_NAMES: dict[str, tuple[str, ...]] = {
    "proposed": ("prop", "new", "reconstructed", "repaved"),
    "existing": ("exist", "ex", "existing to remain", "to remain"),
    "removed": ("remove", "to be removed", "demo", "demolish", "demolished", "demolition"),
    "new": ("new development",),
    "high": ("highly", "highly susceptible"),
    "standard": ("ordinary",),
    "less": ("less susceptible",),
    "orw": ("outstanding", "outstanding resource water"),
    "erw": ("exceptional", "exceptional resource water"),
    "channel": ("ditch", "concentrated flow", "concentrated flow channel"),
    "community": ("municipal",),
    "private": ("domestic",),
    "roof": ("building", "rooftop"),
    "parking": ("parking lot",),
    "fueling": ("fuel", "vehicle maintenance"),
    "1": ("tier 1",),
    "2": ("tier 2",),
    "pre": ("pre development", "existing"),
    "post": ("post development", "proposed"),
    "sidewalk": ("walk", "walkway"),
    "driveway": ("drive",),
    "bioretention": ("biofilter", "bioretention basin", "bioretention cell"),
    "permeable_pavement": ("porous pavement", "pervious pavement", "permeable pavers"),
    "wet_pond": ("wet detention pond", "wet detention basin", "wet basin"),
    "dry_pond": ("dry detention pond", "dry detention basin", "dry basin"),
    "canopy_tree": ("canopy", "shade tree"),
    "ornamental_tree": ("ornamental",),
    "conifer": ("evergreen tree", "coniferous tree"),
    "accessible": ("ada", "handicap"),
    "van": ("van accessible",),
    "striped": ("striping", "paint", "painted"),
    "short": ("short term",),
    "long": ("long term",),
    "metal_halide": ("mh", "cmh"),
    "high_pressure_sodium": ("hps",),
    "low_pressure_sodium": ("lps",),
    "mercury_vapor": ("mv", "mercury"),
    "incandescent": ("halogen",),
    "fluorescent": ("cfl",),
    "pole": ("post", "bollard"),
    "building": ("wall",),
    "canopy": ("soffit",),
    "flashing": ("blinking", "strobe", "flickering", "chase"),
    "moving": ("revolving",),
    "TypeII": ("type 2",),
}
BLANKS = frozenset(("", "<null>", "null", "none", "nan", "n/a", "na", "-", "--", "?", "unknown", "tbd"))
PLACEHOLDERS = (-999, -9999, -99999)

# National Hydrography Dataset FCodes, by their first digits (USGS).
NHD_STREAMS: dict[str, dict[str, Any]] = {
    "46006": {"kind": "perennial"},
    "46003": {"kind": "intermittent"},
    "46007": {"kind": "intermittent"},  # ephemeral, but mapped
    "336": {"kind": "channel"},
    "420": {"enclosed": True},
    "428": {"enclosed": True},
}
NHD_CAUTIONS = {
    "336": "a canal or ditch is read as a `channel`; if it is a straightened stream, set its `kind`",
    "558": "a path through wide water may be far from the banks; add that water's outline",
    "466": "a swamp or marsh belongs in `wetlands`, where it may need a greater width",
}
