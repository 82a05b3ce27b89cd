"""Signs. Their plain limits are `tests`, as in the general `limit` kind; the rest is measured."""

from pydantic import Field

from siteplan.ordinances.provisions import Provision
from siteplan.ordinances.provisions.general import Limit
from siteplan.ordinances.values import Amount, Cited, Terms


class SignKinds(Limit, key="sign.kind"):
    table: Cited = Field(description="Where the kinds are listed.")
    most_flags: Amount
    flag_hoist_pct: Amount = Field(description="Of the pole's height.")
    temporary_uses: Terms = Field(description="The land uses whose temporary signs the text provides for.")
    other_temporary: Cited = Field(description="The paragraph on temporary signs for any other use.")


class SignSize(Limit, key="sign.size"):
    ground_sqft_per_foot: Amount = Field(description="For each foot of lot frontage.")
    wall_sqft_per_foot: Amount = Field(description="For each foot of the facade, all its wall signs together.")
    one_face_within_deg: Amount = Field(description="Two faces this near parallel count as one.")
    grade_within_ft: Amount = Field(description="How far around a sign its normal grade is taken.")


class SignCount(Limit, key="sign.count"):
    ground_per_yard: Amount


class SignLocation(Limit, key="sign.location"):
    places: Cited = Field(description="Where ground signs, wall signs and sandwich boards may be.")
    right_of_way: Cited
    never_in_right_of_way: dict[str, Cited] = Field(description="By kind of sign, whatever the town approves.")
    small_wall_sqft: Amount = Field(description="A wall sign up to this size may be on any facade.")
    sale_setback_ft: Amount = Field(description="Or the accessory setback, if that is less.")


class SignProjection(Provision, key="sign.projection"):
    into_right_of_way_ft: Amount
    from_curb_in: Amount
