import { get, queryString } from "../api.js";
import { h } from "../dom.js";
import { toast } from "../dialogs.js";
import { download } from "../download.js";
import { explain } from "../errors.js";
import { count } from "../format.js";
import { languageCode, languageName } from "../languages.js";
import { readableSite } from "../hosts.js";
import { sourceLink, domainState, tag } from "../links.js";
import { emptyStore } from "../notices.js";
import { button, heading, listCard, note, PAGE_SIZE, pager, table, tickBox, titled } from "../parts.js";
import { go } from "../router.js";
import { ACCESS, KINDS } from "../source_terms.js";

const FILTERS = ["domain", "site", "crawl", "kind", "access", "language", "topic", "min_score", "max_score", "since", "before", "seen_since"];
const MORE_FILTERS = { min_score: "Least score", since: "First seen since", seen_since: "Last seen since" };

export async function sources(route) {
  const wanted = Object.fromEntries(FILTERS.map((name) => [name, route.query[name]]));
  wanted.language = languageCode(wanted.language);
  const [status, { domains }] = await Promise.all([get("status"), get("domains")]);
  if (!status.pages) return [heading("Sources"), emptyStore()];
  let list;
  try {
    if (wanted.domain > 0) wanted.domain = (await get(`domains/${Number(wanted.domain)}`)).id; // It may have been merged.
    const found = await get("sources", { ...wanted, order: "newest", cursor: route.query.cursor, limit: PAGE_SIZE });
    const { total } = await get("sources", { ...wanted, count: true, limit: 1 });
    list = [
      total > 0 && h("div.card-top", note(`${count(total, "source")} to list.`),
        button("Download as CSV", () => download(wanted).catch((error) => toast(explain(error))))),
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
    h("div.ticked", tickBox(source), titled(sourceLink(source.id, source.name), readableSite(source.site))),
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
    h("label", "Language", h("input", { name: "language", value: wanted.language, placeholder: "German", list: "languages" })),
    Object.entries(MORE_FILTERS).map(([name, label]) =>
      h("label", label, h("input", { name, value: wanted[name], placeholder: name === "min_score" ? "0 to 1" : "2025-01-31" }))),
    ["crawl", "topic", "max_score", "before"].map((name) => wanted[name] && h("label", name.replace("_", " "), h("input", { name, value: wanted[name] }))),
    h("datalist", { id: "languages" }, [...languages].map((code) => h("option", { value: code }, languageName(code)))),
    h("div.actions", h("button.primary", "Filter"), Object.values(wanted).some(Boolean) && h("a.button", { href: "#/sources" }, "Clear")));
}
