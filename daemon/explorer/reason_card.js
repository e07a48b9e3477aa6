// Why a source is in its domain, or in none.

import { get } from "./api.js";
import { h } from "./dom.js";
import { domainLink, provisionalTag, sourceLink } from "./links.js";
import { card, facts, note, similarityBars, titled, words } from "./parts.js";

const REASONS = {
  assigned: "Of all the domains, it is nearest to this one.",
  pinned: "It was pinned here, and stays whatever its page says.",
  no_fit: "No domain is near enough. A rebuild may make one, once there are more sources like it.",
  awaiting_rebuild: "No domains have been built yet. The first rebuild will place it.",
};

export async function reasonCard(found, labels) {
  const { state, domain, score, runner_up, runner_up_score, terms } = found;
  const members = await Promise.all(found.nearest_members.map((id) => get(`sources/${id}`)));
  const similarity = (id, value) => similarityBars([[id, value]], labels);
  const isProvisional = found.provisional && (state === "assigned" || state === "no_fit");
  return card(domain ? "Why it is there" : "Why it has no domain",
    isProvisional && h("p", provisionalTag(), " This rests on words alone, and may change once its meaning is known."),
    h("p", REASONS[state]),
    state === "assigned" ? similarity(domain, score) : domain && h("p", domainLink(domain, found.domain_label)),
    state === "no_fit" && score > 0 && facts({ "Best similarity": score.toFixed(2) }),
    members.length > 0 && [
      h("h3", state === "assigned" ? "Members like it in meaning" : "Members of the nearest domain"),
      h("ul.lines", members.map(({ id, title, url, site }) => h("li", titled(sourceLink(id, title || url), site)))),
    ],
    terms.length > 0 && [h("h3", "Words that matched"), words(terms)],
    runner_up && runner_up !== domain && [h("h3", "Runner-up"), similarity(runner_up, runner_up_score)],
    score > 0 && note("Similarity runs from 0 to 1. It is not a probability."));
}
