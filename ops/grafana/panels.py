"""The two kinds of panel that the dashboard is made of."""

import re
from string import ascii_uppercase

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.models.common import (
    BigValueGraphMode,
    GraphThresholdsStyleMode,
    LegendDisplayMode,
    LegendPlacement,
    StackingMode,
    TooltipDisplayMode,
    VisibilityMode,
)
from grafana_foundation_sdk.models.dashboard import (
    DataSourceRef,
    Threshold,
    ThresholdsMode,
    ValueMap,
    ValueMappingResult,
)

PROMETHEUS = DataSourceRef(type_val="prometheus", uid="${datasource}")


def of_this_daemon(query: str) -> str:
    """Narrow each metric in a query to the daemon that is chosen on the dashboard."""
    return re.sub(
        r"\b(formgrove_\w+|up)\b(?:\{(.*?)\})?",
        lambda m: m[1] + '{instance="$instance"' + (f", {m[2]}" if m[2] else "") + "}",
        query,
    )


def figure(title: str, description: str, unit: str, query: str, *, width: int = 4) -> stat.Panel:
    """One number, as it is now."""
    return (
        stat.Panel()
        .title(title)
        .description(description)
        .unit(unit)
        .datasource(PROMETHEUS)
        .with_target(prometheus.Dataquery().ref_id("A").expr(of_this_daemon(query)).instant())
        .reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
        .graph_mode(BigValueGraphMode.NONE)
        .thresholds(_steps(Threshold(color="text")))
        .span(width)
        .height(4)
    )


def verdict(title: str, description: str, query: str, *, good: int, width: int = 4) -> stat.Panel:
    """Yes or no, for a query that gives 1 or 0."""
    words = {
        str(value): ValueMappingResult(text=word, color="green" if value == good else "red")
        for value, word in enumerate(["No", "Yes"])
    }
    return figure(title, description, "none", query, width=width).mappings(
        [ValueMap(options=words)]
    )


def chart(
    title: str,
    description: str,
    unit: str,
    query_by_legend: dict[str, str],
    *,
    width: int = 8,
    stacked: bool = False,
    limit: float | None = None,
) -> timeseries.Panel:
    """Lines over time. A `limit` is drawn as a dashed one."""
    panel = (
        timeseries.Panel()
        .title(title)
        .description(description)
        .unit(unit)
        .datasource(PROMETHEUS)
        .min(0)
        .fill_opacity(40 if stacked else 0)
        .show_points(VisibilityMode.AUTO)
        .stacking(
            common.StackingConfig().mode(StackingMode.NORMAL if stacked else StackingMode.NONE)
        )
        .tooltip(common.VizTooltipOptions().mode(TooltipDisplayMode.MULTI))
        .legend(
            common.VizLegendOptions()
            .show_legend(True)
            .display_mode(LegendDisplayMode.LIST)
            .placement(LegendPlacement.BOTTOM)
        )
        .span(width)
        .height(8)
    )
    for letter, (legend, query) in zip(ascii_uppercase, query_by_legend.items(), strict=False):
        target = prometheus.Dataquery().ref_id(letter).expr(of_this_daemon(query))
        panel.with_target(target.legend_format(legend).range())
    if limit is not None:
        panel.thresholds(_steps(Threshold(color="green"), Threshold(limit, "red")))
        panel.thresholds_style(
            common.GraphThresholdsStyleConfig().mode(GraphThresholdsStyleMode.DASHED)
        )
        panel.axis_soft_max(limit)
    return panel


def _steps(*steps: Threshold) -> dashboard.ThresholdsConfig:
    return dashboard.ThresholdsConfig().mode(ThresholdsMode.ABSOLUTE).steps(list(steps))
