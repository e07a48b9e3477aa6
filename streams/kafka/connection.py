"""How to reach a Kafka cluster and log in to it, for any consumer or producer."""

import asyncio
import re
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlsplit

from aiokafka import errors
from aiokafka.conn import create_conn
from aiokafka.protocol.metadata import MetadataRequest

_MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
_DEFAULT_PORT = 9092
_ANSWER_MILLISECONDS = 5000
# What Python 3.13 and later demand of certificates, by OpenSSL's code for its absence.
_EXTENSIONS = {
    85: ("the broker's certificate", "authorityKeyIdentifier=keyid"),
    86: ("the CA's certificate", "subjectKeyIdentifier=hash"),
    89: ("the CA's certificate", "basicConstraints=critical,CA:TRUE"),
    92: ("the CA's certificate", "keyUsage=critical,keyCertSign"),
}
_LACKS = "; {} lacks an extension, so issue it again with `-addext {}`"
_SILENCE = (errors.KafkaConnectionError, errors.NodeNotReadyError, errors.RequestTimedOutError)


@dataclass(frozen=True)
class KafkaConnection:
    """The brokers' addresses, with the TLS and SASL settings for reaching them.

    Raises ValueError for settings that could never work, which retries would only hide.

    >>> KafkaConnection("a.example", tls=True).client_options()["security_protocol"]
    'SSL'
    """

    brokers: str
    """`host:port`, or several with commas between. The port is 9092 by default."""
    tls: bool = False
    """Implied by `ca` and by `cert`."""
    ca: Path | None = None
    """PEM certificates to trust, in place of the system's."""
    cert: Path | None = None
    """A PEM client certificate, with its key unless `key` is given."""
    key: Path | None = None
    sasl: str | None = None
    """PLAIN, SCRAM-SHA-256 or SCRAM-SHA-512."""
    user: str | None = None
    password: str | None = field(default=None, repr=False)
    password_file: Path | None = None

    def __post_init__(self) -> None:
        if "@" in self.brokers:  # Not quoted back, since it may hold a password.
            raise ValueError("a Kafka broker is written as host:port, with no user or password")
        for server in self.servers:
            address = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::(\d+))?", server)
            if not address or int(address[1] or 0) > 65535:
                raise ValueError(f"a Kafka broker is written as host:port, not {server!r}")
        if self.key and not self.cert:
            raise ValueError("the Kafka client key needs its certificate")
        if self.password and self.password_file:
            raise ValueError("give the Kafka password or a file that holds it, not both")
        login = (self.user, self.password or self.password_file)
        if (self.sasl or any(login)) and not (self.sasl in _MECHANISMS and all(login)):
            raise ValueError(
                "a Kafka login needs a user, a password and a SASL mechanism "
                f"({', '.join(_MECHANISMS)})"
            )
        self.client_options()

    @property
    def servers(self) -> list[str]:
        return [server.strip().removeprefix("kafka://") for server in self.brokers.split(",")]

    @property
    def encrypted(self) -> bool:
        return bool(self.tls or self.ca or self.cert)

    def client_options(self) -> dict[str, Any]:
        """Keyword arguments for any aiokafka client. They hold the password: never log them.

        Each call reads the files again, so that renewed ones need no restart.
        """
        transport = "SSL" if self.encrypted else "PLAINTEXT"
        options: dict[str, Any] = {
            "bootstrap_servers": self.servers,
            "client_id": "formgrove",
            "security_protocol": f"SASL_{transport}" if self.sasl else transport,
            "ssl_context": self._tls_context() if self.encrypted else None,
        }
        if self.sasl:
            options["sasl_mechanism"] = self.sasl
            options["sasl_plain_username"] = self.user
            options["sasl_plain_password"] = self.password or self._read_password()
        return options

    async def diagnose(self) -> str:
        """Say why a client can't connect. aiokafka gives one error for every cause."""
        options = await asyncio.to_thread(self.client_options)
        servers = options.pop("bootstrap_servers")
        refusals = await asyncio.gather(*(self._refusal(server, options) for server in servers))
        return next(filter(None, refusals), f"no Kafka broker answers at {self.brokers}")

    async def explain(self, error: Exception) -> str:
        """Say why a producer can't write to a topic."""
        if isinstance(error, errors.UnknownTopicOrPartitionError):
            return "it does not exist; create it"
        if isinstance(error, _SILENCE) or type(error) is errors.KafkaError:
            try:
                return await self.diagnose()
            except ValueError as bad_file:
                return str(bad_file)
        return str(error) or type(error).__name__

    async def _refusal(self, server: str, options: dict[str, Any]) -> str | None:
        address, broker = urlsplit(f"//{server}"), f"the Kafka broker at {server}"
        try:
            connection = await create_conn(
                address.hostname,
                address.port or _DEFAULT_PORT,
                request_timeout_ms=_ANSWER_MILLISECONDS,
                **options,
            )
            try:
                await connection.send(MetadataRequest([]))
            finally:
                connection.close()
        except errors.SaslAuthenticationFailed:
            return f"{broker} refused the user name or password of {self.user}"
        except errors.UnsupportedSaslMechanismError:
            return f"{broker} does not offer SASL {self.sasl}"
        except ssl.SSLCertVerificationError as error:
            advice = _LACKS.format(*lack) if (lack := _EXTENSIONS.get(error.verify_code)) else ""
            return f"the certificate of {broker} is not trusted: {error.verify_message}{advice}"
        except (errors.KafkaError, ssl.SSLError, ConnectionResetError):
            return f"{broker} closed the connection; {self._likely_mismatches()}"
        except OSError:
            pass
        return None

    def _likely_mismatches(self) -> str:
        """List the settings that may be wrong, since a broker hangs up alike on each of them."""
        certificate = "another client certificate" if self.cert else "a client certificate"
        wishes = [certificate, "no TLS"] if self.encrypted else ["TLS"]
        wishes.append("no SASL login" if self.sasl else "a SASL login")
        return f"it may expect {', or '.join(wishes)}"

    def _tls_context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.ca)
        except OSError as error:
            raise ValueError(f"the Kafka CA file {self.ca} {_fault(error)}") from None
        if self.cert:
            try:
                context.load_cert_chain(self.cert, self.key, password=_refuse_passphrase)
            except OSError as error:
                files = f"{self.cert} with its key in {self.key or 'the same file'}"
                raise ValueError(f"the Kafka client certificate {files} {_fault(error)}") from None
        return context

    def _read_password(self) -> str:
        assert self.password_file
        name = f"the Kafka password file {self.password_file}"
        try:
            password = self.password_file.read_text(encoding="utf-8-sig").strip("\r\n")
        except OSError as error:
            raise ValueError(f"{name} {_fault(error)}") from None
        except UnicodeError:
            raise ValueError(f"{name} is not UTF-8 text") from None
        if not password:
            raise ValueError(f"{name} is empty")
        return password


def _fault(error: OSError) -> str:
    if not isinstance(error, ssl.SSLError):
        return f"can't be read: {error.strerror}"
    return "is not a pair" if error.reason == "KEY_VALUES_MISMATCH" else "is not in PEM format"


def _refuse_passphrase() -> NoReturn:
    """Refuse an encrypted key. OpenSSL would otherwise ask for its passphrase at the terminal."""
    raise ValueError("the Kafka client key has a passphrase; save it without one")
