// The bar that pins all the sources that are ticked, in whichever list.

import { clearToast } from "./dialogs.js";
import { h, setChildren } from "./dom.js";
import { editButton, perform, pin, unpin } from "./edits.js";
import { count } from "./format.js";
import { button } from "./parts.js";

const bar = document.getElementById("selection");
const boxes = () => [...document.querySelectorAll("input.tick")];

export function startSelection() {
  addEventListener("viewshown", showBar);
  addEventListener("change", ({ target }) => target.matches(".tick") && showBar());
  addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches(".tick") || !ticked().length) return;
    event.preventDefault();
    perform(() => pin(ticked()));
  });
}

function ticked() {
  const sources = boxes().filter((box) => box.checked).map(({ value, dataset }) =>
    [value, { id: Number(value), state: dataset.state, domain: Number(dataset.domain) || null }]);
  return [...new Map(sources).values()];
}

function showBar() {
  const sources = ticked();
  if (!sources.length) return bar.replaceChildren();
  const pinned = sources.filter(({ state }) => state === "pinned");
  clearToast();
  setChildren(bar, h("div",
    h("p", `${count(sources.length, "source")} selected`),
    editButton("Pin selected…", () => pin(sources)),
    pinned.length > 0 && editButton("Unpin selected", () => unpin(pinned)),
    button("Select all", () => tickAll(true)),
    button("Select none", () => tickAll(false))));
}

function tickAll(isTicked) {
  for (const box of boxes()) box.checked = isTicked;
  showBar();
  (bar.querySelector("button") ?? boxes()[0]).focus();
}
