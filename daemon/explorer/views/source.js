import { get } from "../api.js";
import { h } from "../dom.js";
import { editButton, pin, unpin } from "../edits.js";
import { ago, count, number } from "../format.js";
import { crawledLink, domainLink, siteLink, tag } from "../links.js";
import { card, columns, facts, heading, note, similarityBars, table, timeline, titled, words } from "../parts.js";

const OPTIONS_SHOWN = 8;
const CAUSES = { arrival: "On arrival", rebuild: "By a rebuild", operator: "By an edit" };

export async function source(_, id) {
  const [found, { events }, { domains }] = await Promise.all([
    get(`sources/${id}`), get(`sources/${id}/history`), get("domains"),
  ]);
  const labels = new Map(domains.map(({ id, label }) => [id, label]));
  const isPinned = found.state === "pinned";
  return [
    heading(found.title || found.url, {
      trail: [siteLink(found.site), `Source ${found.id}`],
      about: crawledLink(found.url),
      actions: [
        domains.length > 0 && editButton(isPinned ? "Pin elsewhere…" : "Pin to a domain…", () => pin(found)),
        isPinned && editButton("Unpin", () => unpin(found)),
      ],
    }),
    columns(
      [formCard(found), pagesCard(found)],
      [reasonCard(found, labels), card("History", timeline(events, (event) => describe(event, labels)))]),
  ];
}

function formCard({ method, action, kind, first_seen, fields }) {
  const rows = fields.map((field) => [
    titled(h("bdi", field.label || "No label"), field.name && h("code", field.name)),
    tag(field.type),
    field.options.length ? options(field.options) : field.value && h("code", field.value),
  ]);
  return card("The form",
    facts({ Sends: [tag(method.toUpperCase()), " ", crawledLink(action)], Kind: kind, "First seen": ago(first_seen) }),
    table(["Field", "Type", "Values"], rows));
}

function options(all) {
  const texts = all.map((option) => option.text || option.value).filter(Boolean);
  const rest = texts.slice(OPTIONS_SHOWN);
  return [
    words(texts.slice(0, OPTIONS_SHOWN), ""),
    rest.length > 0 && h("details", h("summary", `${number(rest.length)} more`), words(rest)),
  ];
}

function pagesCard({ pages, page_count }) {
  const list = (urls) => h("ul.lines", urls.map((url) => h("li", crawledLink(url))));
  return card(`On ${count(page_count, "page")}`,
    list(pages.slice(0, 5)),
    pages.length > 5 && h("details", h("summary", `${pages.length - 5} more`), list(pages.slice(5))));
}

function reasonCard(found, labels) {
  const { state, domain, score, runner_up, runner_up_score, terms } = found;
  const reasons = {
    assigned: "Its words are nearest to those of this domain.",
    pinned: "It was pinned here, and stays whatever its words say.",
    no_fit: "No domain is near enough. A rebuild may make one, once there are more sources like it.",
    awaiting_rebuild: "There are no domains yet. The first rebuild will place it.",
  };
  const similarity = (id, value) => similarityBars([[id, value]], labels);
  return card(domain ? "Why it is there" : "Why it has no domain",
    h("p", reasons[state]),
    state === "assigned" ? similarity(domain, score) : domain && h("p", domainLink(domain, found.domain_label)),
    state === "no_fit" && facts({ "Best similarity": score.toFixed(2) }),
    terms.length > 0 && [h("h3", "Words that matched"), words(terms)],
    runner_up && runner_up !== domain && [h("h3", "Runner-up"), similarity(runner_up, runner_up_score)],
    score !== null && note("Similarity runs from 0 to 1. It is not a probability."));
}

function describe({ cause, state, domain }, labels) {
  if (cause === "removal") return "Its last page was removed";
  if (!domain) return `${CAUSES[cause]}, left with no domain`;
  return [`${CAUSES[cause]}, ${state === "pinned" ? "pinned to" : "put in"} `, domainLink(domain, labels.get(domain))];
}
