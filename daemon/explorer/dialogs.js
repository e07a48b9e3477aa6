// Asking for an edit, and saying what came of it.

import { get, tryToken } from "./api.js";
import { h, setChildren } from "./dom.js";
import { explain, needsToken } from "./errors.js";
import { count } from "./format.js";
import { tokenField } from "./notices.js";
import { button, note } from "./parts.js";

export const CANCELLED = Symbol("the dialog was closed with nothing done");
const toastBox = document.getElementById("toast");

export const clearToast = () => toastBox.replaceChildren();

addEventListener("hashchange", () => {
  clearToast();
  document.querySelector("dialog")?.close();
});

/** The dialog stays open, with the cause, until `act(form)` succeeds. Resolves to its result. */
export function ask({ title, about, fields, verb, act }) {
  return new Promise((resolve, reject) => {
    const trouble = h("div");
    async function submit(event) {
      event.preventDefault();
      if (form.ariaBusy === "true") return;
      form.ariaBusy = "true";
      try {
        if (form.token) await tryToken(form.token.value.trim());
        resolve(await act(form));
        dialog.close();
      } catch (error) {
        if (!dialog.open) reject(error);
        setChildren(trouble, h("p.warning", { role: "alert" }, explain(error)), needsToken(error) && tokenField());
        form.token?.focus();
      }
      form.ariaBusy = "false";
    }
    function close() {
      dialog.remove();
      if (form.ariaBusy !== "true") reject(CANCELLED);
    }
    const form = h("form", { submit },
      h("h2", { id: "dialog-title" }, title), note(about), fields, trouble,
      h("div.actions", button("Cancel", () => dialog.close()), h("button.primary", verb)));
    const dialog = h("dialog", { "aria-labelledby": "dialog-title", close }, form);
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** A list to choose `domain` from, with a box that narrows it. The ids in `nearest` come first. */
export async function domainChooser({ except, nearest = [] }) {
  const rank = ({ id }) => (nearest.includes(id) ? nearest.indexOf(id) : nearest.length);
  const domains = (await get("domains")).domains.filter(({ id }) => id !== except).sort((a, b) => rank(a) - rank(b));
  const list = h("select", { name: "domain", size: 7, required: true });
  function narrow(text) {
    setChildren(list, domains.filter((domain) => matchesDomain(domain, text)).map(({ id, label, size }, at) =>
      h("option", { value: id, selected: at === 0 && (text !== "" || nearest.includes(id)) },
        `${label} (${count(size, "source")})`)));
  }
  narrow("");
  return [
    h("label", "Find a domain", h("input", { type: "search", input: (event) => narrow(event.target.value) })),
    h("label", nearest.length ? "Domain, the nearest first" : "Domain", list),
  ];
}

function matchesDomain({ id, label, terms }, text) {
  const known = [id, label, ...terms].join(" ").toLowerCase();
  return text.toLowerCase().split(/\s+/).every((word) => known.includes(word));
}

/** It stays until it is dismissed or the view is left. */
export function toast(text, undo) {
  const dismiss = button("Dismiss", () => {
    clearToast();
    document.querySelector("h1").focus({ preventScroll: true });
  });
  const undoButton = undo && button("Undo", undo);
  setChildren(toastBox, h("div", h("p", text), undoButton, dismiss));
  undoButton?.focus();
}
