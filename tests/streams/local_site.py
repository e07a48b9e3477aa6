"""A site on loopback, for a real crawler to fetch."""

import os
import shutil
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

needs_wget = pytest.mark.skipif(
    not shutil.which("wget") and not os.environ.get("CI"), reason="needs wget"
)


@contextmanager
def serving(responses):
    """Answer each path with its raw HTTP response, and give the site's URL."""

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(responses[self.path])

    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
