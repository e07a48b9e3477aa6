// What is wrong with the daemon, what it has yet to do, and whether it is working by words or by meaning.

import { h } from "./dom.js";
import { count, sentence } from "./format.js";
import { siteLink } from "./links.js";

const SITES_NAMED = 5;
export const ABOUT_TRAPS = "A trap has more different forms than a site may have sources, so its further forms are left out.";

// A model that can't be had is among the status's problems, with the cause.
export function statusNotices(status) {
  const { encoder, backlog } = status.meaning;
  const waiting = backlog > 0 && encoder !== "off"
    && ` Meaning is awaited for ${count(backlog, "source")}, placed by words until then.`;
  const method = methodOf(status);
  return [
    status.problems.map((problem) => h("p.warning", sentence(problem))),
    (method || waiting) && h("p.notice", method, waiting),
    blockNotice(status.withheld.filter(({ bot_check, refused }) => bot_check + refused > 0)),
    status.dormant_edits > 0 && h("p.notice", h("a", { href: "#/edits" }, count(status.dormant_edits, "edit")), " can't apply now, and will again when its sources are back."),
    trapNotice(status.traps),
    reextractionNotice(status.reextraction),
  ];
}

function blockNotice(sites) {
  const named = sites.slice(0, SITES_NAMED).map(({ site, bot_check, refused }) => `${site} (${count(bot_check + refused, "URL")})`);
  return sites.length > 0 && h("p.notice",
    `The crawler met bot checks or refusals on ${named.join(", ")}${sites.length > SITES_NAMED ? " and other sites" : ""}. `,
    "Pages that it fetched there earlier are kept.");
}

function trapNotice(traps) {
  const named = traps.slice(0, SITES_NAMED).map((site, at) => [at > 0 && ", ", siteLink(site)]);
  return traps.length > 0 && h("p.warning",
    traps.length > 1 ? "These sites are traps: " : "This site is a trap: ", named,
    traps.length > SITES_NAMED && [" and others, which ", h("code", "formgrove sites"), " marks"], `. ${ABOUT_TRAPS}`);
}

function reextractionNotice({ queued, awaiting_fetch }) {
  return queued + awaiting_fetch > 0 && h("p.notice",
    queued > 0 && `Stored HTML is being read again, with ${count(queued, "page")} to go. `,
    awaiting_fetch > 0 && `A new fetch is awaited for ${count(awaiting_fetch, "page")} with no stored HTML. `,
    "Until then, a source may be listed twice, or not say how to query it.");
}

function methodOf({ meaning: { encoder, model, in_use }, sources, unassigned }) {
  if (encoder === "off") {
    return ["Working by words alone, since the daemon was started with ", h("code", "--model none"), "."];
  }
  if (encoder === "starting") return ["Loading the model ", h("code", model), "."];
  if (encoder === "fetching") return ["Fetching the model ", h("code", model), ", and working by words until it is ready."];
  if (encoder === "ready" && !in_use && sources > unassigned) {
    return "The model is ready, but has no part in these domains yet. A rebuild brings it in, once the sources are encoded.";
  }
  return null;
}
