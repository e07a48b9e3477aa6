"""The fixed sets of words that the store keeps and the API reports."""

from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["keyword", "structured"]
Access: TypeAlias = Literal["url", "post", "session", "script"]
Origin: TypeAlias = Literal["form", "fields", "search_action"]
Cause: TypeAlias = Literal[
    "arrival", "meaning", "recrawl", "rebuild", "operator", "removal", "union"
]
Withheld: TypeAlias = Literal["bot_check", "refused", "truncated", "post_reply", "outage"]
"""Why a fetch of a page gave something other than the page."""
DomainChange: TypeAlias = Literal["born", "ended", "split", "merged"]
Level: TypeAlias = Literal["broad", "domain", "narrow"]
JobKind: TypeAlias = Literal[
    "topics", "sections", "publish", "sweep", "encode", "receive", "index", "extract", "drift",
    "changes", "forget", "taxonomy", "retain", "erase", "check", "log", "probe", "note",
    "harvest",
]  # fmt: skip
