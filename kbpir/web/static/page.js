// The server's page: links pasted text, compares two methods, and searches the KB.
"use strict";

const CANDIDATES = 8;
const ENTRIES = 20;
const TYPING_PAUSE = 200;

const byId = (id) => document.getElementById(id);
const inspector = new Inspector(byId("inspector"), lookUp);

async function ask(path, parameters, signal, body) {
  const post = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`${path}?${new URLSearchParams(parameters)}`, { signal, ...post }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server does not answer. Is kbpir serve still running?");
  });
  if (response.ok) return response.json();
  const problem = await response.json().catch(() => ({ detail: `${response.status} ${response.statusText}` }));
  throw new Error(problem.detail);
}

// Descriptions only add to what is shown, so a failure to get them is not worth a message.
async function lookUp(ids) {
  return ids.length ? ask("api/entries", ids.map((id) => ["id", id])).catch(() => []) : [];
}

// Each call cancels the one before, so that a slow answer never replaces a newer one.
function latest(task) {
  let running;
  return async (event) => {
    event?.preventDefault();
    running?.abort();
    const { signal } = (running = new AbortController());
    byId("error").hidden = true;
    try {
      await task(signal);
    } catch (error) {
      if (!signal.aborted) Object.assign(byId("error"), { hidden: false, textContent: error.message });
    }
  };
}

const describeIndex = latest(async (signal) => {
  const { entries, language, built, method, methods } = await ask("api/info", {}, signal);
  byId("about").textContent = `${counted(entries, "entry", "entries")} · ${language}`;
  byId("about").title = `Built ${built}`;
  if (byId("method").length > 0) return;
  for (const name of methods) {
    byId("method").add(new Option(name, name, false, name === method));
    byId("rival").add(new Option(name, name));
  }
});

let view = null;

const link = latest(async (signal) => {
  // Half an emoji, as a cut can leave, is not valid in JSON.
  const text = byId("text").value.replace(/\p{Surrogate}/gu, "\ufffd");
  if (!text) return;
  const run = async (method, mentions) => {
    const options = { method, explain: true, top: CANDIDATES, detect: false };
    return { method, mentions: (await ask("api/link", options, signal, { text, mentions })).mentions };
  };
  const chosen = view?.mentions[view.selected];
  const sameText = view?.body.textContent === text;
  byId("result").ariaBusy = true;
  byId("status").textContent = "Linking…";
  try {
    const runs = [await run(byId("method").value)];
    const spans = runs[0].mentions.map(({ start, end }) => ({ start, end }));
    if (byId("rival").value) runs.push(await run(byId("rival").value, spans));
    else delete runs[0].method;
    showResult(text, runs, sameText ? spans.findIndex(({ start }) => start === chosen?.start) : -1);
  } catch (error) {
    if (!signal.aborted) clearResult();
    throw error;
  }
});

function clearResult() {
  view = null;
  inspector.clear();
  byId("status").textContent = "";
  byId("result").hidden = byId("differences").hidden = true;
}

function showResult(text, runs, chosen) {
  clearResult();
  view = new LinkedText(text, runs, inspector);
  const heading = element("header", {}, element("h2", { class: "label" }, "Linked text"), view.legend());
  byId("result").replaceChildren(heading, view.node);
  Object.assign(byId("result"), { hidden: false, ariaBusy: false });
  byId("status").textContent = counted(view.mentions.length, "name");
  if (chosen >= 0) view.select(chosen);
  else view.selectFirst();
  if (runs.length > 1) showDifferences();
}

function showDifferences() {
  const rows = view.order.filter((number) => view.differs(number)).map((number) => {
    const button = element("button", { type: "button" }, view.mentions[number].name);
    button.addEventListener("click", () => view.select(number));
    const answers = view.runs.map(({ mentions: { [number]: { title, score } } }) =>
      element("td", {}, element("bdi", {}, title ?? "NIL"), element("span", { class: "score" }, percent(score))),
    );
    return element("tr", {}, element("td", {}, button), answers);
  });
  const headings = ["Where they differ", ...view.runs.map((run) => run.method)];
  const head = element("tr", {}, headings.map((name) => element("th", { class: "label", scope: "col" }, name)));
  byId("differences").replaceChildren(
    rows.length ? element("table", {}, head, rows) : element("p", { class: "hint" }, "The methods agree on every name."),
  );
  byId("differences").hidden = false;
}

const search = latest(async (signal) => {
  const q = byId("query").value.trim();
  const entries = q ? await ask("api/search", { q, limit: ENTRIES }, signal) : [];
  const count = entries.length === ENTRIES ? `The first ${ENTRIES} entries` : counted(entries.length, "entry", "entries");
  byId("found").textContent = q && (entries.length ? count : "No entry has this id, or these whole words in a name.");
  byId("entries").replaceChildren(...entries.map(entryCard));
});

function entryCard({ id, title, type, description, aliases, facts, url, wikidata }) {
  const name = element("h2", { dir: "auto" }, titleLink(title, url));
  const pairs = [["also", aliases.join(", ")], ["Wikidata", wikidata ?? ""], ...Object.entries(facts)];
  const list = factList(pairs);
  const count = list ? list.children.length / 2 : 0;
  return element(
    "article",
    { class: "card entry" },
    element("header", {}, name, idTag(id, title), type && element("span", { class: "label" }, type)),
    description && element("p", { class: "blurb", dir: "auto" }, description),
    count > 5 ? folded(counted(count, "fact"), list) : list,
  );
}

function showView() {
  const current = location.hash === "#search" ? "search" : "link";
  for (const name of ["link", "search"]) {
    byId(`${name}-view`).hidden = name !== current;
    document.querySelector(`nav a[href="#${name}"]`).ariaCurrent = name === current;
  }
  byId(current === "search" ? "query" : "text").focus();
}

let typing;
byId("query").addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, TYPING_PAUSE);
});
byId("search-form").addEventListener("submit", search);
byId("link-form").addEventListener("submit", link);
byId("method").addEventListener("change", link);
byId("rival").addEventListener("change", link);
byId("text").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) link(event);
});
addEventListener("hashchange", showView);
showView();
describeIndex();
