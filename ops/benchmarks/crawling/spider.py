"""The spider of the closed web. With `words`, it goes best first by those words in a link."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

import scrapy


class Closed(scrapy.Spider):
    name = "closed"
    proxy = starts = words = ""

    async def start(self) -> AsyncIterator[Any]:
        for url in self.starts.split():
            yield scrapy.Request(url, meta={"proxy": self.proxy}, priority=2000)

    def parse(self, response: Any) -> Iterator[Any]:
        for link in response.css("a.closed"):
            said = f"{link.attrib['href']} {link.xpath('string()').get()}".lower()
            priority = sum(word[:5] in said for word in self.words.lower().split() if len(word) > 3)
            yield response.follow(link, meta={"proxy": self.proxy}, priority=priority)
