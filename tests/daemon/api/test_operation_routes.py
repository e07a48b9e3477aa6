import json
import re

from prometheus_client.parser import text_string_to_metric_families

from tests.daemon_process import wait_for


def scrape(served):
    families = text_string_to_metric_families(served.get("/metrics"))
    return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}


def test_a_rebuild_answers_once_it_serves_only_if_asked_to_wait(served):
    assert served.first_rebuild["generation"] >= 1
    before = served.get("/v1/status")["generation"]
    after = served.rebuild()["generation"]
    assert before < after == served.get("/v1/domains")["generation"]
    assert served.call("POST", "/v1/rebuild").keys() == {"generation", "rebuilding", "notes"}
    wait_for(lambda: not served.get("/v1/status")["rebuilding"])
    assert served.get("/v1/status")["generation"] > after
    assert served.request("POST", "/v1/rebuild", wait="perhaps")[0] == 400


def test_metrics_follow_ingestion_and_rebuilds(served):
    before = scrape(served)
    record = {"url": "https://counted.example/", "html": "<p>Counted"}
    served.post([record, record, {}])
    served.call("POST", "/v1/classify", record)
    after = scrape(served)
    assert all(name.startswith("formgrove_") for name, *_ in after)
    for status, rise in {"stored": 1, "unchanged": 1, "rejected": 1, "skipped": 0}.items():
        series = ("formgrove_records_total", "http", status)
        assert after[series] - before[series] == rise
    for name in ("pages", "sites", "sources", "domains", "generation"):
        assert after[f"formgrove_{name}",] == served.get("/v1/status")[name]
    assert after["formgrove_rebuilds_total", "domains", "success"] >= 1
    assert after["formgrove_rebuilds_total", "domains", "failure"] == 0


def test_health_and_readiness(served):
    assert served.get("/healthz") == served.get("/readyz") == {"ok": True, "problems": []}


def test_openapi_describes_the_promised_routes(served):
    document = served.get("/openapi.json")
    described = {f"{m.upper()} {path}" for path, item in document["paths"].items() for m in item}
    assert described >= {
        *(f"POST /v1/{name}" for name in ("pages", "classify", "rebuild")),
        *(f"GET /v1/{name}" for name in ("pages", "domains", "sites", "sites/{site}/tree")),
        *(f"GET /v1/{name}" for name in ("domains/{id}", "domains/{id}/sources", "sources/{id}")),
        *(f"GET /{name}" for name in ("metrics", "healthz", "readyz", "openapi.json")),
    }
    referred_to = set(re.findall(r'"#/components/schemas/(\w+)"', json.dumps(document)))
    assert referred_to == document["components"]["schemas"].keys()
    parameters = document["paths"]["/v1/sources"]["get"]["parameters"]
    assert [p["schema"]["default"] for p in parameters if p["name"] == "limit"] == [100]
