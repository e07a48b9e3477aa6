import { queryString } from "./api.js";
import { h } from "./dom.js";
import { driftChart } from "./drift_chart.js";
import { ago, percent, sentence } from "./format.js";
import { domainLink } from "./links.js";
import { card, note, words } from "./parts.js";

export function driftCard(drift) {
  const isOpen = drift.drifting;
  const verdict = isOpen ? h("span.tag.alarm", "Drifting") : h("span.tag.found", "No alarm");
  const next = drift.rebuilds_itself ? " One will start by itself." : " None will start by itself.";
  return card(null,
    h("div.card-top", h("h2", "Drift"), verdict),
    h("p", sentence(drift.summary), isOpen && next),
    drift.series.length > 1 ? driftChart(drift, isOpen) : note("The chart begins once more sources have arrived."));
}

/** The latest alarm, with its causes. */
export function alarmCard({ drifting, episodes: [episode] }) {
  if (!episode) return null;
  const { started_at, causes, domains, rising_terms, examples } = episode;
  const change = ({ before, recent }) => `${percent(before)} → ${percent(recent)}`;
  return card(null,
    h("div.card-top", h("h2", drifting ? "Why it is drifting" : "The last alarm"), h("small", ago(started_at))),
    h("ul.causes", causes.map((cause) => h("li", cause))),
    domains.map((rise) => h("p", domainLink(rise.domain, rise.label), " ", change(rise))),
    rising_terms.length > 0 && [h("h3", "Rising terms"), words(rising_terms.map((rise) => `${rise.term} ${change(rise)}`))],
    examples.length > 0 && [h("h3", "Examples"), h("ul.lines", examples.slice(0, 3).map((url) => h("li", storedPageLink(url))))]);
}

const storedPageLink = (url) => h("a.url", { href: `#/search${queryString({ q: url })}` }, url);
