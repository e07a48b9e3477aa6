// The review queue: one doubtful source at a time, whose domain is picked with a key.

import { get } from "../api.js";
import { CANCELLED, clearToast, toast } from "../dialogs.js";
import { h, setChildren } from "../dom.js";
import { pin } from "../edits.js";
import { explain, needsToken } from "../errors.js";
import { count, number } from "../format.js";
import { crawledLink, hueOf, siteLink, sourceLink, standing } from "../links.js";
import { noDomains } from "../notices.js";
import { columns, facts, heading, note, score, words } from "../parts.js";
import { setPins, tally } from "../picks.js";

const FIELDS_SHOWN = 12;

export async function review({ signal }) {
  const status = await get("status");
  if (!status.domains) return [heading("Review"), await noDomains(status)];
  const current = h("section.card", { tabindex: -1, "aria-label": "Source under review" });
  const progress = h("section.card", { "aria-live": "polite" });
  const undos = [];
  let skipped = 0;
  let isBusy = false;

  async function showNext() {
    const queue = await get("review", { cursor: skipped, limit: 1 });
    const source = queue.sources[0] && (await get(`sources/${queue.sources[0].id}`));
    const undo = undos.length > 0 && keyButton("u", "Undo", () => undos.at(-1)().then(() => undos.pop()));
    setChildren(current, source ? question(source, undo) : ending(undo));
    setChildren(progress, counts(queue, skipped));
    current.focus({ preventScroll: true });
  }

  function question(source, undo) {
    const pickFromList = async () => undos.push((await pin([source])).undo);
    // The dialog can ask for a token that allows edits.
    const pick = (id) => setPins([source], id).then((undo) => undos.push(undo), (error) => (needsToken(error) ? pickFromList() : Promise.reject(error)));
    return [
      describe(source),
      h("h3", "Pin it to"),
      h("div.choices", source.nearest_domains.slice(0, 3).map((near, at) =>
        keyButton(String(at + 1), choice(near), () => pick(near.id)))),
      h("div.actions", keyButton("d", "Different domain…", pickFromList), keyButton("s", "Skip", skip(1)), undo),
    ];
  }

  const skip = (sources) => () => {
    skipped += sources;
    undos.push(async () => (skipped -= sources));
  };

  const ending = (undo) => [
    h("h2", "Nothing is left to review"),
    h("p", skipped ? "You have been through the queue." : "Every source is pinned, or clearly nearest to its domain."),
    h("div.actions", skipped > 0 && keyButton("r", "Review the skipped", skip(-skipped)), undo),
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

function describe(source) {
  const labels = source.fields.map(({ label }) => label).filter(Boolean).slice(0, FIELDS_SHOWN);
  return [
    h("h2", sourceLink(source.id, source.title || source.url)),
    facts({ Page: crawledLink(source.url), Site: siteLink(source.site), Now: standing(source), Fields: labels.length > 0 && words(labels) }),
  ];
}

function choice({ id, label, score: value, terms }) {
  return [
    h("span.titled", h("span.domain.tinted", hueOf(id), h("bdi", label)), terms.length > 0 && h("small", terms.join(" · "))),
    score(value, id),
  ];
}

function counts({ unassigned, close_calls }, skipped) {
  const { placed, moved, confirmed } = tally();
  return [
    h("h2", "What your picks changed"),
    facts({ "Given a domain": number(placed), Moved: number(moved), Confirmed: number(confirmed), Skipped: number(skipped) }),
    h("p", `Still waiting: ${number(unassigned)} with no domain, and ${count(close_calls, "close call")}.`),
    note("Each pick is a pin. At the next rebuild, sources very like it may follow."),
  ];
}
