"""`pbp user`: accounts, tokens and reset links from the command line."""

import os
import sys

import click

from pbp.accounts.commands import create_account, issue_credential
from pbp.accounts.queries import user_named
from pbp.cli.database import opened
from pbp.http.context import settings


@click.group()
def user() -> None:
    """Add accounts, and make API tokens and reset links."""


@user.command()
@click.argument("name")
@click.option("--password-stdin", is_flag=True, help="Read the password from standard input.")
@click.option("--admin", is_flag=True, help="May open sign-up and make reset links.")
def add(name: str, password_stdin: bool, admin: bool) -> None:
    """Create an account."""
    if password_stdin:
        password = sys.stdin.buffer.readline().decode("utf-8-sig", "surrogateescape").rstrip("\r\n")
    else:
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True)
    with opened():
        click.echo(f"Added {create_account(name, password, is_admin=admin).name}.")


@user.command()
@click.argument("name")
def token(name: str) -> None:
    """Print a new API token."""
    with opened():
        click.echo(issue_credential(user_named(name).id, "api"))


@user.command()
@click.argument("name")
def reset(name: str) -> None:
    """Print a link that sets a new password. It works once, within two days."""
    with opened():
        origin = settings().public_url or f"http://127.0.0.1:{os.environ.get('PORT', 8000)}"
        click.echo(f"{origin}/reset/{issue_credential(user_named(name).id, 'reset')}")
