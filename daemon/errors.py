"""Failures that reach the user as one line."""

from formgrove.models.urls import without_credentials


class UserError(Exception):
    """Something that the user can put right. The message says what, in one line."""

    http_status = 400

    def __str__(self) -> str:
        return without_credentials(super().__str__())


class Unauthorised(UserError):
    http_status = 401


class Forbidden(UserError):
    http_status = 403


class NotFound(UserError):
    http_status = 404


class TooSlow(UserError):
    http_status = 408


class Conflict(UserError):
    http_status = 409


class Gone(UserError):
    http_status = 410


class TooLarge(UserError):
    http_status = 413


class Busy(UserError):
    """The sender is faster than the daemon, and should send the request again."""

    http_status = 429


class Unavailable(UserError):
    """The request was fine, and may succeed later."""

    http_status = 503
