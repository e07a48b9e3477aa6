import { h } from "./dom.js";

const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];
const RELATIVE = new Intl.RelativeTimeFormat("en", { style: "short" });

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(100 * share)}%`;

const localTime = (iso) => new Date(iso).toLocaleString("en", {
  year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short",
});

/** A message from the daemon as a sentence, with its times in the reader's zone. */
export function sentence(message) {
  const text = message.replaceAll("`", "").replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, localTime);
  return text[0].toUpperCase() + text.slice(1).replace(/(?<![.?])$/, ".");
}

export function ago(iso) {
  const seconds = (Date.now() - Date.parse(iso)) / 1000;
  const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? [];
  const text = unit ? RELATIVE.format(-Math.floor(seconds / length), unit) : "just now";
  return h("time", { datetime: iso, title: localTime(iso) }, text);
}
