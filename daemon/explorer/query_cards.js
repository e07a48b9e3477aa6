// How to query a source: what it takes to send, and its fields.

import { get } from "./api.js";
import { toast } from "./dialogs.js";
import { h } from "./dom.js";
import { ago, number } from "./format.js";
import { languageName } from "./languages.js";
import { crawledLink, tag } from "./links.js";
import { button, card, facts, note, table, titled } from "./parts.js";
import { ACCESS, ACCESS_IN_FULL, KINDS, ORIGINS } from "./source_terms.js";

const OPTIONS_SHOWN = 8;
const ROLES = {
  state: ["page state", "Read its value afresh from the page."],
  trap: ["spam trap", "Leave it as it is."],
  other_box: ["other box", "Send it as it is."],
};

export function requestCard(source) {
  const { access, url_template, method, action, enctype, charset, opensearch, language } = source;
  return card("How to query it",
    access
      ? h("p", h("b", `${ACCESS[access]}. `), ACCESS_IN_FULL[access])
      : h("p.notice", "Not known yet: an older release read its page, which awaits a new reading."),
    url_template ? template(url_template) : source.curl && template(source.curl, "request"),
    facts({
      Sends: [tag(method.toUpperCase()), " ", crawledLink(action)],
      Encoding: enctype && h("code", enctype),
      Charset: charset && h("code", charset),
      OpenSearch: opensearch && crawledLink(opensearch),
      "Found as": ORIGINS[source.origin],
      Kind: KINDS[source.kind],
      Language: language && languageName(language),
      "Run by": source.provider,
      Variants: source.variants.length > 0 && h("ul.lines", source.variants.map((copy) =>
        h("li", crawledLink(copy.action), " ", copy.language && tag(languageName(copy.language))))),
      "First seen": ago(source.first_seen),
      "Last seen": [ago(source.last_seen), source.last_status >= 400 && [" ", h("span.tag.alarm", `since then ${source.last_status}`)]],
    }));
}

export function template(text, what = "template") {
  const code = h("code", text.split(/(\{searchTerms\})/).map((part, at) => (at % 2 ? h("mark", part) : part)));
  async function copy() {
    let isCopied = true;
    try {
      await navigator.clipboard.writeText(text);
    } catch {
      // A page that another machine serves over plain HTTP has no `clipboard`.
      getSelection().selectAllChildren(code);
      isCopied = document.execCommand("copy");
    }
    toast(isCopied ? `The ${what} is copied.` : `The browser refused to copy. The ${what} is selected.`);
  }
  return h("div.template", h("pre", code), button(`Copy ${what}`, copy));
}

export async function fieldsCard({ fields, domain }) {
  if (!fields.length) return card("Fields", note("It has none."));
  const labels = fields.some((field) => field.attribute) && (await attributeLabels(domain));
  const row = (field) => [
    field.label ? titled(h("bdi", field.label), field.name && h("code", field.name)) : h("code", field.name || "(no name)"),
    h("div.marked", tag(field.type), field.required && h("span.tag.alarm", "required"),
      field.multiple && tag("multiple"), field.role && h("span.tag.alarm", ROLES[field.role][0])),
    ...(labels ? [field.attribute && h("bdi", labels.get(field.attribute) ?? `attribute ${field.attribute}`)] : []),
    values(field),
  ];
  const names = ["Field", "Type", ...(labels ? ["Attribute"] : []), "Default and options"];
  const list = (some) => h("div.fields", table(names, some.map(row)));
  const others = fields.filter((field) => field.role === "other_box");
  return card("Fields",
    list(fields.filter((field) => field.role !== "other_box")),
    others.length > 0 && h("details", h("summary", `${number(others.length)} more, elsewhere in a form that wraps the page`), list(others)));
}

async function attributeLabels(domain) {
  const { attributes } = await get(`domains/${domain}/fields`);
  return new Map(attributes.map(({ id, name }) => [id, name]));
}

function values({ value, options, role }) {
  const isShown = (option, at) => at < OPTIONS_SHOWN || option.selected;
  const rest = options.filter((option, at) => !isShown(option, at));
  return [
    value && !options.some((option) => option.selected) && h("code", value),
    options.length > 0 && optionList(options.filter(isShown)),
    rest.length > 0 && h("details", h("summary", `${number(rest.length)} more`), optionList(rest)),
    role && note(ROLES[role][1]),
  ];
}

function optionList(options) {
  return h("ul.words", options.map(({ value, text, selected }) =>
    h(selected ? "li.selected" : "li", { title: value ? `Sends ${value}` : "Sends no value" },
      h("bdi", text || value || "(empty)"), selected && h("small", " default"))));
}
