"""The fixed sets of words that the store keeps and the API reports."""

from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["keyword", "structured"]
Access: TypeAlias = Literal["url", "post", "session", "script"]
Origin: TypeAlias = Literal["form", "fields", "search_action"]
Cause: TypeAlias = Literal[
    "arrival", "meaning", "recrawl", "rebuild", "operator", "removal", "union"
]
DomainChange: TypeAlias = Literal["born", "ended", "split", "merged"]
