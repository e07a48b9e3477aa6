import { get } from "../api.js";
import { h } from "../dom.js";
import { domainMap } from "../domain_map.js";
import { count, number } from "../format.js";
import { domainLink } from "../links.js";
import { noDomains } from "../notices.js";
import { card, heading, listCard, PAGE_SIZE, pager, table } from "../parts.js";

export async function domains(place) {
  const [map, { domains }] = await Promise.all([get("domains/map"), get("domains")]);
  if (!map.domains.length) return [heading("Domains"), noDomains(await get("status"))];
  const start = Math.max(0, Number(place.query.cursor) || 0);
  const end = start + PAGE_SIZE;
  const rows = domains.slice(start, end).map(({ id, label, terms, size }) =>
    [domainLink(id, label), h("small", terms.slice(0, 8).join(" · ")), number(size)]);
  const assigned = domains.reduce((sum, { size }) => sum + size, 0);
  return [
    heading("Domains", { about: `${count(assigned, "source")} in ${count(domains.length, "domain")}.` }),
    !start && card(null, domainMap(map.domains)),
    listCard("By size",
      table(["Domain", "Terms", "Sources"], rows, ["Sources"]),
      pager(place, end < domains.length && end)),
  ];
}
