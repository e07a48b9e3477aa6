// Pinning sources, and the running count of what this tab's picks have changed.

import { send } from "./api.js";
import { count, number } from "./format.js";

/** For each picked source, its domain before the first pick and its domain now. */
const picks = new Map();

/** Pin `{id, state, domain}` sources to a domain, or unpin them with null. Resolves to the undo. */
export async function setPins(sources, domain) {
  const before = sources.map(({ id }) => picks.get(id));
  await send("POST", "pins", { pins: sources.map((source) => ({ source: source.id, domain, was: pinOf(source) })) });
  sources.forEach((source, at) => record(source.id, domain && { from: before[at] ? before[at].from : source.domain, to: domain }));
  return async () => {
    await send("POST", "pins", { pins: sources.map((source) => ({ source: source.id, domain: pinOf(source), was: domain })) });
    sources.forEach(({ id }, at) => record(id, before[at]));
  };
}

const pinOf = ({ state, domain }) => (state === "pinned" ? domain : null);
const record = (id, pick) => (pick ? picks.set(id, pick) : picks.delete(id));

export function tally() {
  const all = [...picks.values()];
  const placed = all.filter(({ from }) => !from).length;
  const confirmed = all.filter(({ from, to }) => from === to).length;
  return { placed, moved: all.length - placed - confirmed, confirmed };
}

export function tallyInWords() {
  const { placed, moved, confirmed } = tally();
  return `${count(picks.size, "pick")} so far: ${number(placed)} given a domain, ${number(moved)} moved, ${number(confirmed)} confirmed.`;
}
