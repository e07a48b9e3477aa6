// What to do when there is nothing to show.

import { get, hasToken, tryToken } from "./api.js";
import { h, setChildren } from "./dom.js";
import { explain, isPassing } from "./errors.js";
import { button, card, command, heading, note } from "./parts.js";

export function emptyStore() {
  const address = new URL(".", location).href.replace(/\/$/, "");
  return card("The store is empty",
    h("p", "Send it a crawl, as WARC or as JSON lines of url and html:"),
    command(`formgrove feed crawl.warc.gz --url ${address}${hasToken() ? " --token-file token" : ""}`),
    h("p", "The daemon can also follow a folder (", h("code", "--watch"), ") or a topic (",
      h("code", "--kafka"), "). To look around a generated sample first:"),
    command("formgrove demo --port 8421"));
}

/** Why no source has a domain. A rebuild of sites alone also makes a generation, so a source is asked. */
export async function noDomains(status) {
  if (!status.pages) return emptyStore();
  const { sources: [source] } = await get("sources", { limit: 1 });
  if (source?.state === "no_fit") {
    return card("No domain was found",
      h("p", "The last rebuild found no topic that several sites share. Crawl more sites, or declare a topic by name."));
  }
  return card(status.domains ? "No domain has a source yet" : "No domains yet",
    h("p", "Domains are found once there are 10 sources, which are pages' search forms. To find them sooner:"),
    command("formgrove rebuild"));
}

export function tokenField() {
  return h("label", "Token", h("input", {
    type: "password", name: "token", required: true, autocomplete: "current-password",
    pattern: "\\s*[!-~]+\\s*", title: "A token is ASCII, with no spaces.",
  }));
}

export function failure(error, retry) {
  if (error.status === 401) return tokenRequest(retry);
  const title = { 0: "No answer", 404: "Not found" }[error.status] ?? "This can't be shown";
  return [
    heading(title),
    card(null,
      h("p", explain(error), isPassing(error) && " This page keeps trying."),
      h("div.actions", button("Try again", retry), h("a.button", { href: "#/" }, "Go to the overview"))),
  ];
}

function tokenRequest(retry) {
  const warning = h("p.warning", { role: "alert", hidden: !hasToken() }, "The token that this tab had no longer works.");
  async function submit(event) {
    event.preventDefault();
    try {
      await tryToken(event.target.token.value.trim());
      retry();
    } catch (error) {
      setChildren(warning, explain(error)).hidden = false;
      event.target.token.select();
    }
  }
  return h("div.gate",
    heading("This daemon needs a token"),
    card(null, h("form", { submit },
      warning,
      tokenField(),
      note("Give the one from --token-file, or the read-only one. It is kept until this tab closes."),
      h("button.primary", "Open the explorer"))));
}
