// Naming, pinning, merging and declaring. An edit resolves to `{said, undo, address}`.

import { send } from "./api.js";
import { ask, domainChooser, explain, toast } from "./dialogs.js";
import { h } from "./dom.js";
import { button } from "./parts.js";
import { go } from "./router.js";

export function editButton(text, edit) {
  return button(text, () => perform(edit));
}

async function perform(edit) {
  try {
    const { said, undo, address } = await edit();
    await go(address);
    toast(said, undo && (() => perform(async () => ({ address: await undo(), said: "Undone." }))));
  } catch (error) {
    toast(explain(error));
  }
}

async function setName(id, name) {
  await (name === null ? send("DELETE", `domains/${id}/name`) : send("PUT", `domains/${id}/name`, { name }));
}

async function setPin(id, domain) {
  await (domain === null ? send("DELETE", `sources/${id}/pin`) : send("PUT", `sources/${id}/pin`, { domain }));
}

/** Resolves to the address of the domain that then holds its sources. */
async function setMerge(id, into) {
  await (into === null ? send("DELETE", `domains/${id}/merge`) : send("PUT", `domains/${id}/merge`, { into }));
  return `#/domains/${into ?? id}`;
}

export async function name(domain) {
  await ask({
    title: "Name this domain",
    about: "The name replaces the label that was found, and lasts through rebuilds.",
    fields: h("label", "Name",
      h("input", { name: "label", value: domain.name, required: true, maxlength: 100, autocomplete: "off" })),
    verb: "Save name",
    act: (form) => setName(domain.id, form.label.value),
  });
  return { said: "Named.", undo: () => setName(domain.id, domain.name) };
}

export async function unname(domain) {
  await setName(domain.id, null);
  return { said: "The name is removed.", undo: () => setName(domain.id, domain.name) };
}

export async function pin(source) {
  await ask({
    title: "Pin this source",
    about: "It stays in the domain that you choose, and draws sources like it there at the next rebuild.",
    fields: await domainChooser({ preferred: source.domain ?? source.runner_up }),
    verb: "Pin",
    act: (form) => setPin(source.id, Number(form.domain.value)),
  });
  const before = source.state === "pinned" ? source.domain : null;
  return { said: "Pinned.", undo: () => setPin(source.id, before) };
}

export async function unpin(source) {
  await setPin(source.id, null);
  return { said: "Unpinned.", undo: () => setPin(source.id, source.domain) };
}

export async function merge(domain, nearest) {
  const address = await ask({
    title: "Merge into another domain",
    about: ["The sources of ", h("bdi", domain.label), " join the domain that you choose, which keeps its id."],
    fields: await domainChooser({ except: domain.id, preferred: nearest }),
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
