import asyncio
import ssl
import subprocess

import pytest

from formgrove.streams.kafka.connection import KafkaConnection
from tests.kafka_broker import make_certificate

LOGIN = {"sasl": "PLAIN", "user": "reader"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    make_certificate(folder, "one")
    make_certificate(folder, "two")
    lock = ["openssl", "pkey", "-in", "one.key", "-aes256", "-passout", "pass:x", "-out", "locked"]
    subprocess.run(lock, cwd=folder, check=True)
    (folder / "blank").write_text("\n")
    (folder / "utf16").write_text("hunter2", encoding="utf-16")
    return folder


@pytest.mark.parametrize(
    ("plain", "files", "message"),
    [
        ({"brokers": "reader:hunter2@a"}, {}, "no user or password"),
        (LOGIN, {}, "needs a user, a password and a SASL mechanism"),
        ({"user": "reader", "password": "hunter2"}, {}, "needs a user, a password and a SASL"),
        ({**LOGIN, "password": "hunter2"}, {"password_file": "blank"}, "not both"),
        (LOGIN, {"password_file": "missing"}, "can't be read: No such file"),
        (LOGIN, {"password_file": "blank"}, "is empty"),
        (LOGIN, {"password_file": "utf16"}, "is not UTF-8"),
        ({}, {"ca": "missing"}, "CA file .* can't be read"),
        ({}, {"ca": "blank"}, "CA file .* is not in PEM format"),
        ({}, {"key": "one.key"}, "needs its certificate"),
        ({}, {"cert": "one.crt"}, "with its key in the same file is not in PEM"),
        ({}, {"cert": "one.crt", "key": "two.key"}, "is not a pair"),
        ({}, {"cert": "one.crt", "key": "locked"}, "has a passphrase"),
    ],
)
def test_what_could_never_work_is_refused_at_once(folder, plain, files, message):
    paths = {setting: folder / name for setting, name in files.items()}
    with pytest.raises(ValueError, match=message) as refusal:
        KafkaConnection(**{"brokers": "a"} | plain | paths)
    assert "hunter2" not in str(refusal.value)


def test_a_password_file_is_read_as_editors_save_it(tmp_path):
    (tmp_path / "password").write_bytes(b"\xef\xbb\xbftwo words \r\n")
    connection = KafkaConnection("a", **LOGIN, password_file=tmp_path / "password")
    assert connection.client_options()["sasl_plain_password"] == "two words "


def test_the_password_is_not_in_the_repr():
    assert "hunter2" not in repr(KafkaConnection("a", **LOGIN, password="hunter2"))


def test_a_plain_openssl_ca_is_refused_with_what_it_lacks(tmp_path, monkeypatch):
    """Python 3.13 turns on the strict checks that this turns on."""
    plain = "openssl req -x509 -newkey rsa:2048 -noenc -subj /CN=ca -keyout ca.key -out ca.crt"
    subprocess.run(plain.split(), cwd=tmp_path, check=True, capture_output=True)
    make_certificate(tmp_path, "broker", "ca")
    trusting = ssl.create_default_context(cafile=tmp_path / "ca.crt")
    trusting.verify_flags |= ssl.VERIFY_X509_STRICT
    monkeypatch.setattr(KafkaConnection, "_tls_context", lambda _: trusting)
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(tmp_path / "broker.pem")

    async def diagnose():
        async with await asyncio.start_server(print, "127.0.0.1", 0, ssl=serving) as server:
            port = server.sockets[0].getsockname()[1]
            return await KafkaConnection(f"127.0.0.1:{port}", tls=True).diagnose()

    assert asyncio.run(diagnose()).endswith("`-addext keyUsage=critical,keyCertSign`")
