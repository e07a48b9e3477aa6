// Saving a list of sources as CSV.

import { getAll } from "./api.js";
import { h } from "./dom.js";

const COLUMNS = [
  "id", "name", "site", "description", "domain_label", "kind", "access", "language", "url", "url_template", "provider", "last_seen",
];

/** A quote before a formula's first character makes a spreadsheet show it as text. */
const cell = (value) => `"${String(value ?? "").replace(/(^|;)(?=[\s"]*[-=+@＝＋－＠])/g, "$1'").replaceAll('"', '""')}"`;

export async function download(filters) {
  const sources = await getAll("sources", { ...filters, limit: 1000 }, "sources");
  const rows = [COLUMNS, ...sources.map((source) => COLUMNS.map((name) => source[name]))];
  // Without the byte order mark, Excel doesn't read it as UTF-8.
  const file = new Blob(["\ufeff", ...rows.map((row) => `${row.map(cell).join(",")}\r\n`)], { type: "text/csv" });
  h("a", { href: URL.createObjectURL(file), download: "sources.csv" }).click();
}
