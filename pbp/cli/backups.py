import click

from pbp.actions import keys
from pbp.cli.database import opened


@click.command()
@click.argument("campaign", required=False)
@click.option("--all", "every", is_flag=True, help="Every campaign on this server.")
def rekey(campaign: str | None, every: bool) -> None:
    """Give a campaign a fresh signing key."""
    if bool(campaign) == every:
        raise click.UsageError("Give a campaign's id, or --all.")
    with opened():
        for each in [campaign] if campaign else keys.keyed():
            click.echo(f"Campaign {each} has a fresh key, from entry {keys.rekey(each)} on.")
