"""Failures that reach the user as one line."""


class UserError(Exception):
    """Something that the user can put right. The message says what, in one line."""

    http_status = 400


class NotFound(UserError):
    http_status = 404


class Conflict(UserError):
    http_status = 409


class TooLarge(UserError):
    http_status = 413


class Unavailable(UserError):
    """The request was fine, and may succeed later."""

    http_status = 503
