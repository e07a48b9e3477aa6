// A site's sections. A branch is built when it is first opened, so a large tree costs little.

import { h } from "./dom.js";
import { count, number } from "./format.js";
import { domainLink, sectionLink, sourceLink } from "./links.js";
import { bar, button, PAGE_SIZE } from "./parts.js";

// Section ids are unique across sites. Kept here, a branch is still open after Back or a reload.
const OPENED = "formgrove-open-sections";
const opened = new Set(JSON.parse(sessionStorage.getItem(OPENED)));

export function sectionTree(tree) {
  return h("div.tree", livingHere(tree), level(tree.sections, tree.pages));
}

function level(sections, sitePages) {
  const list = h("ul");
  let shown = 0;
  const more = button("Show more sections", () => extend()[0].querySelector("a").focus());
  function extend() {
    const rows = sections.slice(shown, (shown += PAGE_SIZE)).map((section) => branch(section, sitePages));
    list.append(...rows);
    more.hidden = shown >= sections.length;
    return rows;
  }
  extend();
  return h("div.level", list, more);
}

function branch(section, sitePages) {
  const { id, label, size, pattern, children, source_counts } = section;
  let below;
  function setOpen(isOpen) {
    opened[isOpen ? "add" : "delete"](id);
    sessionStorage.setItem(OPENED, JSON.stringify([...opened]));
    toggle.ariaExpanded = String(isOpen);
    if (isOpen) below ??= item.appendChild(level(children, sitePages));
    if (below) below.hidden = !isOpen;
  }
  const toggle = children.length > 0 && h("button.toggle", {
    type: "button",
    "aria-label": `Sections of ${label}`,
    click: () => setOpen(!opened.has(id)),
    keydown: ({ key }) => ["ArrowRight", "ArrowLeft"].includes(key) && setOpen(key === "ArrowRight"),
  });
  const item = h("li",
    h("div.branch",
      toggle || h("span.leaf"),
      h("div",
        sectionLink(section),
        pattern && h("code", { title: pattern }, inBrief(pattern)),
        source_counts.below > 0 && h("span.tag.found", `${count(source_counts.below, "source")} below`),
        livingHere(section)),
      h("span.score", { title: count(size, "page") }, bar(size / sitePages), number(size))));
  if (toggle) setOpen(opened.has(id));
  return item;
}

/** A pattern for one folder reads as its path, less any front page outside it. The section's own view has it in full. */
function inBrief(whole) {
  const pattern = whole.replace(/^(\^https\?:\/\/\(\?:www\\\.\)\?)\(\?:(.*)\|[^|]*\$\)$/, "$1$2");
  const folder = pattern.match(/^\^https\?:\/\/[^/]+((?:\/(?:[\w%]|\\\W)+)+)\(\?:\[\/\?\]\|\$\)$/)?.[1];
  return folder ? `${folder.replace(/\\(.)/g, "$1")}/…` : whole;
}

function livingHere({ sources, source_counts }) {
  const here = sources.filter((source) => source.home === "here");
  const rest = source_counts.here - here.length;
  return here.length > 0 && h("ul.living",
    here.map((source) => h("li",
      sourceLink(source.id, source.name),
      h("small", `${source.kind === "keyword" ? "Search box" : "Search form"} on ${count(source.pages, "page")}`),
      source.domain && domainLink(source.domain, source.domain_label))),
    rest > 0 && h("li", `and ${number(rest)} more`));
}
