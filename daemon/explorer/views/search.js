import { get } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { crawledLink, sectionLink, siteLink, sourceLink, standing } from "../links.js";
import { card, columns, domainBars, facts, heading, note, PAGE_SIZE, sourceList, titled } from "../parts.js";

const HOW = "A search looks in titles, field labels, sites' names and domains' terms, and every word must match. A whole URL finds that page.";

export async function search({ query: { q } }) {
  if (!q) return [heading("Search"), card(null, h("p", HOW))];
  const { page, sources, domains, sites } = await get("search", { q, limit: PAGE_SIZE });
  const top = heading(`“${q}”`, { trail: ["Search"] });
  if (!page && !sources.length && !domains.length && !sites.length) {
    return [top, card("Nothing matches", h("p", HOW))];
  }
  return [
    top,
    columns(
      [
        page && (await pageCard(page)),
        card("Sources",
          sources.length ? sourceList(sources) : note("None matches."),
          sources.length === PAGE_SIZE && note(`These are the best ${PAGE_SIZE}. Add a word to narrow them.`)),
      ],
      [
        domains.length > 0 && card("Domains", domainBars(domains.map(({ id, label, size }) => ({ id, label, value: size })))),
        sites.length > 0 && card("Sites", h("ul.lines", sites.map(({ site, pages }) =>
          h("li", titled(h("span", siteLink(site)), count(pages, "page")))))),
      ]),
  ];
}

async function pageCard(page) {
  const deepest = page.sections.at(-1);
  const path = deepest ? (await get(`sections/${deepest}`, { limit: 1 })).path : [];
  return card("This page is stored", facts({
    URL: crawledLink(page.url),
    Site: siteLink(page.site),
    Section: deepest && h("ol.trail", path.map((section) => h("li", sectionLink(section)))),
    Domain: standing(page),
    Source: page.source && sourceLink(page.source, `Source ${page.source}`),
  }));
}
