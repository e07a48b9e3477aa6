// Keeping a view current, without disturbing the reader's focus or selection.

import { h } from "./dom.js";
import { explain } from "./errors.js";

export const PAUSE_MS = 3000;
const outage = document.getElementById("outage");

/** Call `update` until the view is left, except while the tab is hidden. `showLive` hears if it worked. */
export async function poll(signal, update, showLive) {
  signal.addEventListener("abort", () => (outage.hidden = true));
  while (await new Promise((wake) => setTimeout(() => wake(!signal.aborted), PAUSE_MS))) {
    if (document.hidden) continue;
    const error = await update().then(() => null, (error) => error);
    if (signal.aborted) return;
    if (error && error.status === undefined) console.error(error);
    const text = error ? `${explain(error)} This page keeps trying.` : "";
    if (outage.textContent !== text) outage.textContent = text;
    outage.hidden = !error;
    showLive?.(!error);
  }
}

/** A box whose `show` changes only what differs. Its content can have no listeners. */
export function region() {
  const element = h("div.region");
  function show(...content) {
    const hadFocus = element.contains(document.activeElement);
    patchChildren(element, h("div.region", content));
    if (hadFocus && !element.contains(document.activeElement)) {
      (element.querySelector("a") ?? document.querySelector("h1")).focus({ preventScroll: true });
    }
  }
  return { element, show };
}

/** Nodes with the same identity stand for the same thing, so a link never changes under the focus. */
const identity = (node) => [node.nodeName, ...["class", "href", "data-key"].map((name) => node.getAttribute?.(name))].join();

function patchChildren(parent, fresh) {
  const old = [...parent.childNodes];
  for (const wanted of [...fresh.childNodes]) {
    const at = old.findIndex((node) => identity(node) === identity(wanted));
    if (at < 0) {
      parent.insertBefore(wanted, old[0] ?? null);
      continue;
    }
    for (const passed of old.splice(0, at)) passed.remove();
    patch(old.shift(), wanted);
  }
  for (const rest of old) rest.remove();
}

function patch(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeType === Node.TEXT_NODE) {
    node.data = wanted.data;
    return;
  }
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) {
    if (name === "style") node.style.cssText = value; // The page's policy forbids setting the attribute.
    else node.setAttribute(name, value);
  }
  patchChildren(node, wanted);
}
