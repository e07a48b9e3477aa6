"""The fixed sets of words that the store keeps and the API reports."""

from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["keyword", "structured"]
Cause: TypeAlias = Literal["arrival", "meaning", "recrawl", "rebuild", "operator", "removal"]
DomainChange: TypeAlias = Literal["born", "ended", "split", "merged"]
