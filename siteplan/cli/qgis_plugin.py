from pathlib import Path

import click


@click.command("qgis-plugin")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(path_type=Path),
    default=".",
    help="By default, siteplan_qgis.zip.",
)
def qgis_plugin(output: Path) -> None:
    """Build the QGIS plugin, which runs this siteplan from the Processing toolbox.

    Build it again after you upgrade or move siteplan.
    """
    from siteplan.write.plugin_zip import write_plugin

    click.echo(
        f"Wrote {write_plugin(output).absolute()}\n"
        "In QGIS, choose Plugins > Manage and Install Plugins > Install from ZIP. "
        'Then find "Analyze site plan" in the Processing toolbox.'
    )
