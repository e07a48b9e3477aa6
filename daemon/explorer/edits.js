// Naming, pinning, merging, declaring and rejecting. An edit resolves to `{said, undo, address}`.

import { get, Refusal, send } from "./api.js";
import { ask, CANCELLED, domainChooser, toast } from "./dialogs.js";
import { h } from "./dom.js";
import { explain, needsToken } from "./errors.js";
import { count } from "./format.js";
import { tokenField } from "./notices.js";
import { button } from "./parts.js";
import { setPins, tallyInWords } from "./picks.js";
import { go } from "./router.js";

let isEditing = false;

/** The second click of a double click is dropped, as it may fall on the button of another edit. */
export function editButton(text, edit) {
  return button(text, ({ detail: clicks }) => clicks < 2 && perform(edit));
}

/** Do an edit, unless one is under way. After a failure, `Undo` leads to `retry`. */
export async function perform(edit, retry) {
  if (isEditing) return;
  isEditing = true;
  try {
    const { said, undo, address } = await edit().catch((error) => withMainToken(error, edit));
    await go(address);
    const takeBack = () => perform(async () => ({ address: await undo(), said: "Undone." }), takeBack);
    toast(said, undo && takeBack);
  } catch (error) {
    if (error !== CANCELLED) toast(explain(error), retry);
  }
  isEditing = false;
}

/** Ask for the main token, if that is what an edit with no dialog of its own lacked. */
function withMainToken(error, edit) {
  if (!needsToken(error)) throw error;
  return ask({ title: "This needs the main token", about: explain(error), fields: tokenField(), verb: "Go on", act: edit });
}

/** `path` is that of a rejection or a block. */
export async function unlist(path, said, address) {
  const here = location.hash;
  await send("PUT", path);
  return { said, address, undo: () => send("DELETE", path).then(() => here) };
}

export async function relist(path) {
  await send("DELETE", path);
  return { said: "Listed again.", undo: async () => void (await send("PUT", path)) };
}

export const blockPath = (site) => `sites/${encodeURIComponent(site)}/block`;

/** Set or remove a name, unless it is no longer `was`. */
async function setName(id, name, was) {
  if (name !== null) return void (await send("PUT", `domains/${id}/name`, { name, was }));
  if ((await get(`domains/${id}`)).name !== was) throw new Refusal(409, "someone has changed its name since you looked");
  await send("DELETE", `domains/${id}/name`);
}

/** Resolves to the address of the domain that then holds its sources. */
async function setMerge(id, into) {
  await (into === null ? send("DELETE", `domains/${id}/merge`) : send("PUT", `domains/${id}/merge`, { into }));
  return `#/domains/${into ?? id}`;
}

export async function name(domain) {
  let was = domain.name;
  async function act(form) {
    try {
      return (await send("PUT", `domains/${domain.id}/name`, { name: form.label.value, was })).name;
    } catch (error) {
      const now = error.status === 409 ? (await get(`domains/${domain.id}`)).name : was;
      if (now !== was) error.message += ". Save again to use your name instead";
      was = now;
      throw error;
    }
  }
  const given = await ask({
    title: "Name this domain",
    about: "The name replaces the label that was found, and lasts through rebuilds.",
    fields: h("label", "Name",
      h("input", { name: "label", value: domain.name, required: true, maxlength: 100, autocomplete: "off" })),
    verb: "Save name",
    act,
  });
  return { said: "Named.", undo: () => setName(domain.id, was, given) };
}

export async function unname(domain) {
  await setName(domain.id, null, domain.name);
  return { said: "The name is removed.", undo: () => setName(domain.id, domain.name, null) };
}

/** Takes sources as `{id, state, domain}`. The domains nearest to the first are offered first, after any `chosen`. */
export async function pin(sources, chosen) {
  const { nearest_domains } = await get(`sources/${sources[0].id}`);
  const undo = await ask({
    title: sources.length > 1 ? `Pin ${count(sources.length, "source")}` : "Pin this source",
    about: "A pinned source stays in the domain that you choose. At the next rebuild, sources very like it may follow.",
    fields: await domainChooser({ nearest: [chosen, ...nearest_domains.map(({ id }) => id)].filter(Boolean) }),
    verb: "Pin",
    act: (form) => setPins(sources, Number(form.domain.value)),
  });
  return { said: `Pinned. ${tallyInWords()}`, undo };
}

export async function unpin(sources) {
  return { said: "Unpinned.", undo: await setPins(sources, null) };
}

export async function merge(domain, nearest) {
  const address = await ask({
    title: "Merge into another domain",
    about: ["The sources of ", h("bdi", domain.label), " join the domain that you choose, which keeps its id."],
    fields: await domainChooser({ except: domain.id, nearest }),
    verb: "Merge",
    act: (form) => setMerge(domain.id, Number(form.domain.value)),
  });
  return { address, said: "Merged.", undo: () => setMerge(domain.id, null) };
}

export async function unmerge({ domain, into }) {
  return { address: await setMerge(domain, null), said: "Separated.", undo: () => setMerge(domain, into) };
}

/** Resolves to the address of the list, since the domain then has no page. */
async function endDeclared(id) {
  await send("DELETE", `domains/${id}`);
  return "#/domains";
}

export async function declare() {
  const { id } = await ask({
    title: "Declare a topic",
    about: "It becomes a domain with this name, and a rebuild gathers the sources that are about it.",
    fields: [
      h("label", "Name", h("input", { name: "label", required: true, maxlength: 100, autocomplete: "off" })),
      h("label", "Description (optional)", h("input", {
        name: "description", maxlength: 1000, autocomplete: "off", placeholder: "A few words on what belongs in it",
      })),
    ],
    verb: "Declare",
    act: (form) => send("POST", "domains", { name: form.label.value, description: form.description.value.trim() }),
  });
  return { address: `#/domains/${id}`, said: "Declared.", undo: () => endDeclared(id) };
}

export async function undeclare(domain) {
  const address = await ask({
    title: "End this declared domain",
    about: "Its id, name, pins and merges go for good, and a rebuild finds its sources other domains.",
    verb: "Undeclare",
    act: () => endDeclared(domain.id),
  });
  return { address, said: "Undeclared." };
}
