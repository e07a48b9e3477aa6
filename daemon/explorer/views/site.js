import { get } from "../api.js";
import { h } from "../dom.js";
import { count, number } from "../format.js";
import { card, columns, domainBars, heading, listCard, note, PAGE_SIZE, pager, sourceList, tabs } from "../parts.js";
import { showAgainOnChange } from "../router.js";
import { sectionTree } from "../section_tree.js";
import { ABOUT_TRAPS } from "../status_notices.js";
import { pageTable } from "./section.js";

/** `name` is as the address has it, percent-encoded. */
export async function site(route, name) {
  const { cursor, show } = route.query;
  const paged = { cursor, limit: PAGE_SIZE };
  const [tree, traps, listed] = await showAgainOnChange(route, async () => {
    const [{ generation, ...tree }, { traps }] = await Promise.all([get(`sites/${name}/tree`), get("status")]);
    const { sources, pages, next_cursor } =
      await (show ? get(`sites/${name}/unsectioned`, paged) : get("sources", { site: tree.site, ...paged }));
    return [tree, traps, { sources, pages, next_cursor }];
  });
  const total = Object.values(tree.source_counts).reduce((sum, n) => sum + n);
  const domains = tree.domains.map(({ id, label, sources }) => ({ id, label, value: sources }));
  const sourceCard = listCard(show ? "Pages in no section" : "Sources",
    tabs(route, "show", { "": "Sources", unsectioned: `Pages in no section (${number(tree.unsectioned)})` }, "List"),
    show ? await pageTable(listed.pages, { site: tree.site })
      : listed.sources.length ? sourceList(listed.sources) : note("None of its pages has a search form."),
    pager(route, listed.next_cursor));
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
