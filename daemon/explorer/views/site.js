import { get } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { card, columns, domainBars, heading, listCard, note, PAGE_SIZE, pager, sourceList } from "../parts.js";
import { sectionTree } from "../section_tree.js";
import { ABOUT_TRAPS } from "../status_notices.js";

/** `name` is as the address has it, percent-encoded. */
export async function site(route, name) {
  const [tree, { traps }] = await Promise.all([get(`sites/${name}/tree`), get("status")]);
  const { sources, next_cursor } =
    await get("sources", { site: tree.site, cursor: route.query.cursor, limit: PAGE_SIZE });
  const total = Object.values(tree.source_counts).reduce((sum, n) => sum + n);
  const domains = tree.domains.map(({ id, label, sources }) => ({ id, label, value: sources }));
  const sourceCard = listCard("Sources",
    sources.length ? sourceList(sources) : note("None of its pages has a search form."),
    pager(route, next_cursor));
  const sections = tree.sections.length
    ? sectionTree(tree)
    : note("It has none. Sections are looked for by a rebuild, once a site has 10 pages.");
  const sectionCard = card(null,
    h("div.card-top", h("h2", "Sections"), tree.sections.length > 0 && h("h3", "Pages")), sections);
  return [
    heading(tree.site, {
      trail: [h("a", { href: "#/sites" }, "Sites")],
      about: `${count(tree.pages, "page")} and ${count(total, "source")}.`,
    }),
    traps.includes(tree.site) && h("p.warning", `This site is a trap. ${ABOUT_TRAPS}`),
    columns(
      tree.sections.length ? [sectionCard, sourceCard] : [sourceCard, sectionCard],
      card("Sources by domain", domains.length ? domainBars(domains) : note("None is in a domain."))),
  ];
}
