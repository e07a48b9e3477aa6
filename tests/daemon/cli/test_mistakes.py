"""A user's mistake gets one line that names it, and a failing exit status."""

import pytest

from tests.daemon_process import formgrove


def assert_refused(done, cause):
    assert done.returncode in (1, 2) and not done.stdout
    [line] = done.stderr.splitlines()
    assert line.startswith("Error: ") and cause in line


def test_a_missing_file_leaves_no_store_behind(tmp_path, closed_url):
    missing = tmp_path / "missing.jsonl"
    assert_refused(formgrove("feed", missing, "--url", closed_url), "missing.jsonl: No such file")
    assert_refused(formgrove("cluster", missing, "--data", tmp_path / "s"), "missing.jsonl")
    assert not (tmp_path / "s").exists()


def test_a_port_or_store_in_use(clustered, tmp_path):
    port = clustered.url.rpartition(":")[2]
    assert_refused(formgrove("serve", "--data", tmp_path, "--port", port), f"port {port} is in use")
    in_use = f"in use by process {clustered.process.pid}"
    assert_refused(formgrove("serve", "--data", clustered.data, "--port", 0), in_use)


@pytest.mark.parametrize("command", ["status", "feed", "rebuild"])
def test_no_daemon_is_running(command, closed_url):
    assert_refused(formgrove(command, "--url", closed_url), f"no daemon answers at {closed_url}")


def test_asking_for_what_is_not_stored(clustered):
    assert_refused(clustered.run("lookup", "https://absent.example/"), "no page is stored")
    assert_refused(formgrove("tree", "absent.example", "--data", clustered.data), "absent.example")


def test_an_argument_that_is_not_utf_8(clustered):
    for target in (["--url", clustered.url], ["--data", clustered.data]):
        assert_refused(formgrove("lookup", "https://a.example/caf\udce9", *target), "UTF-8")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--prot"], "--prot"),
        (["serve"], "--data"),
        (["export", "--data", ""], "empty"),
        (["serve", "--page-timeout", "nan"], "not a finite number"),
    ],
)
def test_a_wrong_command_line(arguments, cause):
    assert_refused(formgrove(*arguments), cause)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("prot = 1", "no such setting as 'prot'"),
        ("port: 1", "line 1"),
        ("port = 70000", "70000"),
        ("port = [1, 2]", "'port' takes one value"),
        ('port = 0\nkafka = "127.0.0.1:1"', "--kafka and --topic go together"),
    ],
)
def test_a_wrong_settings_file(tmp_path, text, cause):
    config = tmp_path / "settings.toml"
    config.write_text(text)
    assert_refused(formgrove("serve", "--data", tmp_path, "--config", config), cause)
