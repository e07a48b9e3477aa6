"""A searchable form, as it is stored."""

from typing import Literal, TypeAlias

import msgspec

from formgrove.models.forms.field import Field
from formgrove.models.forms.kind import Kind, kind_of
from formgrove.models.forms.requests import url_template_of
from formgrove.models.html.words import WordCounts

Access: TypeAlias = Literal["url", "post", "session", "script"]
Origin: TypeAlias = Literal["form", "fields", "search_action"]
URL_ENCODED = "application/x-www-form-urlencoded"


class Form(msgspec.Struct, array_like=True):
    """A form, or a group of fields that acts as one."""

    action: str
    method: str
    fields: list[Field]
    words: WordCounts
    """The form's visible text, without its options."""
    key: str = ""
    """Equal for forms that are the same source."""
    addressed_key: str = ""
    """For a form that names its own page as its action: its key as seen from any other page."""
    families: list[str] = []
    """Keys that it shares with forms that other pages may show to be the same source."""
    access: Access | None = None
    """What it takes to send the form. None if an older extractor read it."""
    origin: Origin = "form"
    enctype: str = URL_ENCODED
    charset: str = "utf-8"
    sent: list[int] = []
    """The positions in `fields` of those that a browser sends, in its order."""
    declared_template: str = ""
    """A `SearchAction`'s own URL template."""
    copy_rank: int = 0
    """0 for a database's original form. Each of its language, mobile or mirror copies has more."""

    @property
    def asked(self) -> list[Field]:
        """The fields that a visitor fills in."""
        return [field for field in self.fields if field.asks]

    @property
    def kind(self) -> Kind:
        """`structured` if it narrows records by their attributes, and else `keyword`."""
        return kind_of(self.fields)

    @property
    def url_template(self) -> str | None:
        """The address to ask for, with `{searchTerms}` for the keywords, if a GET will do."""
        return url_template_of(self)
