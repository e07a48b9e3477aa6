import { get, queryString } from "../api.js";
import { h } from "../dom.js";
import { count, sentence } from "../format.js";
import { crawledLink, sectionLink, siteLink, sourceLink, domainState } from "../links.js";
import { button, card, columns, domainBars, facts, heading, note, PAGE_SIZE, pager, sourceList, tabs, titled } from "../parts.js";
import { go } from "../router.js";

const HOW = "A search by words looks in the titles of sources and pages, field labels, the names of sites and sections, and domains' terms, and every word must match. A whole URL finds that page.";
const HOW_BY_MEANING = "A search by meaning finds the sources nearest to what you describe, in any language.";

export async function search({ path, query: { q, by, cursor } }) {
  const isByMeaning = by === "meaning";
  const route = { path, query: { q, by: isByMeaning ? by : "", cursor } };
  const kinds = tabs(route, "by", { "": "By words", meaning: "By meaning" }, "Kind of search");
  if (!q) return [heading("Search"), kinds, card(null, h("p", isByMeaning ? HOW_BY_MEANING : HOW))];
  return [heading(`“${q}”`, { trail: ["Search"] }), kinds, await (isByMeaning ? byMeaning(q) : byWords(route))];
}

async function byWords(route) {
  const { q, cursor } = route.query;
  const { next_cursor, page, unstored, sources, domains, topics, sites, sections, pages } = await get("search", { q, cursor, limit: PAGE_SIZE });
  if (!page && !unstored && ![sources, domains, topics, sites, sections, pages].some((found) => found.length)) {
    return card("Nothing matches", h("p", HOW), await offerMeaning(q));
  }
  return columns(
    [
      page && (await pageCard(page)),
      unstored && unstoredCard(unstored),
      (sources.length > 0 || !(page || unstored)) && card("Sources",
        sources.length ? sourceList(sources) : [note("None matches."), await offerMeaning(q)],
        pager(route, next_cursor)),
      pages.length > 0 && card("Pages", h("ul.lines", pages.map(({ url, title }) =>
        h("li", titled(h("a", { href: `#/search${queryString({ q: url })}` }, h("bdi", title)), url))))),
    ],
    [
      topics.length > 0 && card("Topics", domainBars(topics.map(({ id, label, size }) => ({ id, label, value: size })))),
      domains.length > 0 && card("Domains", domainBars(domains.map(({ id, label, size }) => ({ id, label, value: size })))),
      sites.length > 0 && card("Sites", h("ul.lines", sites.map(({ site, pages }) =>
        h("li", titled(h("span", siteLink(site)), count(pages, "page")))))),
      sections.length > 0 && card("Sections", h("ul.lines", sections.map((section) => h("li", titled(sectionLink(section), section.site))))),
    ]);
}

function unstoredCard({ url, site, site_pages }) {
  return card("This page is not stored",
    h("p", crawledLink(url)),
    h("p", site_pages ? ["Its site, ", siteLink(site), `, has ${count(site_pages, "page")}.`] : `Nor is any other page of ${site}.`));
}

async function offerMeaning(q) {
  const { meaning } = await get("status");
  return meaning.encoder !== "off"
    && h("a.button", { href: `#/search${queryString({ q, by: "meaning" })}` }, "Search by meaning instead");
}

async function byMeaning(q) {
  let found, status;
  try {
    [found, status] = await Promise.all([get("search", { q, by: "meaning", limit: PAGE_SIZE }), get("status")]);
  } catch (error) {
    if (error.status !== 400 && error.status !== 503) throw error;
    return card("This can't be searched by meaning",
      h("p", sentence(error.message)), error.status === 503 && button("Try again", () => go()));
  }
  if (found.page || found.unstored || found.sites.length) return byWords({ path: "/search", query: { q } });
  const { sources, domains } = found;
  const { backlog } = status.meaning;
  const foundIn = (id) => sources.filter(({ domain }) => domain === id).length;
  return [
    backlog > 0 && h("p.notice", `Meaning is awaited for ${count(backlog, "source")}, which this may miss.`),
    columns(
      card("Sources", sources.length
        ? [note("The nearest come first, in any language. Some are listed even when none is near."), sourceList(sources)]
        : note("No source has a meaning yet.")),
      domains.length > 0 && card("Their domains", domainBars(domains.map(({ id, label }) => ({ id, label, value: foundIn(id) }))))),
  ];
}

async function pageCard(page) {
  const deepest = page.sections.at(-1);
  const path = deepest ? (await get(`sections/${deepest}`, { limit: 1 })).path : [];
  return card("This page is stored", facts({
    URL: crawledLink(page.url),
    Site: siteLink(page.site),
    Section: deepest && h("ol.trail", path.map((section) => h("li", sectionLink(section)))),
    Domain: domainState(page),
    OpenSearch: page.opensearch && crawledLink(page.opensearch),
    Source: page.source && sourceLink(page.source, `Source ${page.source}`),
  }));
}
