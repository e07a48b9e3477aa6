// Keeping a view current, without moving anything that the reader is using.

import { h, setChildren } from "./dom.js";
import { sentence } from "./format.js";
import { UNREACHABLE } from "./notices.js";

const PAUSE_MS = 3000;
const outage = document.getElementById("outage");

/** Call `update` until the view is left, except while the tab is hidden. */
export async function poll(signal, update) {
  signal.addEventListener("abort", () => (outage.hidden = true));
  while (await new Promise((wake) => setTimeout(() => wake(!signal.aborted), PAUSE_MS))) {
    if (document.hidden) continue;
    try {
      await update();
      outage.hidden = true;
    } catch (error) {
      if (error.status === undefined) throw error;
      const text = `${error.status ? sentence(error.message) : UNREACHABLE} This page keeps trying.`;
      if (outage.textContent !== text) outage.textContent = text;
      outage.hidden = signal.aborted;
    }
  }
}

/** A box whose `show` replaces its content, unless it holds the focus or selected text. */
export function region() {
  const element = h("div.region");
  function show(...content) {
    const selection = getSelection();
    const isSelected = !selection.isCollapsed && selection.containsNode(element, true);
    if (isSelected || element.contains(document.activeElement)) return;
    const fresh = h("div.region", content);
    if (!fresh.isEqualNode(element)) setChildren(element, [...fresh.childNodes]);
  }
  return { element, show };
}
