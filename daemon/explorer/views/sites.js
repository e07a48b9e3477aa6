import { get } from "../api.js";
import { h } from "../dom.js";
import { count, number } from "../format.js";
import { siteLink, trapTag } from "../links.js";
import { emptyStore } from "../notices.js";
import { heading, listCard, note, PAGE_SIZE, pager, table } from "../parts.js";
import { go } from "../router.js";

const NUMBERS = ["Pages", "Sources", "Sections"];

export async function sites(route) {
  const [status, answer] = await Promise.all([
    get("status"), get("sites", { crawl: route.query.crawl, cursor: route.query.cursor, limit: PAGE_SIZE }),
  ]);
  if (!status.sites) return [heading("Sites"), emptyStore()];
  const rows = answer.sites.map(({ site, pages, sources, sections, trap }) =>
    [h("div.marked", siteLink(site), trap && trapTag()), number(pages), number(sources), sections ? number(sections) : "–"]);
  return [
    heading("Sites", {
      about: `${count(status.sites, "site")}. One with 10 pages or more gets a tree of sections.`,
      actions: jumpForm(),
    }),
    listCard(route.query.crawl ? `Of the crawl ${route.query.crawl}, by name` : "By name",
      rows.length ? table(["Site", ...NUMBERS], rows, NUMBERS) : note("No site's name comes that late."),
      pager(route, answer.next_cursor)),
  ];
}

/** The list's cursor is the name before its first row, so all but a name's last letter leads to it. */
function jumpForm() {
  function submit(event) {
    event.preventDefault();
    const name = event.target.site.value.trim().toLowerCase().replace(/^(https?:\/\/)?(www\.)?|\/.*/g, "");
    go(`#/sites?cursor=${encodeURIComponent(name.includes(".") ? name.slice(0, -1) : name)}`);
  }
  return h("form.actions", { submit },
    h("input", { name: "site", "aria-label": "Start of a site's name", placeholder: "Start of a name", required: true }),
    h("button", "Jump"));
}
