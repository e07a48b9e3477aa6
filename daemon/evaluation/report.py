"""Scoring whatever the answers cover: domains, sections or both."""

import functools
from collections.abc import Sequence

from sqlite_utils import Database

from formgrove.daemon.errors import UserError
from formgrove.daemon.evaluation.domain_scores import DomainScores, score_domains
from formgrove.daemon.evaluation.matching import AnsweredPage
from formgrove.daemon.evaluation.section_scores import (
    SMALLEST_SECTION,
    SectionScores,
    score_sections,
)
from formgrove.daemon.queries.sites.listing import count_sections
from formgrove.daemon.queries.topics.domains import list_topics


def score_store(
    db: Database, pages: Sequence[AnsweredPage]
) -> tuple[DomainScores | None, SectionScores | None, list[str]]:
    """Score a store's domains and sections against known answers.

    What can't be scored is a warning, in the list, or an error if nothing else can be.
    """
    domains = sections = None
    warnings = []
    if labelled := [page for page in pages if page.answer.label]:
        if topics := list_topics(db).topics:
            domains = score_domains(labelled, len(topics))
        else:
            warnings.append("the store has no domains yet; they come with a rebuild")
    if placed := [page for page in pages if page.answer.path is not None]:
        sections = score_sections(placed, functools.partial(count_sections, db))
        too_small = f"no known section of {SMALLEST_SECTION} pages or more"
        if sections is None:
            warnings.append(f"sections can't be scored: the answers have {too_small}")
        else:
            unsplit = [site.site for site in sections.sites if not site.sections]
            warnings += _about(sections.unscored_sites, f"have {too_small}, and are left out")
            warnings += _about(unsplit, "have no sections in the store, and score 0")
    if not domains and not sections:
        raise UserError("; ".join(warnings))
    if missing := [page.answer.url for page in pages if page.assignment is None]:
        warnings.append(
            f"{len(missing):,} of {len(pages):,} pages are missing from the store, "
            f"and are scored as unassigned. The first is {missing[0]}"
        )
    return domains, sections, warnings


def _about(sites: Sequence[str], fault: str) -> list[str]:
    return [f"{len(sites):,} site(s) {fault}. The first is {sites[0]}"] if sites else []
