"""Everything that the operator can set. The command line validates and documents each."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, TypeAlias

from msgspec import Struct

from formgrove.models.meaning import DEFAULT_MODEL

DEFAULT_PORT = 8420

SectionMethod: TypeAlias = Literal["outline", "modularity", "scan"]
DEFAULT_SECTION_METHOD: SectionMethod = "outline"


@dataclass(frozen=True, kw_only=True)
class Settings:
    data: Path
    host: str = "127.0.0.1"
    port: int = DEFAULT_PORT
    token: str | None = field(default=None, repr=False)
    read_token: str | None = field(default=None, repr=False)
    domains: int | None = None
    domain_method: Literal["cafc-ch", "cafc-c", "hac"] = "cafc-ch"
    domain_text: Literal["both", "form", "page"] = "both"
    uniform_weights: bool = False
    paper: bool = False
    model: str = DEFAULT_MODEL
    taxonomy: Path | None = None
    label_language: str = "en"
    section_method: SectionMethod | None = None
    fields: Mapping[str, str] | None = None
    crawl: str | None = None
    watch: tuple[Path, ...] = ()
    watch_patience: float = 600
    kafka: str | None = None
    topic: str | None = None
    group: str = "formgrove"
    features_topic: str | None = None
    changes_topic: str | None = None
    kafka_tls: bool = False
    kafka_ca: Path | None = None
    kafka_cert: Path | None = None
    kafka_key: Path | None = None
    kafka_sasl: str | None = None
    kafka_user: str | None = None
    kafka_password: str | None = field(default=None, repr=False)
    kafka_password_file: Path | None = None
    kafka_stall_timeout: float = 60
    workers: int = min(os.cpu_count() or 1, 8)
    keep_html: bool = True
    retain: float | None = None
    page_timeout: float = 60
    dask: str | None = None
    auto_rebuild: bool = True
    rebuild_every: float = 3600
    rebuild_growth: float = 0.1

    @property
    def encoder_model(self) -> str | None:
        """The model to run, if any. Meaning is no part of the paper's method, nor of one text."""
        is_wanted = self.model.lower() != "none" and not self.paper and self.domain_text == "both"
        return self.model if is_wanted else None


class Recipe(Struct, frozen=True):
    """The settings that shape the domains, under `CAFC`'s names for them."""

    n_domains: int | None = None
    method: str = "cafc-ch"
    text: str = "both"
    uniform_weights: bool = False
    paper: bool = False
    label_language: str = "en"

    @classmethod
    def of(cls, s: Settings) -> "Recipe":
        return cls(
            s.domains, s.domain_method, s.domain_text, s.uniform_weights, s.paper, s.label_language
        )
