import { get, queryString } from "../api.js";
import { h } from "../dom.js";
import { count, number } from "../format.js";
import { siteLink, trapTag } from "../links.js";
import { emptyStore } from "../notices.js";
import { heading, listCard, note, PAGE_SIZE, pager, table, tabs } from "../parts.js";
import { go, showAgainOnChange } from "../router.js";

const NUMBERS = ["Pages", "Sources", "Sections"];
const ORDERS = { "": "By name", pages: "Most pages", sources: "Most sources", sections: "Most sections" };

export async function sites(route) {
  const { q, order, crawl, cursor } = route.query;
  const load = () => Promise.all([
    get("status").then((status) => status.sites), get("sites", { q, order, crawl, cursor, limit: PAGE_SIZE }),
  ]);
  const [total, answer] = await showAgainOnChange(route, load);
  if (!total) return [heading("Sites"), emptyStore()];
  const rows = answer.sites.map(({ site, pages, sources, sections, trap }) =>
    [h("div.marked", siteLink(site), trap && trapTag()), number(pages), number(sources), sections ? number(sections) : "–"]);
  return [
    heading("Sites", {
      about: `${count(total, "site")}. One with 10 pages or more gets a tree of sections.`,
      actions: filterForm(route),
    }),
    listCard(`${q ? `Sites with “${q}” in their name` : "All sites"}${crawl ? ` of the crawl ${crawl}` : ""}`,
      tabs(route, "order", ORDERS, "Order"),
      rows.length ? table(["Site", ...NUMBERS], rows, NUMBERS) : note("There is no such site."),
      pager(route, answer.next_cursor)),
  ];
}

function filterForm({ query }) {
  function submit(event) {
    event.preventDefault();
    go(`#/sites${queryString({ ...query, cursor: null, q: event.target.q.value.trim() })}`);
  }
  return h("form.actions", { submit },
    h("input", { name: "q", value: query.q, "aria-label": "Part of a site's name", placeholder: "Part of a name" }),
    h("button", "Filter"));
}
