import { get, getAll } from "../api.js";
import { h } from "../dom.js";
import { editButton, merge, name, undeclare, unmerge, unname } from "../edits.js";
import { count, number } from "../format.js";
import { languageMix } from "../languages.js";
import { domainLink, tag, topicLink } from "../links.js";
import {
  card, columns, heading, listCard, note, PAGE_SIZE, pager, similarityBars, sourceList, table, tabs, timeline, titled, words,
} from "../parts.js";
import { queryCard } from "../query_form.js";
import { rebuildNotice } from "../rebuild_notice.js";
import { above, topics } from "./topics.js";

const ATTRIBUTES_SHOWN = 6;
const EMPTY_TOPIC = "A declared domain takes only sources that are about its topic, and stays listed while it has none. You can also pin one here.";

export async function domain(route, asked) {
  const { kind, cursor } = route.query;
  // The status comes first, so that "not rebuilding" never goes with the sources from before.
  const status = await get("status");
  const found = await get(`domains/${asked}`);
  if (found.level !== "domain") return topics(route, asked);
  const [tree, members, map, edits, fields] = await Promise.all([
    get("topics"), get(`domains/${asked}/sources`, { kind, cursor, limit: PAGE_SIZE }),
    get("domains/map"), get("edits"), get(`domains/${asked}/fields`),
  ]);
  const { id } = found;
  const events = await getAll("history", { domain: id }, "events");
  const labels = new Map([
    ...events.map((event) => [event.domain, event.label]),
    ...map.domains.map(({ id, label }) => [id, label]),
  ]);
  const byId = new Map(tree.topics.map((topic) => [topic.id, topic]));
  const near = map.domains.find((other) => other.id === id)?.neighbours.filter(isWorthShowing) ?? [];
  const parts = edits.merges.filter(({ into }) => into === id);
  const typical = found.typical_sources.slice(0, 3);
  const topic = edits.declared.find((declared) => declared.domain === id)?.topic;
  return [
    heading(found.label, {
      domain: id,
      trail: [h("a", { href: "#/domains" }, "Domains"), ...above(found, byId).map(topicLink), `Domain ${id}`],
      about: [
        found.declared && [tag("declared"), " "],
        `${count(found.size, "source")}.`,
        topic && [" It gathers those about “", h("bdi", topic), "”."],
        Number(asked) !== id && ` Domain ${asked} was merged into this one.`,
      ],
      actions: [
        editButton(found.name ? "Rename…" : "Name…", () => name(found)),
        found.name && editButton("Remove name", () => unname(found)),
        map.domains.length > 1 && editButton("Merge…", () => merge(found, near.map(({ id }) => id))),
        found.declared && editButton("Undeclare…", () => undeclare(found)),
      ],
    }),
    found.declared && status.rebuilding && rebuildNotice(route.signal, "A rebuild is gathering its sources."),
    found.size > 0 && h("div.columns.even", card("Terms", words(found.terms)), card("Common fields", words(found.field_labels))),
    found.size > 0 && queryCard(fields),
    fields.attributes.length > 0 && attributesCard(route, fields),
    columns(
      [
        typical.length > 0 && card("Most typical", sourceList(typical, { withDomain: false })),
        !found.size && card("No sources", h("p", found.declared ? EMPTY_TOPIC : "They are gone or scattered. Its edits are kept, and apply again when they are back.")),
        found.size > 0 && listCard("Sources",
          tabs(route, "kind", { "": "All", structured: "Structured", keyword: "Keyword" }),
          members.sources.length ? sourceList(members.sources, { withDomain: false }) : note("It has no such source."),
          pager(route, members.next_cursor)),
      ],
      [
        found.children.length > 0 && card("Narrower topics", h("ul.lines", found.children.map((child) =>
          byId.has(child) && h("li", topicLink(byId.get(child)), ` (${number(byId.get(child).size)})`)))),
        parts.length > 0 && card("Merged into it", parts.map((part) =>
          h("div.card-top", h("bdi", labels.get(part.domain) ?? `domain ${part.domain}`), part.dormant && tag("dormant"), editButton("Separate", () => unmerge(part))))),
        Object.keys(found.languages).length > 0 && card("Languages", languageMix(found)),
        near.length > 0 && card("Nearest domains", similarityBars(near.map(({ id, similarity }) => [id, similarity]), labels)),
        card("History", timeline(events, (event) => describe(event, id, labels))),
      ]),
  ];
}

function attributesCard(route, { domain, attributes, estimated }) {
  const shown = route.query.attributes ? attributes : attributes.slice(0, ATTRIBUTES_SHOWN);
  const some = (texts) => texts.slice(0, 5).map((text, at) => [at > 0 && " · ", h("bdi", text)]);
  const rows = shown.map(({ id, name, sources, labels, values }) =>
    [titled(h("bdi", name), `attribute ${id}`), `${estimated ? "about " : ""}${number(sources)}`, h("span", some(labels)), h("span", some(values))]);
  return card("Attributes",
    attributes.length > ATTRIBUTES_SHOWN
      && tabs(route, "attributes", { "": "Commonest", all: `All ${attributes.length}` }, "Attributes to show"),
    table(["Attribute", "Sources", "Labels", "Values"], rows, ["Sources"]));
}

const isWorthShowing = ({ similarity }) => similarity >= 0.005;

function describe({ change, domain, other, cause }, id, labels) {
  const link = (to) => domainLink(to, labels.get(to));
  const what = domain === id
    ? { born: "Born", ended: "Ended", split: ["Split from ", link(other)], merged: ["Merged into ", link(other)] }
    : { split: [link(domain), " split from it"], merged: [link(domain), " was merged into it"] };
  return [what[change], cause === "operator" && ", by an edit"];
}
