"""The request that Formgrove gives for each source, against the one that Chromium makes.

uv run --group benchmarks python -m ops.benchmarks.browser_requests DATA

Scripts are off and every request is intercepted, so none leaves the machine.
"""

import argparse
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

import webencodings
from playwright.sync_api import Browser, Request, Route, sync_playwright
from playwright.sync_api import TimeoutError as BrowserTimeout
from w3lib.encoding import html_body_declared_encoding

from formgrove import Form, extract
from formgrove.models.forms.keyword_box import keyword_box
from formgrove.models.forms.requests import request_of, url_encoded
from ops.benchmarks.datasets import read_dataset
from ops.benchmarks.tables import print_table

KEYWORDS = "maps & atlases"
_NO_NETWORK = [
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-background-networking",
]
_PATIENCE_MILLISECONDS = 20_000
_REFRESH = re.compile(r"""http-equiv=["']?refresh""", re.IGNORECASE)
_MULTIPART = re.compile(rb'; name="([^"]*)"[^\r]*\r\n(?:[^\r]+\r\n)*\r\n(.*?)\r\n--', re.DOTALL)
# A field's name can hide any property of its form, so these go through the prototypes.
_FORMS_WITH_FIELD = """name => {
    const within = root => [...root.querySelectorAll("*")]
        .flatMap(e => [e, ...(e.shadowRoot instanceof ShadowRoot ? within(e.shadowRoot) : [])]);
    window.controls = within(document).filter(e => e.form instanceof HTMLFormElement);
    window.fields = controls.filter(e => e.name === name && e.type !== "hidden");
    window.fields = fields.filter((e, at) => fields.findIndex(f => f.form === e.form) === at);
    return fields.length;
}"""
_PRESS_ENTER = """([at, keywords]) => {
    const field = fields[at], form = field.form, before = field.value;
    const button = controls.find(e =>
        e.form === form && ["submit", "image"].includes(e.type) && !e.matches(":disabled"));
    Element.prototype.setAttribute.call(form, "novalidate", "");
    Element.prototype.setAttribute.call(form, "target", "_self");
    button?.removeAttribute("formtarget");
    if (keywords) field.value = keywords;
    HTMLFormElement.prototype.requestSubmit.call(form, button);
    if (keywords) field.value = before;
}"""


class Sent(NamedTuple):
    method: str
    url: str
    body: list[tuple[bytes, bytes]]


def formgroves_request(form: Form) -> Sent:
    if form.url_template:
        keywords = url_encoded(KEYWORDS, form.charset)
        return Sent("GET", form.url_template.replace("{searchTerms}", keywords), [])
    box = keyword_box(form.fields)
    request = request_of(form, {} if box is None else {box: [KEYWORDS]})
    body = [
        tuple(webencodings.encode(text, form.charset, "xmlcharrefreplace") for text in pair)
        for pair in request.parameters
    ]
    return Sent(request.method, request.url, body)


class Visitor:
    """Opens saved pages in a browser, and sends their forms to nowhere."""

    def __init__(self, browser: Browser) -> None:
        self._context = browser.new_context(java_script_enabled=False, bypass_csp=True, locale="en")
        self._context.route("**/*", self._answer)
        self._page = self._context.new_page()
        self._page.set_default_timeout(_PATIENCE_MILLISECONDS)
        self._document: tuple[bytes, str] | None = None

    def close(self) -> None:
        self._context.close()

    def open(self, url: str, html: str) -> None:
        """Serve the page in the encoding that it declares, or else in UTF-8."""
        html = _REFRESH.sub("", html)  # Its request would be taken for the form's.
        declared = html_body_declared_encoding(html)
        declared = None if "utf" in (declared or "") else declared
        content_type = "text/html" if declared else "text/html; charset=utf-8"
        self._page.goto("about:blank")
        self._document = html.encode(declared or "utf-8", "xmlcharrefreplace"), content_type
        self._page.goto(url, wait_until="domcontentloaded")

    def requests_like(self, form: Form) -> Iterator[Sent]:
        """Send each of the open page's forms that has this one's main field."""
        box = keyword_box(form.fields)
        main = (
            next(f for f in form.fields if f.asks and f.name) if box is None else form.fields[box]
        )
        for at in range(self._page.evaluate(_FORMS_WITH_FIELD, main.name)):
            with suppress(BrowserTimeout):
                with self._page.expect_response(self._is_submission) as awaited:
                    self._page.evaluate(_PRESS_ENTER, [at, None if box is None else KEYWORDS])
                yield _as_sent(awaited.value.request)

    def _is_submission(self, response) -> bool:
        request = response.request
        return request.is_navigation_request() and request.frame == self._page.main_frame

    def _answer(self, route: Route) -> None:
        if self._document and route.request.is_navigation_request():
            (body, content_type), self._document = self._document, None
            route.fulfill(body=body, content_type=content_type)
        else:
            route.fulfill(status=204)  # The browser then stays on the page.


def _as_sent(request: Request) -> Sent:
    body, content_type = request.post_data_buffer or b"", request.headers.get("content-type", "")
    if content_type.startswith("multipart"):
        pairs = _MULTIPART.findall(body)
    elif content_type.startswith("text/plain"):
        pairs = [line.partition(b"=")[::2] for line in body.splitlines()]
    else:
        parts = (part.partition(b"=")[::2] for part in body.replace(b"+", b" ").split(b"&") if part)
        pairs = [tuple(map(unquote_to_bytes, pair)) for pair in parts]
    return Sent(request.method, request.url.partition("#")[0], pairs)


def report(folder: Path) -> None:
    header = "Set", "Forms with `url` or `post`", "The browser's", "Share", "Other sources"
    with sync_playwright() as playwright:
        path = shutil.which("chromium")
        visitor = Visitor(playwright.chromium.launch(executable_path=path, args=_NO_NETWORK))
        rows = [_row(visitor, folder, name) for name in ("world", "formtypes")]
    print_table("Requests whose method, URL and parameters are Chromium's", header, rows)


def _row(visitor: Visitor, folder: Path, name: str) -> tuple[object, ...]:
    seen: set[str] = set()
    others: Counter[str] = Counter()
    outcomes = []
    for record in read_dataset(folder, f"forms/{name}"):
        page = extract(record["url"], record["html"], searchable=record.get("searchable"))
        forms = [form for form in page.forms if form.key not in seen]
        seen.update(form.key for form in forms)
        sendable = [f for f in forms if f.origin == "form" and f.access in ("url", "post")]
        others.update(f"{f.origin} with {f.access}" for f in forms if f not in sendable)
        for form in sendable:
            # Chromium stops to warn of a form that leaves https for http.
            is_plain = form.action.startswith("http:")
            visitor.open(page.url.replace("https:", "http:", is_plain), record["html"])
            ours, theirs = formgroves_request(form), None
            outcomes.append(any((theirs := sent) == ours for sent in visitor.requests_like(form)))
            if not outcomes[-1]:
                print(f"{page.url}\n  Formgrove: {ours}\n  Chromium:  {theirs}", flush=True)
    listed = ", ".join(f"{count} {what}" for what, count in others.most_common())
    return name, len(outcomes), sum(outcomes), sum(outcomes) / len(outcomes), listed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    report(parser.parse_args().data)
