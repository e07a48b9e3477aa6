"""A reading of the drift detector, in words."""

from collections.abc import Mapping

from formgrove.models.drift import Finding, Measure, Reading

# Once one measure has raised the alarm, weaker signs help to explain it.
_EVIDENCE_WORTH_TELLING = 0.5
# Some domain always rises a little by chance, and naming it would blame it.
_EVIDENCE_TO_NAME_A_DOMAIN = 1


def telling_findings(reading: Reading) -> dict[Measure, Finding]:
    """Return the findings with enough evidence to report, the strongest first."""
    ranked = sorted(reading.findings.items(), key=lambda item: -item[1].evidence)
    least = {"share_shift": _EVIDENCE_TO_NAME_A_DOMAIN}
    return {
        m: found for m, found in ranked if found.evidence >= least.get(m, _EVIDENCE_WORTH_TELLING)
    }


def in_words(measure: Measure, found: Finding, labels: Mapping[int, str]) -> str:
    recent = f"the last {found.span} sources"
    share = f"{found.recent:.0%} of {recent}, up from {found.before:.0%}"
    match measure:
        case "share_shift" if not found.rises:
            return f"Many of {recent} were put in a domain whose members they are unlike."
        case "share_shift":
            return " ".join(
                f"Domain {rise.what} ({labels.get(int(rise.what), '')}) took {rise.recent:.0%} "
                f"of {recent} that fit a domain, up from {rise.before:.0%}."
                for rise in found.rises
            )
        case "rising_terms":
            words = [str(rise.what) for rise in found.rises]
            named = f"Rising terms: {', '.join(words)}. " if words else ""
            subject = "One topic" if found.by_meaning else f'"{words[0]}"'
            return f"{named}{subject} is in {share}."
        case "unassigned_share":
            return f"No domain fitted {share}."
        case "similarity_fall":
            return (
                f"Similarity to the nearest domain fell from {found.before:.2f} "
                f"to {found.recent:.2f} over {recent}."
            )
