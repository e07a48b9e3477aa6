// Asking for an edit, and saying what came of it.

import { get, keepToken } from "./api.js";
import { h, setChildren } from "./dom.js";
import { count, sentence } from "./format.js";
import { tokenField, UNREACHABLE } from "./notices.js";
import { button, note } from "./parts.js";

const READ_ONLY =
  "Your token is read-only, so nothing was changed. Edits need the daemon's main token.";
const toastBox = document.getElementById("toast");

addEventListener("hashchange", () => {
  toastBox.replaceChildren();
  document.querySelector("dialog")?.close();
});

/** The dialog stays open, with the cause, until `act(form)` succeeds. Resolves to its result. */
export function ask({ title, about, fields, verb, act }) {
  return new Promise((resolve) => {
    const trouble = h("div");
    async function submit(event) {
      event.preventDefault();
      if (form.ariaBusy === "true") return;
      if (form.token) keepToken(form.token.value.trim());
      form.ariaBusy = "true";
      try {
        const result = await act(form);
        dialog.close();
        resolve(result);
      } catch (error) {
        setChildren(trouble, h("p.warning", { role: "alert" }, explain(error)), needsToken(error) && tokenField());
        form.token?.focus();
      }
      form.ariaBusy = "false";
    }
    const form = h("form", { submit },
      h("h2", { id: "dialog-title" }, title), note(about), fields, trouble,
      h("div.actions", button("Cancel", () => dialog.close()), h("button.primary", verb)));
    const dialog = h("dialog", { "aria-labelledby": "dialog-title", close: () => dialog.remove() }, form);
    document.body.append(dialog);
    dialog.showModal();
  });
}

/** A list to choose `domain` from, with a box that narrows it. */
export async function domainChooser({ except, preferred }) {
  const domains = (await get("domains")).domains.filter(({ id }) => id !== except);
  const list = h("select", { name: "domain", size: 7, required: true });
  function narrow(text) {
    const matching = domains.filter((domain) => matchesDomain(domain, text));
    setChildren(list, matching.map(({ id, label, size }) =>
      h("option", { value: id, selected: text ? id === matching[0].id : id === preferred },
        `${label} (${count(size, "source")})`)));
  }
  narrow("");
  return [
    h("label", "Find a domain", h("input", { type: "search", input: (event) => narrow(event.target.value) })),
    h("label", "Domain", list),
  ];
}

export function matchesDomain({ id, label, terms }, text) {
  const known = [id, label, ...terms].join(" ").toLowerCase();
  return text.toLowerCase().split(/\s+/).every((word) => known.includes(word));
}

/** It stays until it is dismissed or the view is left. */
export function toast(text, undo) {
  const dismiss = button("Dismiss", () => {
    toastBox.replaceChildren();
    document.querySelector("h1").focus({ preventScroll: true });
  });
  const undoButton = undo && button("Undo", undo);
  setChildren(toastBox, h("div", h("p", text), undoButton, dismiss));
  undoButton?.focus();
}

export function explain(error) {
  if (error.status === 403 && error.message.includes("read-only")) return READ_ONLY;
  if (error.status === 401) return "That token is wrong.";
  return error.status === 0 ? UNREACHABLE : sentence(error.message);
}

const needsToken = (error) => error.status === 401 || explain(error) === READ_ONLY;
