// Languages by name, and a domain's mix of them.

import { h } from "./dom.js";
import { number } from "./format.js";
import { bar, note } from "./parts.js";

const NAMES = new Intl.DisplayNames("en", { type: "language" });
const ROWS_SHOWN = 5;
const NAMES_IN_BRIEF = 2;

export function languageName(code) {
  try {
    return NAMES.of(code);
  } catch {
    return code; // The browser refuses a code that is not well formed.
  }
}

/** The code for a language's name, in English or in itself. Anything else is left as it is. */
export function languageCode(text) {
  if (!(text?.length > 2)) return text;
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const isNamed = (code) => [NAMES, new Intl.DisplayNames(code, { type: "language" })]
    .some((names) => names.of(code).toLowerCase() === text.toLowerCase());
  const isCurrent = (code) => Intl.getCanonicalLocales(code)[0] === code;
  return letters.flatMap((first) => letters.map((second) => first + second)).filter(isCurrent).find(isNamed) ?? text;
}

export function languageMix({ id, size, languages }) {
  const counts = Object.entries(languages);
  const unknown = size - counts.reduce((sum, [, sources]) => sum + sources, 0);
  const bars = (rows) => h("ul.bars", rows.map(([code, sources]) =>
    h("li", h("bdi", languageName(code)), h("span", number(sources)), bar(sources / size, id))));
  const rest = counts.slice(ROWS_SHOWN);
  return [
    bars(counts.slice(0, ROWS_SHOWN)),
    rest.length > 0 && h("details", h("summary", `${rest.length} more`), bars(rest)),
    unknown > 0 && note(`Not known for ${number(unknown)}.`),
  ];
}

export function languagesInBrief({ languages }) {
  const codes = Object.keys(languages);
  const named = codes.slice(0, NAMES_IN_BRIEF).map(languageName).join(", ");
  return codes.length > NAMES_IN_BRIEF ? `${named} +${codes.length - NAMES_IN_BRIEF}` : named;
}
