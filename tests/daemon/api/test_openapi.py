import subprocess
import sys
from pathlib import Path

import pytest

from formgrove.daemon.demo import sample_crawl
from tests.daemon.api.access import TOKEN, bearer
from tests.daemon_process import environment

pytestmark = pytest.mark.slow


def test_generated_requests_get_the_answers_that_the_document_describes(guarded, tmp_path):
    guarded.request("POST", "/v1/pages", sample_crawl(), bearer(TOKEN))
    assert guarded.request("POST", "/v1/rebuild", None, bearer(TOKEN), wait="true")[0] == 200
    # A schema can't say that a URL must be stored, and a bad record is reported inside a 200.
    (tmp_path / "schemathesis.toml").write_text(
        """
        [checks.positive_data_acceptance]
        expected-statuses = ["2xx", "400", "404", "409"]

        [[operations]]
        include-operation-id = ["post_pages", "classify_pages"]
        checks.negative_data_rejection.enabled = false
        """
    )
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{guarded.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {TOKEN}", "--no-color"),
            *("--phases", "examples,coverage,fuzzing", "--seed", "1", "--max-examples", "3"),
            *("--generation-database", "none", "--suppress-health-check", "all"),
            *("--request-timeout", "120"),  # A rebuild on a busy machine outlasts the default.
        ],
        cwd=tmp_path,
        env=environment(no_proxy="*"),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("query", ["section=null", "limit=1&limit=2"])
def test_a_query_that_the_document_does_not_allow_is_refused(served, query):
    assert served.request("GET", f"/v1/sources?{query}")[0] == 400


def test_the_document_asks_for_a_token_only_where_the_daemon_does(served, guarded):
    paths = guarded.request("GET", "/openapi.json", None, bearer(TOKEN))[2]["paths"]
    assert paths["/v1/pages"]["post"]["security"] == [{"token": []}]
    assert {} in paths["/readyz"]["get"]["security"]
    assert "Retry-After" in paths["/v1/pages"]["post"]["responses"]["429"]["headers"]
    assert "security" not in served.get("/openapi.json")["paths"]["/v1/pages"]["post"]
