// Asking all of a domain's sources at once: a form of its attributes, and each source's request.

import { queryString, send } from "./api.js";
import { h, setChildren } from "./dom.js";
import { explain } from "./errors.js";
import { count } from "./format.js";
import { readableSite } from "./hosts.js";
import { crawledLink, sourceLink, tag } from "./links.js";
import { button, card, note, PAGE_SIZE, titled } from "./parts.js";
import { template } from "./query_cards.js";

const BOXES_SHOWN = 6;

export function queryCard({ domain, attributes }) {
  const results = h("div", { "aria-live": "polite" });
  const box = ({ id, name, values }) => h("label", h("bdi", name),
    h("input", { name: id, list: `values-${id}`, autocomplete: "off" }),
    h("datalist", { id: `values-${id}` }, values.map((value) => h("option", { value }))));
  const boxes = [{ id: "keywords", name: "Keywords", values: [] }, ...attributes.filter(({ name }) => name !== "Keywords")].map(box);

  async function show(values, cursor) {
    try {
      const { requests, skipped, next_cursor } = await send("POST", `domains/${domain}/queries${queryString({ cursor, limit: PAGE_SIZE })}`, { values });
      const site = ({ source, site }) => sourceLink(source, readableSite(site));
      setChildren(results,
        note(`${requests.length} of these ${count(requests.length + skipped.length, "source")} can take it. Nothing is sent until you open or run a request.`),
        h("ul.requests", requests.map((request) => h("li", titled(h("b", site(request), " ", !request.exact && tag("loose")), request.notes.join("; ")), howToSend(request)))),
        skipped.length > 0 && h("details", h("summary", `${skipped.length} can't`), h("ul.lines", skipped.map((one) => h("li", titled(site(one), one.reason))))),
        next_cursor && button("Next sources", () => show(values, next_cursor)));
    } catch (error) {
      setChildren(results, h("p.warning", { role: "alert" }, explain(error)));
    }
  }
  function submit(event) {
    event.preventDefault();
    const given = [...new FormData(event.target)].filter(([, value]) => value.trim());
    if (given.length) show(Object.fromEntries(given));
    else setChildren(results, note("Fill in a box first."));
  }
  return card("Query its sources",
    h("form", { submit, "aria-label": "Query" },
      h("div.filters", boxes.slice(0, BOXES_SHOWN), h("div.actions", h("button.primary", "Make requests"))),
      boxes.length > BOXES_SHOWN && h("details", h("summary", "More attributes"), h("div.filters", boxes.slice(BOXES_SHOWN)))),
    results);
}

function howToSend({ access, url, curl, page, refresh }) {
  if (access === "url") return crawledLink(url);
  return [
    access === "session" && note("First load ", crawledLink(page), " and keep its cookies", refresh.length > 0 && `, and take ${refresh.join(", ")} from it`, "."),
    template(curl, "request"),
  ];
}
