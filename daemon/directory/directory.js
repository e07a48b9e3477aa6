// The directory's search, and the search boxes whose words go into a path.

const MOST_SHOWN = 100;
const box = document.getElementById("find");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
let loading;

function make(tag, text, properties) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

/** The entries are a script, since a page opened from a disk may not fetch a file. */
function loadEntries() {
  return new Promise((onload) => document.head.append(make("script", "", { src: "entries.js", onload })))
    .then(() => ENTRIES.map((entry) => [folded(entry[1]), folded(entry.slice(1).join(" ")), entry]));
}

function card([href, name, site, description, topic]) {
  const [article, heading] = [make("article", ""), make("h3", "")];
  heading.append(make("a", name, { href, dir: "auto" }));
  article.append(heading, make("small", `${site} · ${topic}`), make("p", description, { dir: "auto" }));
  return article;
}

async function find() {
  const entries = await (loading ??= loadEntries());
  const words = folded(box.value).split(/\s+/).filter(Boolean);
  const hasAll = (text) => words.every((word) => text.includes(word));
  const found = words.length ? entries.filter(([, all]) => hasAll(all)).sort(([a], [b]) => hasAll(b) - hasAll(a)) : [];
  const cards = make("div", "", { className: "entries" });
  cards.append(...found.slice(0, MOST_SHOWN).map(([, , entry]) => card(entry)));
  const count = `${found.length} found${found.length > MOST_SHOWN ? `; these are the first ${MOST_SHOWN}` : ""}.`;
  document.getElementById("found").replaceChildren(...(words.length ? [make("p", count), cards] : []));
  document.querySelector("main").hidden = words.length > 0;
}

box.addEventListener("input", find);
addEventListener("click", ({ target }) => {
  if (!target.closest("#found a")) return;
  box.value = "";
  document.querySelector("main").hidden = false;
  document.getElementById("found").hidden = true;
});
box.addEventListener("input", () => (document.getElementById("found").hidden = false));
addEventListener("submit", (event) => {
  const template = event.target.getAttribute("data-template");
  if (!template) return;
  event.preventDefault();
  location.href = template.replaceAll("{searchTerms}", encodeURIComponent(event.target.querySelector("input").value));
});
