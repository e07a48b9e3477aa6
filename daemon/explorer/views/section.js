import { get } from "../api.js";
import { h } from "../dom.js";
import { count, number } from "../format.js";
import { crawledLink, sectionLink, siteLink, sourceLink, tag } from "../links.js";
import { card, columns, facts, heading, listCard, note, PAGE_SIZE, pager, table, tabs, titled } from "../parts.js";

const ROLES = {
  member: "One of the group that made the section.",
  hub: "Lies between several sections, and joined the nearest.",
  outlier: "Fitted no group, and joined the nearest.",
  live: "Came after the last rebuild.",
};

/** `filter` picks the sources that the pages may show. */
export async function pageTable(pages, filter) {
  const { sources } = await get("sources", { ...filter, limit: 200 });
  const nameOf = (id) => sources.find((source) => source.id === id)?.name ?? `Source ${id}`;
  const rows = pages.map((page) => [
    titled(h("bdi", page.title || "No title"), crawledLink(page.url)),
    page.section && tag(page.role),
    page.sources.map((source) => h("div", sourceLink(source, nameOf(source)))),
  ]);
  return rows.length ? table(["Page", "Role", "Sources"], rows) : note("It has no such page.");
}

export async function section(route, id) {
  const { role, cursor } = route.query;
  const found = await get(`sections/${id}`, { role, cursor, limit: PAGE_SIZE });
  return [
    heading(found.label, {
      trail: [siteLink(found.site), ...found.path.slice(0, -1).map(sectionLink)],
      about: `Section ${found.id}. ${count(found.size, "page")}, with those of the sections below it.`,
    }),
    found.id !== Number(id) && h("p.warning", `Section ${id} ended in a rebuild. This one has most of its pages.`),
    columns(
      [
        found.children.length > 0 && card("Subsections",
          table(["Section", "Pages"], found.children.map((child) => [sectionLink(child), number(child.size)]), ["Pages"])),
        listCard("Pages",
          tabs(route, "role", { "": "All", member: "Members", hub: "Hubs", outlier: "Outliers", live: "Live" }),
          await pageTable(found.pages, { section: found.id }),
          pager(route, found.next_cursor)),
      ],
      [
        card("For the crawler",
          h("h3", "Front page"), found.front_page ? h("p", crawledLink(found.front_page)) : note("All its pages have been removed."),
          h("h3", "URL pattern"),
          found.pattern ? h("p", h("code", found.pattern)) : note("Its URLs don't follow the section.")),
        card("Roles", facts(ROLES)),
      ]),
  ];
}
