// The review queue: one doubtful source at a time, whose domain is picked with a key.

import { get } from "../api.js";
import { CANCELLED, clearToast, toast } from "../dialogs.js";
import { h, setChildren } from "../dom.js";
import { pin } from "../edits.js";
import { explain, needsToken } from "../errors.js";
import { count, number } from "../format.js";
import { crawledLink, hueOf, siteLink, sourceLink, domainState } from "../links.js";
import { noDomains } from "../notices.js";
import { columns, facts, heading, note, score, words } from "../parts.js";
import { setPins, tally } from "../picks.js";

const FIELDS_SHOWN = 12;
const LONGEST_LIST = 1000;

// These outlast the view, so that a look at a source loses neither.
const undos = [];
const skipped = new Set();

export async function review({ signal }) {
  const status = await get("status");
  if (!status.domains) return [heading("Review"), await noDomains(status)];
  const current = h("section.card", { tabindex: -1, "aria-label": "Source under review" });
  const progress = h("section.card", { "aria-live": "polite" });
  let isBusy = false;

  async function showNext() {
    const queue = await get("review", { limit: Math.min(skipped.size + 1, LONGEST_LIST) });
    const next = queue.sources.find(({ id }) => !skipped.has(id));
    const source = next && (await get(`sources/${next.id}`));
    const undo = undos.length > 0 && keyButton("u", "Undo", undoLast);
    setChildren(current, source ? question(source, undo) : ending(undo));
    setChildren(progress, counts(queue));
    current.focus({ preventScroll: true });
  }

  function question(source, undo) {
    const pickFromList = async (chosen) => undos.push((await pin([source], chosen)).undo);
    // The dialog can ask for a token that allows edits.
    const pick = (id) => setPins([source], id).then((undo) => undos.push(undo), (error) => (needsToken(error) ? pickFromList(id) : Promise.reject(error)));
    return [
      describe(source),
      h("h3", "Pin it to"),
      h("div.choices", source.nearest_domains.slice(0, 3).map((near, at) =>
        keyButton(String(at + 1), choice(near), () => pick(near.id)))),
      h("div.actions", keyButton("d", "Different domain…", pickFromList), keyButton("s", "Skip", () => skip(source.id)), undo),
    ];
  }

  const ending = (undo) => [
    h("h2", "Nothing is left to review"),
    h("p", skipped.size ? "You have been through the queue." : "Every source is pinned, or clearly nearest to its domain."),
    h("div.actions", skipped.size > 0 && keyButton("r", "Review the skipped", unskipAll), undo),
  ];

  function keyButton(key, content, step) {
    async function click({ detail: clicks }) {
      if (isBusy || clicks > 1) return;
      isBusy = true;
      try {
        await step();
        await showNext();
        clearToast();
      } catch (error) {
        if (error !== CANCELLED) toast(explain(error));
      }
      isBusy = false;
    }
    return h("button", { type: "button", "aria-keyshortcuts": key, click }, h("kbd", key.toUpperCase()), content);
  }

  addEventListener("keydown", (event) => {
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, dialog")) return;
    const match = [...current.querySelectorAll("button")].find((button) => button.ariaKeyShortcuts === event.key.toLowerCase());
    if (match) event.preventDefault();
    match?.click();
  }, { signal });
  await showNext();
  return [
    heading("Review", { about: "First the sources with no domain, then the close calls, whose two nearest domains score alike." }),
    columns(current, progress),
  ];
}

function skip(id) {
  skipped.add(id);
  undos.push(async () => skipped.delete(id));
}

function unskipAll() {
  const ids = [...skipped];
  skipped.clear();
  undos.push(async () => ids.forEach((id) => skipped.add(id)));
}

/** An undo that is refused for good is dropped too, so that the earlier ones can be reached. */
async function undoLast() {
  const undo = undos.pop();
  try {
    await undo();
  } catch (error) {
    if (error.status !== 409) undos.push(undo);
    throw error;
  }
}

function describe(source) {
  const asked = source.fields.filter(({ type }) => type !== "hidden");
  const labels = asked.map(({ label, name }) => label || name).filter(Boolean).slice(0, FIELDS_SHOWN);
  return [
    h("h2", sourceLink(source.id, source.name)),
    facts({ Source: String(source.id), Page: crawledLink(source.url), Site: siteLink(source.site), Now: domainState(source), Fields: labels.length > 0 && words(labels) }),
  ];
}

function choice({ id, label, score: value, terms }) {
  return [
    h("span.titled", h("span.domain.tinted", hueOf(id), h("bdi", label)), terms.length > 0 && h("small", terms.join(" · "))),
    score(value, id),
  ];
}

function counts({ unassigned, close_calls }) {
  const { placed, moved, confirmed } = tally();
  return [
    h("h2", "What your picks changed"),
    facts({ "Given a domain": number(placed), Moved: number(moved), Confirmed: number(confirmed), Skipped: number(skipped.size) }),
    h("p", `Still waiting: ${number(unassigned)} with no domain, and ${count(close_calls, "close call")}.`),
    note("Each pick is a pin. At the next rebuild, sources very like it may follow."),
  ];
}
