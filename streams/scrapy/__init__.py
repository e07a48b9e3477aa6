"""A Scrapy add-on that sends a crawl to a daemon. In the project's settings:

    ADDONS = {"formgrove.streams.scrapy.Formgrove": 0}

It works as downloader middleware, since only there can it see every response and hold a crawl back.
"""

from formgrove.streams.scrapy.addon import Formgrove

__all__ = ["Formgrove"]
