// What is wrong with the daemon, and whether it is working by words or by meaning.

import { h } from "./dom.js";
import { count, sentence } from "./format.js";

// A model that can't be had is among the status's problems, with the cause.
export function statusNotices(status) {
  const { encoder, backlog } = status.meaning;
  const waiting = backlog > 0 && encoder !== "off"
    && ` Meaning is awaited for ${count(backlog, "source")}, placed by words until then.`;
  const method = methodOf(status);
  return [
    status.problems.map((problem) => h("p.warning", sentence(problem))),
    (method || waiting) && h("p.notice", method, waiting),
  ];
}

function methodOf({ meaning: { encoder, model, in_use }, sources, unassigned }) {
  if (encoder === "off") {
    return ["Working by words alone, since the daemon was started with ", h("code", "--model none"), "."];
  }
  if (encoder === "starting") return ["Loading the model ", h("code", model), "."];
  if (encoder === "fetching") return ["Fetching the model ", h("code", model), ", and working by words until it is ready."];
  if (encoder === "ready" && !in_use && sources > unassigned) {
    return "The model is ready, but has no part in these domains yet. A rebuild brings it in, once the sources are encoded.";
  }
  return null;
}
