import { forgetToken, hasToken, queryString } from "./api.js";
import { showGlossary } from "./glossary.js";
import { go, startRouter } from "./router.js";
import { startSelection } from "./selection.js";
import { domain } from "./views/domain.js";
import { domains } from "./views/domains.js";
import { edits } from "./views/edits.js";
import { overview } from "./views/overview.js";
import { review } from "./views/review.js";
import { search } from "./views/search.js";
import { section } from "./views/section.js";
import { site } from "./views/site.js";
import { sites } from "./views/sites.js";
import { source } from "./views/source.js";
import { sources } from "./views/sources.js";
import { topics } from "./views/topics.js";
import { unassigned } from "./views/unassigned.js";

const searchForm = document.getElementById("search");
const signOut = document.getElementById("sign-out");
let searchBy; // A new search from a page of results is of the same kind.

searchForm.addEventListener("submit", (event) => {
  event.preventDefault();
  go(`#/search${queryString({ q: searchForm.q.value.trim(), by: searchBy })}`);
});
addEventListener("viewshown", ({ detail: route }) => {
  searchBy = route.query.by;
  if (document.activeElement !== searchForm.q) searchForm.q.value = route.query.q ?? "";
});
addEventListener("viewshown", showGlossary);
addEventListener("viewshown", () => (signOut.hidden = !hasToken()));
signOut.addEventListener("click", () => {
  forgetToken();
  go();
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.closest("input:not(.tick), select, dialog")) return;
  event.preventDefault();
  searchForm.q.select();
});
document.getElementById("skip").addEventListener("click", () => document.querySelector("h1")?.focus());

startSelection();
startRouter([
  [/^\/$/, overview, "#/"],
  [/^\/topics(?:\/(\d+))?$/, topics, "#/topics"],
  [/^\/edits$/, edits, "#/domains"],
  [/^\/domains$/, domains, "#/domains"],
  [/^\/domains\/(\d+)$/, domain, "#/domains"],
  [/^\/sources$/, sources, "#/sources"],
  [/^\/sources\/(\d+)$/, source, "#/sources"],
  [/^\/sites$/, sites, "#/sites"],
  [/^\/sites\/([^/]+)$/, site, "#/sites"],
  [/^\/sections\/(\d+)$/, section, "#/sites"],
  [/^\/unassigned$/, unassigned, "#/unassigned"],
  [/^\/review$/, review, "#/review"],
  [/^\/search$/, search],
]);
