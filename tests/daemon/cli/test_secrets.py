import json
import logging

import pytest

from formgrove.daemon.cli import main, output
from formgrove.daemon.cli.logs import SafeFormatter
from formgrove.daemon.settings import Settings
from tests.daemon_process import formgrove

SECRET = "hunter2-0123456789abcdef"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--host", "0.0.0.0"], "needs a token"),
        (["--host", "0.0.0.0", "--read-token", SECRET], "needs a --token"),
        (["--token", "hunter2"], "16 to 1,024"),
        (["--token-file", SECRET], "can't be read"),
        (["--token", SECRET, "--token-file", "token"], "not both"),
    ],
)
def test_the_daemon_does_not_start_without_a_sound_token(flags, cause, tmp_path):
    done = formgrove("serve", "--data", tmp_path / "store", "--port", 0, *flags)
    assert done.returncode == 1 and cause in done.stderr and "hunter2" not in done.stderr
    assert not (tmp_path / "store").exists()


def test_credentials_in_the_daemon_s_url_are_refused_unrepeated(closed_url):
    for url in (closed_url.replace("//", f"//me:{SECRET}@"), f"{closed_url}?token={SECRET}"):
        error = formgrove("status", "--url", url).stderr
        assert "--token-file" in error and SECRET not in error


def test_no_help_or_repr_shows_a_secret_and_every_client_takes_a_token(tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text(
        f'token = "{SECRET}"\nread_token = "{SECRET}"\nurl = "http://me:{SECRET}@localhost"'
    )
    for name, command in main.commands.items():
        with command.make_context(name, ["--config", str(config)], resilient_parsing=True) as ctx:
            assert ctx.default_map["token"] == SECRET
            shown = command.get_help(ctx)
        assert "hunter2" not in shown
        assert "--token-file" in shown or "--url URL" not in shown
    assert SECRET not in repr(Settings(data=tmp_path, token=SECRET, read_token=SECRET))


def test_the_log_holds_no_password_control_code_or_forged_line():
    text = f"ftp://me:{SECRET}@a.example/\x1b[2J\x9b\n2030-01-01 ERROR forged"
    fault = (ValueError, ValueError(text), None)
    entry = logging.makeLogRecord({"msg": "rejected %s", "args": (text,), "exc_info": fault})
    first, *rest = SafeFormatter().format(entry).split("\n")
    assert first == "rejected ftp://***@a.example/ [2J  2030-01-01 ERROR forged"
    assert rest == ["  ValueError: ftp://***@a.example/ [2J ", "  2030-01-01 ERROR forged"]


def test_tables_and_json_carry_no_control_code(capsys):
    text = "é\x1b]0;title\x07\x9b2J\x7f\u202e"
    output.print_json(text)
    output.print_table([[text]])
    as_json, as_table = capsys.readouterr().out.splitlines()
    assert json.loads(as_json) == text and (as_json + as_table).isprintable()
