import dataclasses
from pathlib import Path

import click
import pytest

from formgrove.daemon.cli import main
from formgrove.daemon.settings import Settings
from tests.daemon_process import formgrove


def test_every_setting_is_a_flag_and_a_variable():
    variables = {option.name: option.envvar for option in main.commands["serve"].params}
    for field in dataclasses.fields(Settings):
        assert variables[field.name] == f"FORMGROVE_{field.name.upper()}"


def test_a_flag_beats_a_variable_which_beats_the_file(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_bytes(b'\xef\xbb\xbf# Saved on Windows\r\n\r\nData = "~/filed"\r\nport = 1\r\n')
    filed = {"FORMGROVE_CONFIG": str(config), "HOME": str(tmp_path)}
    variable = filed | {"FORMGROVE_DATA": str(tmp_path / "variable")}
    for flags, env, winner in [
        ([], filed, "filed"),
        ([], variable, "variable"),
        (["--data", tmp_path / "flag"], variable, "flag"),
    ]:
        assert f"{tmp_path / winner} holds no store" in formgrove("export", *flags, env=env).stderr


def test_the_stronger_of_url_and_data_is_asked(tmp_path, closed_url):
    config = tmp_path / "settings.toml"
    config.write_text(f'data = "{tmp_path}"')
    variable = {"FORMGROVE_URL": closed_url}
    assert closed_url in formgrove("status", "--config", config, env=variable).stderr
    assert "holds no store" in formgrove("status", "--data", tmp_path, env=variable).stderr


@pytest.mark.parametrize(
    ("text", "outcome"),
    [
        ('watch = "/a b"', (Path("/a b"),)),
        ('watch = ["/a", "/b"]', (Path("/a"), Path("/b"))),
        ("watch = []", ()),
        ('watch = [["/a"]]', "takes a value or a list of them"),
        ("port = [1, 2]", "takes one value"),
    ],
)
def test_only_a_repeatable_setting_takes_a_list(tmp_path, text, outcome):
    config = tmp_path / "settings.toml"
    config.write_text(text)
    arguments = ["--config", str(config), "--data", str(tmp_path)]
    if isinstance(outcome, str):
        with pytest.raises(click.BadParameter, match=outcome):
            main.commands["serve"].make_context("serve", arguments)
    else:
        assert main.commands["serve"].make_context("serve", arguments).params["watch"] == outcome
