"""`formgrove fetch-model`."""

import shutil
from pathlib import Path

import click

from formgrove.daemon.cli import options
from formgrove.daemon.errors import UserError


@click.command("fetch-model")
@options.model
@click.option(
    "--to",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Also copy the prepared model here, for --model DIR in an image or on an offline machine.",
)
def fetch_model(model: str, to: Path | None) -> None:
    """Fetch and prepare the sentence encoder, so that no later command needs the network.

    Example: formgrove fetch-model --to encoder
    """
    from formgrove.models.meaning.model_files import prepare_model

    if model.lower() == "none":
        raise UserError("there is nothing to fetch for --model none")
    try:
        folder = prepare_model(model, lambda step: click.echo(step, err=True))
    except ValueError as error:
        raise UserError(str(error)) from error
    if to and to.resolve() != folder.resolve():
        folder = shutil.copytree(folder, to, dirs_exist_ok=True)
    click.echo(f"The model is ready in {folder}")
