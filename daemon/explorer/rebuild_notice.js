// Saying that a running rebuild will change a view, and then that it has ended.

import { get } from "./api.js";
import { h, setChildren } from "./dom.js";
import { poll } from "./live.js";
import { button } from "./parts.js";
import { go } from "./router.js";

export function rebuildNotice(signal, text) {
  const notice = h("div.notice.card-top", { "aria-live": "polite" }, text);
  let hasEnded = false;
  poll(signal, async () => {
    if (hasEnded || (await get("status")).rebuilding) return;
    hasEnded = true;
    setChildren(notice, "The rebuild has ended.", button("Show the result", () => go()));
  });
  return notice;
}
