// The tree of topics, as nested boxes to zoom into and as an outline to walk.

import { get } from "../api.js";
import { h } from "../dom.js";
import { editButton, name, unname } from "../edits.js";
import { count, number } from "../format.js";
import { domainLink, hueOf, tag, topicLink } from "../links.js";
import { noDomains } from "../notices.js";
import { bar, card, columns, heading, listCard, PAGE_SIZE, pager, sourceList, words } from "../parts.js";

const BOXES_SHOWN = 40;
const PARTS_SHOWN = 6;
// Kept here, a branch is still open after Back.
const opened = new Set();

export async function topics(route, asked) {
  const [{ topics: all }, found] = await Promise.all([get("topics"), asked && get(`topics/${asked}`)]);
  const byId = new Map(all.map((topic) => [topic.id, topic]));
  const within = (topic) => topic.children.map((id) => byId.get(id)).filter(Boolean);
  const shown = found ? within(found) : all.filter(({ parent }) => parent === null);
  const total = found?.size ?? shown.reduce((sum, { size }) => sum + size, 0);
  const boxes = total > 0 && shown.length > 0 && card(null, h("div.boxes", shown.slice(0, BOXES_SHOWN).map((topic) => box(topic, total, within))));
  const outline = shown.length > 0 && card(found ? "Within it" : "Every topic", h("div.tree", level(shown, total, within)));
  if (!found) {
    const about = total > 0 && `${count(total, "source")} in ${count(all.length, "topic")}. Choose one to zoom in.`;
    return [heading("Topics", { about }), shown.length ? [boxes, outline] : await noDomains(await get("status"))];
  }
  const members = await get("sources", { topic: found.id, cursor: route.query.cursor, limit: PAGE_SIZE });
  return [
    heading(found.label, {
      domain: found.id,
      trail: [h("a", { href: "#/topics" }, "Topics"), ...above(found, byId).map(topicLink), `Topic ${found.id}`],
      about: [`${count(found.size, "source")}.`, Number(asked) !== found.id && ` Topic ${asked} leads to this one.`],
      actions: [
        found.level === "domain" && h("a.button", { href: `#/domains/${found.id}` }, "Its fields and history"),
        editButton(found.name ? "Rename…" : "Name…", () => name(found)),
        found.name && editButton("Remove name", () => unname(found)),
      ],
    }),
    boxes,
    columns(
      listCard("Sources", sourceList(members.sources, { withDomain: found.level === "broad" }), pager(route, members.next_cursor)),
      [outline, card("Terms", words(found.terms))]),
  ];
}

/** The topics that one lies in, the broadest first. */
export function above({ parent }, byId) {
  return byId.has(parent) ? [...above(byId.get(parent), byId), byId.get(parent)] : [];
}

function box(topic, total, within) {
  const parts = within(topic);
  return h("div.box.tinted", { ...hueOf(topic.id), "--share": topic.size / total },
    h("a", { href: `#/topics/${topic.id}` }, h("bdi", topic.label), h("small", number(topic.size))),
    h("ul",
      parts.slice(0, PARTS_SHOWN).map((part) => h("li", { "--share": part.size / topic.size }, topicLink(part))),
      parts.length > PARTS_SHOWN && h("li", `and ${parts.length - PARTS_SHOWN} more`)));
}

function level(siblings, total, within) {
  return h("div.level", h("ul", siblings.map((topic) => branch(topic, total, within))));
}

/** What lies within a branch is built when it is first opened. */
function branch(topic, total, within) {
  const { id, label, size, children } = topic;
  let below;
  function setOpen(isOpen) {
    opened[isOpen ? "add" : "delete"](id);
    toggle.ariaExpanded = String(isOpen);
    if (isOpen) below ??= item.appendChild(level(within(topic), total, within));
    if (below) below.hidden = !isOpen;
  }
  const toggle = children.length > 0 && h("button.toggle", {
    type: "button",
    "aria-label": `Topics within ${label}`,
    click: () => setOpen(!opened.has(id)),
    keydown: ({ key }) => ["ArrowRight", "ArrowLeft"].includes(key) && setOpen(key === "ArrowRight"),
  });
  const item = h("li",
    h("div.branch",
      toggle || h("span.leaf"),
      h("div", topicLink(topic), topic.level === "domain" && domainLink(id, "domain"), topic.declared && tag("declared")),
      h("span.score", { title: count(size, "source") }, bar(size / (total || 1), id), number(size))));
  if (toggle) setOpen(opened.has(id));
  return item;
}
