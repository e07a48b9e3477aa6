"""A field of a form, as it is stored."""

from typing import Literal

import msgspec

from formgrove.models.html.form_listener import BUTTON_TYPES

TEXT_TYPES = frozenset({"text", "search"})
CHOICE_TYPES = frozenset({"select", "radio", "checkbox"})


class Field(msgspec.Struct, array_like=True):
    """One thing that a form asks for or sends. Radio buttons of one name are one field.

    Whatever is sent without being asked for has the type `hidden`.
    """

    name: str
    type: str
    label: str = ""
    value: str = ""
    """Its default. Of several selected options, this is the first."""
    options: list[tuple[str, str]] = []
    """Pairs of value and text. Those of a text box are suggestions."""
    selected: list[int] = []
    """The positions in `options` of those that are sent by default."""
    required: bool = False
    multiple: bool = False
    role: Literal["state", "trap", "other_box"] | None = None
    """Why a field is hidden, if not merely by its type.

    `state` is a token or view state, which must be read afresh from the page. `trap` is kept from
    sight, to catch robots. `other_box` is elsewhere in a form that wraps the whole page.
    """

    @property
    def asks(self) -> bool:
        """Whether a visitor fills this in."""
        return self.type != "hidden" and self.type not in BUTTON_TYPES

    @property
    def is_switch(self) -> bool:
        """Whether it is a lone checkbox."""
        return self.type == "checkbox" and len(self.options) == 1
