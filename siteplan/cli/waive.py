import datetime
from pathlib import Path

import click


@click.command()
@click.argument("review", type=click.Path(path_type=Path))
@click.argument("findings", metavar="FINDING...", nargs=-1, required=True)
@click.option("--reason", default="", metavar="TEXT", help="The justification.")
@click.option("--by", default="", metavar="NAME", help="Who decided.")
@click.option("--date", type=click.DateTime(["%Y-%m-%d"]), metavar="YYYY-MM-DD", help="When. By default, today.")
def waive(review: Path, findings: tuple[str, ...], reason: str, by: str, date: datetime.datetime | None) -> None:
    """Print the waiver of a finding, to paste at the end of the project file.

    REVIEW is a review folder. FINDING is a number in its summary or on its map, or an id. No file is changed.
    """
    from siteplan.write.waiver_block import waive as block

    # As bytes, so that it is UTF-8 when it is appended to a file.
    click.echo(block(review, *findings, reason=reason, by=by, date=date.date() if date else None).encode(), nl=False)
