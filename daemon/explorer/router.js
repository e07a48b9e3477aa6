// Shows the view that the address names. A view is an async function from a route to its content.

import { get, Refusal } from "./api.js";
import { setChildren } from "./dom.js";
import { isPassing } from "./errors.js";
import { PAUSE_MS, poll } from "./live.js";
import { failure } from "./notices.js";

const main = document.querySelector("main");
const placeOfEntry = new Map();
let routes, leaving, shown;

/** Takes `[pattern, view, menu entry]` triples. */
export function startRouter(given) {
  routes = given;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", show);
  addEventListener("click", ({ target }) => target.closest("a")?.href === location.href && show());
  show();
}

/** Go to an address, or show it afresh if it is the current one. */
export function go(hash = location.hash) {
  if (hash === location.hash) return show();
  const done = new Promise((resolve) => addEventListener("viewshown", resolve, { once: true }));
  location.hash = hash;
  return done;
}

/** Return what `load` gives, and show the view again once it gives something else. */
export async function showAgainOnChange({ signal }, load) {
  const first = await load();
  poll(signal, async () => {
    const hasChanged = JSON.stringify(await load()) !== JSON.stringify(first);
    const isInUse = main.querySelector(":checked, input:focus") || document.querySelector("dialog[open]");
    if (hasChanged && !isInUse && !signal.aborted) show();
  });
  return first;
}

/** What tells a link or a button from the others of its view, when the view is made again. */
const keyOf = (element) => element.getAttribute("href") ?? element.ariaLabel;

async function show() {
  const focused = main.contains(document.activeElement) && keyOf(document.activeElement);
  if (shown) placeOfEntry.set(shown.entry, { scroll: scrollY, focused });
  if (!history.state) history.replaceState(Math.random(), "");
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const [, path, search] = location.hash.match(/^#?([^?]*)(.*)$/);
  const query = Object.fromEntries(new URLSearchParams(search));
  const route = { path: path || "/", query, signal, entry: history.state };
  const [pattern, view, menu] = routes.find(([pattern]) => pattern.test(route.path)) ?? [];

  main.ariaBusy = "true";
  let content;
  try {
    if (!view) throw new Refusal(404, "the explorer has no page at this address");
    content = await view(route, route.path.match(pattern)[1]);
  } catch (error) {
    if (!(error instanceof Refusal)) console.error(error);
    content = failure(error, show);
    if (isPassing(error)) showOnceAnswered(signal);
  }
  if (signal.aborted) return;
  setChildren(main, content).ariaBusy = "false";
  document.title = `${main.querySelector("h1").textContent} · Formgrove`;
  for (const link of document.querySelectorAll("#top nav a")) {
    link.ariaCurrent = link.hash === menu ? "page" : null;
  }
  settle(route);
  shown = route;
  dispatchEvent(new CustomEvent("viewshown", { detail: route }));
}

function showOnceAnswered(signal) {
  setTimeout(async () => {
    if (signal.aborted) return;
    const isBack = await get("status").then(() => true, (error) => !isPassing(error));
    if (!isBack) showOnceAnswered(signal);
    else if (!signal.aborted) show();
  }, PAUSE_MS);
}

function settle(route) {
  const isNewPageOfList = shown?.path === route.path && shown.entry !== route.entry;
  const list = isNewPageOfList && main.querySelector("[data-list]");
  const { scroll, focused } = placeOfEntry.get(route.entry) ?? {};
  const held = focused && [...main.querySelectorAll("a, button")].find((element) => keyOf(element) === focused);
  const target = main.querySelector("input[type=password]") || held || list || main.querySelector("h1");
  const isElsewhere = shown?.entry === route.entry && document.activeElement.closest("#top");
  if (!isElsewhere) target.focus({ preventScroll: true });
  if (scroll !== undefined) scrollTo(0, scroll);
  else if (list) list.scrollIntoView();
  else scrollTo(0, 0);
}
