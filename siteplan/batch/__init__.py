"""Many sites in one run: each parcel of a layer, or each of many files."""
