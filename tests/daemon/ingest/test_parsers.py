import asyncio

import pytest

from formgrove.daemon.ingest import parser
from formgrove.daemon.ingest.parser import ParseRequest
from formgrove.daemon.ingest.parser_pool import ParserPool
from formgrove.daemon.metrics.registry import Metrics
from formgrove.daemon.processes.loops import in_background
from formgrove.models.html.form_listener import MAX_FORMS

FRAGILE_PARSER = """
import os, pathlib
from formgrove.daemon.processes.children import answer_requests
from formgrove.daemon.ingest.parser import ParseRequest, parse

def answer(request):
    has_crashed = pathlib.Path(__file__).with_suffix(".crashed")
    if b"always" in request.html or (b"once" in request.html and not has_crashed.exists()):
        has_crashed.touch()
        os._exit(9)
    return parse(request)

answer_requests(list[ParseRequest], lambda batch: [*map(answer, batch)])
"""


@pytest.fixture(autouse=True)
def fragile_parser(tmp_path, monkeypatch):
    (tmp_path / "fragile.py").write_text(FRAGILE_PARSER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(parser, "__name__", "fragile")


def test_only_a_page_that_crashes_its_process_twice_is_given_up():
    requests = [
        ParseRequest("https://shop.example/", f"<title>{title}</title>".encode(), None, False)
        for title in ["a", "once", "b", "always", "c", "d"]
    ]

    async def scenario():
        pool = ParserPool(1, 30, Metrics())
        async with in_background(pool.run):
            return await pool.parse(requests)

    outcomes = [o if isinstance(o, str) else o.title for o in asyncio.run(scenario())]
    given_up = "parsing the page crashed its process (exit status 9)"
    assert outcomes == ["a", "once", "b", given_up, "c", "d"]


def test_a_page_that_is_refused_costs_none_of_its_batch():
    pages = [f"<title>{number}</title>" for number in range(12)]
    pages[1] = "<form></form>" * (MAX_FORMS + 1)
    pages[2] += "once"

    async def scenario():
        pool = ParserPool(1, 30, Metrics())
        async with in_background(pool.run):
            url = "https://shop.example/"
            return await pool.parse([ParseRequest(url, p.encode(), None, False) for p in pages])

    outcomes = [o if isinstance(o, str) else o.title for o in asyncio.run(scenario())]
    assert "more than the limit" in outcomes.pop(1)
    assert outcomes == [str(number) for number in range(12) if number != 1]


def test_a_few_pages_pass_many_that_came_before_them():
    many = [ParseRequest("https://shop.example/", b"<title>a", None, False)] * 64

    async def scenario():
        pool = ParserPool(1, 30, Metrics())
        async with in_background(pool.run):
            first = asyncio.create_task(pool.parse(many))
            await asyncio.sleep(0.01)
            await pool.parse(many[:1])
            assert not first.done()
            assert len(await first) == 64

    asyncio.run(scenario())
