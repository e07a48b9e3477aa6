import { get } from "../api.js";
import { h } from "../dom.js";
import { domainMap } from "../domain_map.js";
import { declare, editButton } from "../edits.js";
import { count, number } from "../format.js";
import { languagesInBrief } from "../languages.js";
import { domainLink, tag } from "../links.js";
import { noDomains } from "../notices.js";
import { card, heading, listCard, PAGE_SIZE, pager, table } from "../parts.js";
import { rebuildNotice } from "../rebuild_notice.js";
import { statusNotices } from "../status_notices.js";

export async function domains(route) {
  // The status comes first, so that "not rebuilding" never goes with the domains from before.
  const status = await get("status");
  const [map, { domains }] = await Promise.all([get("domains/map"), get("domains")]);
  const start = Math.max(0, Number(route.query.cursor) || 0);
  const end = start + PAGE_SIZE;
  const assigned = domains.reduce((sum, { size }) => sum + size, 0);
  return [
    heading("Domains", {
      about: domains.length > 0 && `${count(assigned, "source")} in ${count(domains.length, "domain")}.`,
      actions: [h("a.button", { href: "#/edits" }, "Edits"), editButton("Declare a topic…", declare)],
    }),
    statusNotices(status),
    status.rebuilding && rebuildNotice(route.signal, "A rebuild is running, and may change these."),
    assigned ? !start && map.domains.length > 0 && card(null, domainMap(map.domains)) : await noDomains(status),
    domains.length > 0 && listCard("By size",
      table(["Domain", "Terms", "Languages", "Sources"], domains.slice(start, end).map(row), ["Sources"]),
      pager(route, end < domains.length && end)),
  ];
}

function row(domain) {
  const { id, label, terms, size, declared } = domain;
  return [
    h("div.marked", domainLink(id, label), declared && tag("declared")),
    h("small", size ? terms.slice(0, 8).join(" · ") : "No source is on this topic yet."),
    h("small", languagesInBrief(domain)),
    number(size),
  ];
}
