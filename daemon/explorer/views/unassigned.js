import { get } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { emptyStore } from "../notices.js";
import { heading, listCard, note, PAGE_SIZE, pager, sourceList } from "../parts.js";

export async function unassigned(route) {
  const query = { unassigned: true, order: "newest", cursor: route.query.cursor, limit: PAGE_SIZE };
  const [status, { sources, next_cursor }] = await Promise.all([get("status"), get("sources", query)]);
  if (!status.pages) return [heading("Unassigned sources"), emptyStore()];
  const advice = sources[0]?.state === "awaiting_rebuild"
    ? "The first rebuild will place them."
    : `${status.domains ? "Tick some to pin them. " : ""}Those on a topic that several sites share become a domain at a rebuild.`;
  return [
    heading("Unassigned sources", {
      about: status.unassigned > 0 && `${count(status.unassigned, "source")} with no domain. ${advice}`,
      actions: status.unassigned > 0 && status.domains > 0 && h("a.button", { href: "#/review" }, "Review one at a time"),
    }),
    listCard("Newest first",
      sources.length ? sourceList(sources) : note("No source is without a domain."),
      pager(route, next_cursor)),
  ];
}
