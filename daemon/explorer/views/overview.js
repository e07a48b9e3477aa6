import { get, send } from "../api.js";
import { crawlsCard } from "../crawls_card.js";
import { h } from "../dom.js";
import { alarmCard, driftCard } from "../drift_card.js";
import { editButton } from "../edits.js";
import { ago, number } from "../format.js";
import { poll, region } from "../live.js";
import { emptyStore, noDomains } from "../notices.js";
import { card, columns, domainBars, heading, note, sourceList } from "../parts.js";
import { statusNotices } from "../status_notices.js";

const ROWS = 8;
const PURPOSE = "Formgrove finds the search forms in a crawl, sorts their databases into topics, and says how to query each.";

export async function overview({ signal }) {
  const [built, top, drift, arrivals, largest, alarm] = Array.from({ length: 6 }, region);
  const badge = h("small.live", "Live");
  const arrivalsCard = card(null, h("div.card-top", h("h2", "Latest arrivals"), badge), arrivals.element);
  const body = columns([drift.element, arrivalsCard], [largest.element, alarm.element]);
  const rebuild = h("p", editButton("Rebuild now", async () => (await send("POST", "rebuild"), { said: "A rebuild has started." })));
  drift.element.after(rebuild);

  async function update() {
    const [status, report, { sources }, { domains }, { crawls }] = await Promise.all([
      get("status"), get("drift"), get("sources", { order: "newest", limit: ROWS }), get("domains"), get("crawls"),
    ]);
    built.show(generation(status));
    top.show(statusNotices(status), crawlsCard(crawls), status.pages ? figures(status) : emptyStore());
    body.hidden = !status.pages;
    drift.show(driftCard(report));
    rebuild.hidden = !report.drifting || status.rebuilding;
    arrivals.show(sources.length ? sourceList(sources) : note("No page with a search form has arrived yet."));
    largest.show(domains[0]?.size ? largestCard(domains) : status.pages > 0 && (await noDomains(status)));
    alarm.show(alarmCard(report));
  }

  await update();
  poll(signal, update, (isLive) => {
    badge.classList.toggle("live", isLive);
    badge.textContent = isLive ? "Live" : "Out of date";
  });
  return [heading("Overview", { about: [PURPOSE, " ", built.element] }), top.element, body];
}

function generation({ generation, built_at, rebuilding }) {
  return [
    built_at ? [`Generation ${generation}, built `, ago(built_at), "."] : "Nothing has been built yet.",
    rebuilding && " A rebuild is running.",
  ];
}

function figures(status) {
  const figure = (name, href) =>
    h(href ? "a" : "div", { href }, h("b", number(status[name.toLowerCase()])), name);
  return h("div.figures",
    figure("Pages"), figure("Sources", "#/sources"), figure("Sites", "#/sites"),
    figure("Domains", "#/domains"), figure("Unassigned", "#/unassigned"));
}

function largestCard(domains) {
  return card(null,
    h("div.card-top", h("h2", "Largest domains"), h("a", { href: "#/domains" }, "Map")),
    domainBars(domains.slice(0, ROWS).map(({ id, label, size }) => ({ id, label, value: size }))));
}
