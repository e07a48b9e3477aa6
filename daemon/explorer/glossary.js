// The foot of each view, which explains the terms that the view uses.

import { h, setChildren } from "./dom.js";

const TERMS = {
  Source: "One way to search one site: a hidden-web database. A search box on many pages is one source.",
  Domain: "A group of sources on one topic, such as jobs. It is not an internet domain.",
  Score: "How alike a source and a domain are, from 0 to 1. It is a similarity, not a probability.",
  Pin: "Your own choice of a source's domain, which no rebuild changes.",
  Generation: "The numbered result of one rebuild, which groups all that is stored afresh.",
  Drift: "Recent sources differ from earlier ones by more than chance.",
  Section: "A part of one site, found from its menus, links and words.",
  Hub: "A page that lies between several sections of its site, and was put in the nearest.",
  Outlier: "A page that fitted no section, and was put in the nearest.",
};

export function showGlossary() {
  const main = document.querySelector("main");
  const text = main.innerText + (main.querySelector(".score, .scored") ? " score" : "");
  const used = Object.entries(TERMS).filter(([term]) => new RegExp(`\\b${term}(s|ned)?\\b`, "i").test(text));
  setChildren(document.getElementById("glossary"), used.length > 0 && [
    h("h3", "Words on this page"),
    h("dl", used.map(([term, meaning]) => h("div", h("dt", term), h("dd", meaning)))),
  ]);
}
