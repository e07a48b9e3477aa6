import { get, getAll } from "../api.js";
import { h } from "../dom.js";
import { editButton, merge, name, unmerge, unname } from "../edits.js";
import { count } from "../format.js";
import { domainLink } from "../links.js";
import {
  card, columns, heading, listCard, note, PAGE_SIZE, pager, similarityBars, sourceList, tabs, timeline, words,
} from "../parts.js";

export async function domain(place, asked) {
  const { kind, cursor } = place.query;
  const [found, members, map, edits] = await Promise.all([
    get(`domains/${asked}`), get(`domains/${asked}/sources`, { kind, cursor, limit: PAGE_SIZE }),
    get("domains/map"), get("edits"),
  ]);
  const { id } = found;
  const events = await getAll("history", { domain: id }, "events");
  const labels = new Map([
    ...events.map((event) => [event.domain, event.label]),
    ...map.domains.map(({ id, label }) => [id, label]),
  ]);
  const near = map.domains.find((other) => other.id === id)?.neighbours.filter(isWorthShowing) ?? [];
  const parts = edits.merges.filter(({ into }) => into === id);
  const typical = found.typical_sources.slice(0, 3);
  return [
    heading(found.label, {
      domain: id,
      trail: [h("a", { href: "#/domains" }, "Domains"), `Domain ${id}`],
      about: [`${count(found.size, "source")}.`, Number(asked) !== id && ` Domain ${asked} was merged into this one.`],
      actions: [
        editButton(found.name ? "Rename…" : "Name…", () => name(found)),
        found.name && editButton("Remove name", () => unname(found)),
        map.domains.length > 1 && editButton("Merge…", () => merge(found, near[0]?.id)),
      ],
    }),
    h("div.columns.even", card("Terms", words(found.terms)), card("Common fields", words(found.field_labels))),
    columns(
      [
        typical.length > 0 && card("Most typical", sourceList(typical, { withDomain: false })),
        listCard("Sources",
          tabs(place, "kind", { "": "All", structured: "Structured", keyword: "Keyword" }),
          members.sources.length ? sourceList(members.sources, { withDomain: false }) : note("It has no such source."),
          pager(place, members.next_cursor)),
      ],
      [
        parts.length > 0 && card("Merged into it", parts.map((part) =>
          h("div.card-top", h("bdi", labels.get(part.domain) ?? `domain ${part.domain}`), editButton("Separate", () => unmerge(part))))),
        near.length > 0 && card("Nearest domains", similarityBars(near.map(({ id, similarity }) => [id, similarity]), labels)),
        card("History", timeline(events, (event) => describe(event, id, labels))),
      ]),
  ];
}

const isWorthShowing = ({ similarity }) => similarity >= 0.005;

function describe({ change, domain, other, cause }, id, labels) {
  const link = (to) => domainLink(to, labels.get(to));
  const what = domain === id
    ? { born: "Born", ended: "Ended", split: ["Split from ", link(other)], merged: ["Merged into ", link(other)] }
    : { split: [link(domain), " split from it"], merged: [link(domain), " was merged into it"] };
  return [what[change], cause === "operator" && ", by an edit"];
}
