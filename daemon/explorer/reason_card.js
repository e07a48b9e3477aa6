// Why a source is in its domain, or in none.

import { get } from "./api.js";
import { h } from "./dom.js";
import { domainLink, provisionalTag, sourceLink } from "./links.js";
import { card, note, similarityBars, titled, words } from "./parts.js";

export async function reasonCard(found) {
  const { state, domain, nearest_domains: nearest } = found;
  const explained = domain ? nearest.find(({ id }) => id === domain) : nearest[0];
  const others = nearest.filter((other) => other !== explained);
  const members = await Promise.all((explained?.members ?? []).map((id) => get(`sources/${id}`)));
  const bars = (some) => similarityBars(some.map(({ id, score }) => [id, score]), new Map(some.map(({ id, label }) => [id, label])));
  const isProvisional = found.provisional && (state === "assigned" || state === "no_fit");
  return card(domain ? "Why it is there" : "Why it has no domain",
    isProvisional && h("p", provisionalTag(), " This rests on words alone, and may change once its meaning is known."),
    h("p", reason(found)),
    !domain && explained && h("h3", "Nearest domain"),
    explained ? bars([explained]) : domain && h("p", domainLink(domain, found.domain_label)),
    domain && explained?.part && note(`It is nearest to the part that was domain ${explained.part} before a merge.`),
    members.length > 0 && [
      h("h3", "Members like it in meaning"),
      h("ul.lines", members.map(({ id, name, site }) => h("li", titled(sourceLink(id, name), site)))),
    ],
    explained?.terms.length > 0 && [h("h3", "Words that matched"), words(explained.terms)],
    others.length > 0 && [h("h3", "Other near domains"), bars(others)]);
}

function reason({ state, domain, nearest_domains: [nearest] }) {
  const isNearest = nearest?.id === domain;
  return {
    assigned: isNearest
      ? "Of all the domains, it is nearest to this one."
      : "Another domain scores higher, but an edit or the last rebuild's grouping holds it here.",
    pinned: `It was pinned here, and stays whatever its page says. ${isNearest ? "This is also its nearest domain." : ""}`,
    no_fit: "No domain is near enough. A rebuild may make one, once there are more sources like it.",
    awaiting_rebuild: "No domains have been built yet. The first rebuild will place it.",
  }[state];
}
