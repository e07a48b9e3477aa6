// Each crawl's harvest, and what it has been finding.

import { queryString } from "./api.js";
import { h } from "./dom.js";
import { ago, number, percent } from "./format.js";
import { domainLink, topicLink } from "./links.js";
import { card, note, table, titled } from "./parts.js";

const CRAWLS_SHOWN = 8;

export function crawlsCard(crawls) {
  return crawls.length > 0 && card("Crawls",
    table(["Crawl", "Harvest", "Lately", "Pages", "New sources"], crawls.slice(0, CRAWLS_SHOWN).map(row), ["Pages", "New sources"]),
    note("The harvest is the share of a crawl's last 100 pages that brought a new source on its target."));
}

function row({ name, target, harvest, pages, new_sources, recent_domains, drifting_since, drifting_into }) {
  const aim = typeof target === "number" ? topicLink({ id: target, label: `topic ${target}` }) : h("bdi", target);
  return [
    titled(h("a", { href: `#/sources${queryString({ crawl: name })}` }, h("bdi", name)), target === null ? "No target" : ["Seeks ", aim]),
    harvest !== null && h("b", percent(harvest)),
    drifting_since
      ? titled(h("span", h("span.tag.alarm", "Drifting"), " into ", h("bdi", drifting_into)), ["It began ", ago(drifting_since)])
      : h("div.marked", recent_domains.map(({ domain, label }) => domainLink(domain, label))),
    h("a", { href: `#/sites${queryString({ crawl: name })}`, title: "Its sites" }, number(pages)),
    number(new_sources),
  ];
}
