import { h } from "./dom.js";
import { readableSite } from "./hosts.js";

const GOLDEN_ANGLE = 137.508;

/** A domain's colour follows from its id alone, and near ids get far hues. */
export const hueOf = (id) => ({ "--hue": ((id * GOLDEN_ANGLE + 15) % 360).toFixed(1) });

export function domainLink(id, label) {
  const text = label ?? `domain ${id}`;
  return h("a.domain.tinted", { href: `#/domains/${id}`, ...hueOf(id) }, h("bdi", text));
}

export const siteLink = (site) => h("a", { href: `#/sites/${encodeURIComponent(site)}` }, readableSite(site));
export const topicLink = ({ id, label }) => h("a", { href: `#/topics/${id}` }, h("bdi", label));
export const sectionLink = ({ id, label }) => h("a", { href: `#/sections/${id}` }, h("bdi", label));
export const sourceLink = (id, text) => h("a", { href: `#/sources/${id}` }, h("bdi", text));

/** A crawled address is a link only if it is http or https. */
export function crawledLink(url) {
  if (!/^https?:\/\//i.test(url)) return h("span.url", url);
  return h("a.url", { href: url, rel: "noreferrer", target: "_blank" }, url);
}

/** Where a source stands: its domain, or why it has none. */
export function domainState({ state, domain, domain_label, provisional }) {
  const mark = provisional && provisionalTag();
  if (domain) return [domainLink(domain, domain_label), state === "pinned" ? tag("pinned") : mark];
  const reasons = { no_fit: "fits no domain", awaiting_rebuild: "awaits a rebuild" };
  return [h("span.domain.none", reasons[state] ?? "no search form"), state === "no_fit" && mark];
}

export const tag = (text) => h("span.tag", text);
export const provisionalTag = () =>
  h("span.tag.alarm", { title: "Placed by its words alone, until its meaning is known" }, "provisional");
export const trapTag = () =>
  h("span.tag.alarm", { title: "It has more forms than a site may have sources" }, "trap");
