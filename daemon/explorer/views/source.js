import { get } from "../api.js";
import { h } from "../dom.js";
import { blockPath, editButton, pin, unlist, unpin } from "../edits.js";
import { count } from "../format.js";
import { crawledLink, domainLink, siteLink } from "../links.js";
import { card, columns, heading, note, sourceList, timeline } from "../parts.js";
import { fieldsCard, requestCard } from "../query_cards.js";
import { reasonCard } from "../reason_card.js";

const SIMILAR_SHOWN = 6;
const CAUSES = {
  arrival: "On arrival", meaning: "By its meaning", recrawl: "When its text changed",
  rebuild: "By a rebuild", operator: "By an edit",
};

export async function source(_, id) {
  const [found, { events }, { domains }, similar] = await Promise.all([
    get(`sources/${id}`), get(`sources/${id}/history`), get("domains"),
    get(`sources/${id}/similar`, { limit: SIMILAR_SHOWN }),
  ]);
  const labels = new Map(domains.map(({ id, label }) => [id, label]));
  const isPinned = found.state === "pinned";
  return [
    heading(found.name, {
      trail: [siteLink(found.site), `Source ${found.id}`],
      about: [found.description && [h("bdi", found.description), h("br")], crawledLink(found.url)],
      actions: [
        domains.length > 0 && editButton(isPinned ? "Pin elsewhere…" : "Pin to a domain…", () => pin([found])),
        isPinned && editButton("Unpin", () => unpin([found])),
        editButton("Reject", () => unlist(`sources/${found.id}/rejection`, "Rejected. It is on no list now.", "#/sources")),
        editButton("Block its site", () => unlist(blockPath(found.site), "Blocked. Its sources are on no list now.", "#/sources")),
      ],
    }),
    Number(id) !== found.id && h("p.notice", `Source ${id} turned out to be this one.`),
    columns(
      [requestCard(found), await fieldsCard(found), similarCard(similar.sources), pagesCard(found)],
      [await reasonCard(found), card("History", timeline(events, (event) => describe(event, labels)))]),
  ];
}

function similarCard(sources) {
  return sources.length > 0 && card("Similar sources", note("The nearest in meaning, on other sites."), sourceList(sources));
}

function pagesCard({ pages, page_count }) {
  const list = (urls) => h("ul.lines", urls.map((url) => h("li", crawledLink(url))));
  return card(`On ${count(page_count, "page")}`,
    list(pages.slice(0, 5)),
    pages.length > 5 && h("details", h("summary", `${pages.length - 5} more`), list(pages.slice(5))));
}

function describe({ cause, state, domain }, labels) {
  if (cause === "removal") return "Its last page was removed";
  if (cause === "union") return "Another source turned out to be this one";
  if (!domain) return `${CAUSES[cause]}, left with no domain`;
  return [`${CAUSES[cause]}, ${state === "pinned" ? "pinned to" : "put in"} `, domainLink(domain, labels.get(domain))];
}
