import json

from formgrove.daemon.demo import sample_crawl, sample_topics
from tests.daemon_process import Daemon, wait_for


def test_a_crawl_sent_through_kafka_becomes_domains(kafka_broker, tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text('topic = "served-crawl"\nworkers = 1\nauto-rebuild = false\n')
    flags = ["--kafka", kafka_broker.address, "--config", config]
    crawl = sample_crawl()
    with Daemon(tmp_path / "store", *flags, env={"FORMGROVE_DOMAINS": "3"}) as daemon:
        wait_for(lambda: "does not exist yet" in str(daemon.get("/v1/status")["problems"]))
        assert daemon.request("GET", "/readyz")[0] == 503

        kafka_broker.produce("served-crawl", [b"{oops}", *(json.dumps(r).encode() for r in crawl)])
        wait_for(lambda: daemon.get("/v1/status")["pages"] == len(crawl))
        assert daemon.get("/v1/domains")["generation"] == 0
        daemon.rebuild()
        assert len(daemon.get("/v1/domains")["domains"]) == 3
        assert daemon.get("/v1/pages", url=next(iter(sample_topics())))["state"] == "assigned"
        assert daemon.get("/readyz")["ok"]
        assert 'records_total{inlet="kafka",status="rejected"} 1.0' in daemon.get("/metrics")
        assert daemon.stop() == 0
    assert "offset 0" in daemon.log and "not valid JSON" in daemon.log
    assert "Traceback" not in daemon.log
