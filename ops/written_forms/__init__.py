"""Forms generated from the model-written wordings in `forms.toml`, to train the form filter on.

The real labelled pages have few searches with several fields, and few languages. These add both,
along with forms that differ from a search only by asking who the visitor is.
"""

import random
import tomllib
from pathlib import Path
from typing import Any

_WRITTEN = tomllib.loads(Path(__file__).with_name("forms.toml").read_text(encoding="utf-8"))
_LANGUAGES: list[str] = _WRITTEN["languages"].split()
_COPIES = 3


def written_forms() -> tuple[list[tuple[str, bytes]], list[list[bool | None]]]:
    """Return pages of one form each, and their labels, for `FormFilter.fit`."""
    chance = random.Random(0)
    pages: list[tuple[str, bytes]] = []
    labels: list[list[bool | None]] = []
    for is_search, plans in (True, _WRITTEN["searches"]), (False, _WRITTEN["others"]):
        for topic, plan in plans.items():
            for language in (_LANGUAGES + ["en"] * 3) * _COPIES:
                html = _form(topic, plan, is_search, language, chance)
                pages.append((f"https://{language}.{len(pages)}.example/", html.encode()))
                labels.append([is_search])
    return pages, labels


def _form(
    topic: str, plan: dict[str, Any], is_search: bool, language: str, chance: random.Random
) -> str:
    def say(translations: str) -> str:
        by_language = dict(zip(_LANGUAGES, translations.split("|"), strict=True))
        return chance.choice(by_language[language].split("/")).strip()

    phrases = {phrase: say(translations) for phrase, translations in _WRITTEN["phrases"].items()}
    optional = plan["may"].split()
    fields = plan["needs"].split() + chance.sample(optional, chance.randint(0, len(optional)))
    naming = chance.randrange(4)
    rows = []
    for at, field in enumerate(fields):
        types, labels, *options = _WRITTEN["fields"][field]
        label, kind = say(labels), chance.choice(types.split())
        name = (field, field, label.lower().replace(" ", "_"), f"f{at}")[naming]
        choices = chance.choice(options[0].split(" / ")).split(", ") if options else []
        prompt = chance.choice(["", phrases["choose"], *[phrases["any"]] * 2 * is_search])
        rows.append(f"<p>{_control(kind, name, label, choices, prompt)}</p>")
    own = [plan["button"]] if "button" in plan else []
    button = chance.choice([None, "neutral", "neutral", *own, *["show", "search"] * is_search])
    if button:
        rows.append(f"<button>{phrases[button]}</button>")
    method = "post" if chance.random() < (0.4 if is_search else 0.75) else "get"
    # A search for a room or a seat is often the first step of booking it.
    action = chance.choice(["", "index.php", topic, *["booking"] * (own == ["book"])])
    return f'<form method="{method}" action="/{action}">{"".join(rows)}</form>'


def _control(kind: str, name: str, label: str, choices: list[str], prompt: str) -> str:
    if kind == "select":
        options = [f'<option value="">{prompt}'] * bool(prompt) + [f"<option>{c}" for c in choices]
        return f'<label>{label} <select name="{name}">{"".join(options)}</select></label>'
    if kind == "textarea":
        return f'<label>{label} <textarea name="{name}"></textarea></label>'
    tag = f'<input type="{kind}" name="{name}"'
    if choices and kind in ("radio", "checkbox"):
        return label + "".join(f' <label>{tag} value="{c}"> {c}</label>' for c in choices)
    return f"<label>{label} {tag}></label>"
