import { get, queryString } from "../api.js";
import { h } from "../dom.js";
import { explain } from "../errors.js";
import { count } from "../format.js";
import { languageName } from "../languages.js";
import { sourceLink, domainState, tag } from "../links.js";
import { emptyStore } from "../notices.js";
import { heading, listCard, note, PAGE_SIZE, pager, table, tickBox, titled } from "../parts.js";
import { go } from "../router.js";
import { ACCESS, KINDS } from "../source_terms.js";

const FILTERS = ["domain", "site", "kind", "access", "language"];

export async function sources(route) {
  const wanted = Object.fromEntries(FILTERS.map((name) => [name, route.query[name]]));
  const [status, { domains }] = await Promise.all([get("status"), get("domains")]);
  if (!status.pages) return [heading("Sources"), emptyStore()];
  let list;
  try {
    if (wanted.domain > 0) wanted.domain = (await get(`domains/${Number(wanted.domain)}`)).id; // It may have been merged.
    const found = await get("sources", { ...wanted, order: "newest", cursor: route.query.cursor, limit: PAGE_SIZE });
    list = [
      found.sources.length ? sourceTable(found.sources) : note(status.sources ? "No source matches." : "No page with a search form has arrived yet."),
      pager(route, found.next_cursor),
    ];
  } catch (error) {
    if (error.status !== 400 && error.status !== 404) throw error;
    list = h("p.warning", { role: "alert" }, explain(error));
  }
  return [
    heading("Sources", { about: `${count(status.sources, "source")} in all. Each is one way to search one site.` }),
    listCard("Newest first", filterForm(wanted, domains), list),
  ];
}

function sourceTable(sources) {
  return table(["Source", "Domain", "Kind", "Access", "Language"], sources.map((source) => [
    h("div.ticked", tickBox(source), titled(sourceLink(source.id, source.title || source.url), source.site)),
    h("div.marked", domainState(source)),
    tag(KINDS[source.kind]),
    source.access && tag(ACCESS[source.access]),
    source.language && tag(languageName(source.language)),
  ]));
}

function filterForm(wanted, domains) {
  function submit(event) {
    event.preventDefault();
    const given = [...new FormData(event.target)].map(([name, value]) => [name, value.trim()]);
    go(`#/sources${queryString(Object.fromEntries(given))}`);
  }
  const menu = (name, choices) => h("select", { name }, h("option", { value: " " }, "Any"), choices.map(([value, text]) =>
    h("option", { value, selected: String(value) === String(wanted[name]).toLowerCase() }, text)));
  const languages = new Set(domains.flatMap((domain) => Object.keys(domain.languages)));
  return h("form.filters", { submit, "aria-label": "Filters" },
    h("label", "Domain", menu("domain", domains.map(({ id, label }) => [id, label]))),
    h("label", "Site", h("input", { name: "site", value: wanted.site, placeholder: "Any", autocapitalize: "none" })),
    h("label", "Kind", menu("kind", Object.entries(KINDS))),
    h("label", "Access", menu("access", Object.entries(ACCESS))),
    h("label", "Language", h("input", { name: "language", value: wanted.language, placeholder: "A code, as de", list: "languages" })),
    h("datalist", { id: "languages" }, [...languages].map((code) => h("option", { value: code }, languageName(code)))),
    h("div.actions", h("button.primary", "Filter"), Object.values(wanted).some(Boolean) && h("a.button", { href: "#/sources" }, "Clear")));
}
