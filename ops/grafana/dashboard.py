"""Generate the dashboard's JSON. Run `python -m ops.grafana.dashboard` after a change."""

from collections.abc import Iterator
from pathlib import Path

from grafana_foundation_sdk.builders import dashboard, stat, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.dashboard import DashboardCursorSync, VariableRefresh

from ops.grafana.panels import PROMETHEUS, chart, figure, of_this_daemon, verdict

DASHBOARD = Path(__file__).with_name("dashboards") / "formgrove.json"

Panels = Iterator[stat.Panel | timeseries.Panel]

# Each domain gets one name for the whole chart: its present one, or else one that it had.
_SIZES_BY_NAME = (
    "formgrove_domain_sources * on (domain) group_left (name) topk by (domain) (1, "
    "formgrove_domain_info @ end() "
    "or on (domain) last_over_time(formgrove_domain_info[$__range] @ end()))"
)


def _rate(counter: str) -> str:
    return f"rate({counter}[$__rate_interval])"


def _peak(gauge: str) -> str:
    """Keep a short spike in sight when the chart is zoomed out."""
    return f"max_over_time({gauge}[$__rate_interval])"


def _quantile(share: float, histogram: str) -> str:
    return f"histogram_quantile({share}, sum by (le) ({_rate(histogram + '_bucket')}))"


def _health() -> Panels:
    yield verdict("Up", "Whether Prometheus's last scrape succeeded.", "up", good=1)
    yield verdict(
        "Ready",
        "Whether every inlet reads and the store can be written. `formgrove status` says why not.",
        "formgrove_ready",
        good=1,
    )
    yield figure(
        "Running for",
        "Time since the daemon started.",
        "s",
        "time() - formgrove_process_start_time_seconds",
    )
    yield figure(
        "Last record",
        "Time since a record came by any inlet.",
        "s",
        "time() - (formgrove_last_record_timestamp_seconds > 0)",
    ).no_value("None since the start")
    yield figure(
        "Memory",
        "The main process alone, without those that parse, encode and rebuild.",
        "bytes",
        "formgrove_process_resident_memory_bytes",
    )
    yield figure(
        "Parsers lost",
        "Parsing processes that crashed or hung in this time range. Each was replaced.",
        "short",
        "round(increase(formgrove_workers_lost_total[$__range]))",
    )


def _keeping_up() -> Panels:
    records = _rate("formgrove_records_total")
    rejects = _rate('formgrove_records_total{status="rejected"}')
    latency = "formgrove_ingest_duration_seconds"
    yield chart(
        "Records",
        "Records taken in each second, by what became of them.",
        "suffix: records/s",
        {"{{status}}": f"sum by (status) ({records})"},
        width=12,
        stacked=True,
    )
    yield chart(
        "Kafka lag",
        "Messages not yet stored. It should stay level or fall, and is 0 without Kafka.",
        "short",
        {
            "waiting": "formgrove_kafka_lag",
            "lost to retention": "formgrove_kafka_lost_messages_total",
        },
        width=12,
    )
    yield chart(
        "Latency",
        "From receiving a batch of records to having it on disk. The scale ends at 30 s.",
        "s",
        {"median": _quantile(0.5, latency), "99th percentile": _quantile(0.99, latency)},
    )
    yield chart(
        "Rejects",
        "The share of each inlet's records that were rejected.",
        "percentunit",
        {"{{inlet}}": f"sum by (inlet) ({rejects}) / (sum by (inlet) ({records}) > 0)"},
        limit=0.1,
    )
    yield chart(
        "Dead letters",
        "Rejected records that are kept. `formgrove dead-letters` lists their causes.",
        "short",
        {"kept": "formgrove_dead_letters"},
    )
    yield chart(
        "Pages withheld",
        "URLs whose latest fetch was not the page. `formgrove status` names the sites.",
        "short",
        {"{{cause}}": "formgrove_withheld_urls"},
    )
    yield chart(
        "Free space",
        "On the store's disk. Writes are refused before it runs out.",
        "bytes",
        {"free": "formgrove_store_free_bytes"},
    )
    yield chart(
        "Write-ahead log",
        "It stays under 64 MiB, unless a reader holds an old snapshot of the store.",
        "bytes",
        {"size": _peak("formgrove_store_wal_bytes")},
    )


def _meaning() -> Panels:
    oldest = "formgrove_meaning_backlog_oldest_timestamp_seconds"
    yield verdict(
        "Encoder up",
        "Whether the model is loaded, or none is wanted. `formgrove status` says why not.",
        "formgrove_encoder_up",
        good=1,
    ).height(8)
    yield chart(
        "Meaning backlog",
        "Sources that are placed by words alone until they are encoded. It should fall to 0.",
        "short",
        {"waiting": "formgrove_meaning_backlog"},
    )
    yield chart(
        "Longest wait",
        "How long the oldest source in the backlog has waited for its meaning.",
        "s",
        {"oldest": f"time() - ({oldest} > 0) or {oldest}"},
        width=6,
    )
    yield chart(
        "Encoding",
        "Sources that were given a new meaning each second.",
        "suffix: sources/s",
        {"encoded": _rate("formgrove_encoded_sources_total")},
        width=6,
    )


def _findings() -> Panels:
    yield figure("Pages", "Pages stored.", "short", "formgrove_pages", width=6)
    yield figure("Sites", "Sites with a page stored.", "short", "formgrove_sites", width=6)
    yield figure(
        "Sources",
        "Searchable forms, each counted once a site.",
        "short",
        "formgrove_sources",
        width=6,
    )
    yield figure(
        "Domains",
        "Topics that the sources are grouped into.",
        "short",
        "formgrove_domains",
        width=6,
    )
    yield chart(
        "Sources by domain",
        "The largest domains, by id and name. The stack adds up to all sources.",
        "short",
        {"{{domain}}: {{name}}": _SIZES_BY_NAME, "unassigned": "formgrove_unassigned_sources"},
        width=16,
        stacked=True,
    )
    yield chart(
        "New sources",
        "Sources that found a domain on arrival, and those that fitted none.",
        "suffix: sources/min",
        {"{{state}}": "60 * " + _rate("formgrove_live_assignments_total")},
        stacked=True,
    )


def _crawls() -> Panels:
    yield chart(
        "Harvest",
        "The share of a crawl's last 100 pages that brought a new source on its target.",
        "percentunit",
        {"{{crawl}}": "formgrove_crawl_harvest"},
        width=12,
    )
    yield chart(
        "Crawls that stray",
        "A line begins when a crawl starts to drift, and is named for what it has met.",
        "none",
        {
            "{{crawl}}, into {{into}}": "formgrove_crawl_drift_start_timestamp_seconds > bool 0",
            "{{crawl}}": "formgrove_crawl_drifting == 0",
        },
        width=12,
    )
    yield chart(
        "Pages by crawl",
        "Stored pages that each has fetched.",
        "short",
        {"{{crawl}}": "formgrove_crawl_pages"},
    )
    yield chart(
        "New sources by crawl",
        "Its pages that have brought a new source, on target or not.",
        "short",
        {"{{crawl}}": "formgrove_crawl_new_sources"},
    )
    yield chart(
        "Where they went lately",
        "The three commonest domains among each crawl's recent new sources.",
        "percentunit",
        {"{{crawl}}: {{name}}": "formgrove_crawl_domain_share"},
    )


def _drift() -> Panels:
    yield verdict(
        "Drifting",
        "`formgrove drift` says why: which domains, words and URLs.",
        "formgrove_drifting",
        good=0,
    ).height(8)
    yield chart(
        "Evidence of drift",
        "How sure it is that a measure is no accident. At 1, the crawl is drifting.",
        "none",
        {"{{measure}}": _peak("formgrove_drift_evidence"), "drifting": _peak("formgrove_drifting")},
        width=10,
        limit=1,
    )
    yield chart(
        "Drift measures",
        "How recent sources differ from earlier ones, from 0 to 1.",
        "none",
        {"{{measure}}": _peak("formgrove_drift_measure")},
        width=10,
    )
    yield chart(
        "Similarity on arrival",
        "How like its nearest domain a new source is, from 0 to 1. A new topic lowers it.",
        "none",
        {
            "median": _quantile(0.5, "formgrove_live_assignment_score"),
            "10th percentile": _quantile(0.1, "formgrove_live_assignment_score"),
        },
        width=12,
    )
    yield chart(
        "Worst site's fit",
        "The share of new pages that found a section, in the site where it is lowest.",
        "percentunit",
        {"fit": "formgrove_worst_site_fit"},
        width=12,
    ).max(1)


def _rebuilds() -> Panels:
    seconds = "increase(formgrove_rebuild_seconds_total[$__rate_interval])"
    rebuilds = "increase(formgrove_rebuilds_total[$__rate_interval])"
    yield figure(
        "Generation",
        "The number of the models that are serving.",
        "none",
        "formgrove_generation",
        width=8,
    )
    yield figure(
        "Last rebuild",
        "Time since the serving generation was swapped in. It grows while nothing changes.",
        "s",
        "time() - (formgrove_last_rebuild_timestamp_seconds > 0)",
        width=8,
    ).no_value("None yet")
    yield figure(
        "Failed rebuilds",
        "In this time range. `formgrove rebuild` prints the cause.",
        "short",
        'round(sum(increase(formgrove_rebuilds_total{result="failure"}[$__range])))',
        width=8,
    )
    yield chart(
        "Rebuilds",
        "Rebuilds that ended around each moment: of the domains, or of one site.",
        "short",
        {"{{model}}: {{result}}": f"round({rebuilds})"},
        width=12,
    )
    yield chart(
        "Time for a rebuild",
        "The mean, over those that ended around each moment.",
        "s",
        {"{{model}}": f"sum by (model) ({seconds}) / (sum by (model) ({rebuilds}) > 0)"},
        width=12,
    )
    yield chart(
        "What the last rebuild moved",
        "Share of sources that changed domain, and the farthest that a centroid went (0 to 1).",
        "none",
        {
            "membership churn": "formgrove_membership_churn",
            "centroid movement": "formgrove_largest_centroid_movement",
        },
        width=12,
    )
    yield chart(
        "What it did to the domains",
        "Domains that the last rebuild began, ended, split or merged.",
        "short",
        {"{{change}}": "formgrove_domain_events"},
        width=12,
        stacked=True,
    )


_QUESTIONS = {
    "Is it healthy?": _health,
    "Is it keeping up?": _keeping_up,
    "Is the encoder keeping up?": _meaning,
    "What is it finding?": _findings,
    "Is each crawl on target?": _crawls,
    "Is it drifting?": _drift,
    "Are rebuilds working?": _rebuilds,
}


def _rebuild_marks(name: str, result: str, colour: str) -> dashboard.AnnotationQuery:
    """Sites are left out, since a wide crawl rebuilds one or another all the time."""
    counter = f'formgrove_rebuilds_total{{model="domains", result="{result}"}}'
    return (
        dashboard.AnnotationQuery()
        .name(name)
        .datasource(PROMETHEUS)
        .enable(True)
        .icon_color(colour)
        .expr(of_this_daemon(f"ceil(increase({counter}[$__rate_interval])) > 0"))
    )


def dashboard_json() -> str:
    board = (
        dashboard.Dashboard("Formgrove")
        .uid("formgrove")
        .description("Generated by ops/grafana/dashboard.py.")
        .time("now-6h", "now")
        .refresh("30s")
        .tooltip(DashboardCursorSync.CROSSHAIR)
        .with_variable(
            dashboard.DatasourceVariable("datasource").label("Prometheus").type("prometheus")
        )
        .with_variable(
            dashboard.QueryVariable("instance")
            .label("Daemon")
            .datasource(PROMETHEUS)
            .query('label_values(up{job="formgrove"}, instance)')
            .refresh(VariableRefresh.ON_TIME_RANGE_CHANGED)
        )
        .annotation(_rebuild_marks("Domains rebuilt", "success", "blue"))
        .annotation(_rebuild_marks("Domains failed to rebuild", "failure", "red"))
    )
    for question, panels in _QUESTIONS.items():
        board.with_row(dashboard.Row(question))
        for panel in panels():
            board.with_panel(panel)
    built = board.build()
    for number, panel in enumerate(built.panels, 1):
        panel.id_val = number
    return JSONEncoder(sort_keys=True, indent=1).encode(built) + "\n"


if __name__ == "__main__":
    DASHBOARD.write_text(dashboard_json(), encoding="utf-8")
