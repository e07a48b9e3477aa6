// The pieces that several views are made of.

import { queryString } from "./api.js";
import { h } from "./dom.js";
import { ago, number } from "./format.js";
import { readableSite } from "./hosts.js";
import { domainLink, hueOf, provisionalTag, sourceLink, domainState, tag } from "./links.js";

export const PAGE_SIZE = 50;

export function heading(title, { trail = [], about, actions, domain } = {}) {
  const crumbs = trail.map((link) => h("li", link));
  return h("header.heading",
    h("div",
      crumbs.length > 0 && h("nav", { "aria-label": "Breadcrumb" }, h("ol.trail", crumbs)),
      h(domain ? "h1.tinted" : "h1", { tabindex: -1, ...(domain && hueOf(domain)) }, h("bdi", title)),
      about && h("p.about", about)),
    actions && h("div.actions", actions));
}

export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const columns = (wide, narrow) => h("div.columns", h("div", wide), h("div", narrow));
export const note = (...content) => h("p.note", content);
export const command = (text) => h("pre", h("code", text));
export const button = (text, click) => h("button", { type: "button", click }, text);

export function words(list, otherwise = "None.") {
  return list.length ? h("ul.words", list.map((word) => h("li", h("bdi", word)))) : note(otherwise);
}

/** Takes `{name: value}`, and leaves out those with no value. */
export function facts(values) {
  const given = Object.entries(values).filter(([, value]) => value);
  return h("dl.facts", given.map(([name, value]) => [h("dt", name), h("dd", value)]));
}

export function bar(share, domain) {
  const style = { "--share": share, ...(domain && hueOf(domain)) };
  return h(domain ? "span.bar.tinted" : "span.bar", { "aria-hidden": "true", ...style });
}

export function score(value, domain, title = "Score: its similarity to the domain, from 0 to 1") {
  if (value === null) return null;
  return h("span.score", { title }, bar(value, domain), value.toFixed(2));
}

/** Takes rows of `{id, label, value}`. A full bar is the largest value, unless `full` is given. */
export function domainBars(rows, { show = number, full } = {}) {
  const largest = full ?? Math.max(1, ...rows.map((row) => row.value));
  return h("ul.bars", rows.map(({ id, label, value }) =>
    h("li", domainLink(id, label), h("span", show(value)), bar(value / largest, id))));
}

/** Takes `[domain id, similarity]` pairs, and a map of labels. */
export function similarityBars(pairs, labels) {
  const rows = pairs.map(([id, value]) => ({ id, label: labels.get(id), value }));
  return h("div.scored", domainBars(rows, { full: 1, show: (value) => value.toFixed(2) }));
}

/** Columns named in `numeric` are set to the right. On a narrow screen, each row is a block. */
export function table(names, rows, numeric = []) {
  const kind = (at) => (numeric.includes(names[at]) ? ".number" : "");
  return h("table",
    h("thead", h("tr", names.map((name, at) => h(`th${kind(at)}`, { scope: "col" }, name)))),
    h("tbody", rows.map((cells) =>
      h("tr", cells.map((cell, at) => h(`td${kind(at)}`, { "data-name": names[at] }, cell))))));
}

export const titled = (title, below) => h("div.titled", title, h("small", below));

/** Selects a source for `selection.js`. One that awaits the first rebuild has no domain to go to. */
export function tickBox({ id, name, state, domain }) {
  return state !== "awaiting_rebuild" && h("input.tick", {
    type: "checkbox", value: id, "data-state": state, "data-domain": domain,
    "aria-label": `Select ${name}`, title: "Select, then press Enter to pin",
  });
}

/** A source that was found by meaning shows that `similarity`, and any other its domain's score. */
export function sourceList(sources, { withDomain = true } = {}) {
  return h("ul.sources", sources.map((source) =>
    h("li", { "data-key": source.id },
      tickBox(source),
      titled(sourceLink(source.id, source.name), [readableSite(source.site), " · ", ago(source.first_seen)]),
      !withDomain && (source.state === "pinned" ? tag("pinned") : source.provisional && provisionalTag()),
      withDomain && h("div.domain-state", domainState(source)),
      "similarity" in source ? score(source.similarity, null, "Likeness in meaning, up to 1") : score(source.score, source.domain))));
}

/** Links that change one query parameter. `choices` is `{value: text}`. */
export function tabs({ path, query }, name, choices, label = `Filter by ${name}`) {
  return h("nav.tabs", { "aria-label": label }, Object.entries(choices).map(([value, text]) =>
    h("a", {
      href: `#${path}${queryString({ ...query, cursor: null, [name]: value })}`,
      "aria-current": (query[name] ?? "") === value && "true",
    }, text)));
}

/** Each page of a list has an address, so Back is "previous" and the document stays small. */
export function pager({ path, query }, nextCursor) {
  const link = (cursor, text) =>
    h("a.button", { href: `#${path}${queryString({ ...query, cursor })}`, rel: cursor && "next" }, text);
  if (!query.cursor && !nextCursor) return null;
  return h("nav.pager", { "aria-label": "Pages" },
    query.cursor && link(null, "First page"), nextCursor && link(nextCursor, "Next page"));
}

/** A card that takes the focus when only its page or filter has changed. */
export function listCard(title, ...content) {
  // The pager stands below the list too, which is many presses of Tab away.
  const next = content.at(-1)?.querySelector?.(".pager [rel=next]");
  const top = next ? h("div.card-top", h("h2", title), h("a", { href: next.hash }, "Next ›")) : h("h2", title);
  return h("section.card", { tabindex: -1, "data-list": true, "aria-label": title }, top, content);
}

/** Takes `{at, generation}` events, the oldest first, and shows the newest first. */
export function timeline(events, describe) {
  if (!events.length) return note("Nothing has happened to it yet.");
  const lines = events.slice(-PAGE_SIZE).reverse().map((event) =>
    h("li", titled(h("span", describe(event)), [ago(event.at), ` · generation ${event.generation}`])));
  return [h("ol.timeline", lines), events.length > PAGE_SIZE && note(h("code", "formgrove history"), " has the rest.")];
}
