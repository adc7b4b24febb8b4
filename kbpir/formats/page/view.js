// Linked text and its inspector, shared by the server's page and the report.
// Data reaches the page as text nodes only, never as markup.
"use strict";

const WORD = /[\p{L}\p{N}\p{M}]+/gu;

function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function counted(count, one, many = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}

function percent(score) {
  if (score > 0.99 && score < 1) return ">99%";
  return score > 0 && score < 0.01 ? "<1%" : `${Math.round(100 * score)}%`;
}

function titleLink(title, url) {
  if (!/^https?:\/\//i.test(url ?? "")) return title;
  return element("a", { href: url, target: "_blank", rel: "noreferrer" }, title);
}

// An article's id is its title, which is not worth saying twice.
function idTag(id, title) {
  return id !== null && id !== title && element("code", {}, id);
}

function factList(pairs) {
  const rows = pairs.filter(([, value]) => value !== "");
  const cells = rows.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return rows.length > 0 && element("dl", { class: "facts" }, cells);
}

function folded(label, content) {
  return element("details", { class: "folded" }, element("summary", {}, label), content);
}

function plainWords(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(WORD) ?? [];
}

// A document with the answers of one or two runs, each {method?, mentions}, over the same mentions.
class LinkedText {
  constructor(text, runs, inspector) {
    Object.assign(this, { runs, inspector, marks: [], order: [], selected: null });
    this.mentions = runs[0].mentions;
    this.body = element("p", { class: "text", dir: "auto" });
    const apart = this.highlight(text);
    const others = apart.length > 0 && element("p", { class: "apart" }, "Also: ", apart.map((n) => this.mark(n)));
    this.node = element("div", {}, this.body, others);
    if (this.order.length) this.marks[this.order[0]].tabIndex = 0;
  }

  // Returns the mentions that can't be shown in place: those that overlap another, or have no offsets.
  highlight(text) {
    // Offsets count code points, while a string counts an emoji twice.
    const characters = Array.from(text);
    const numbers = [...this.mentions.keys()].sort((a, b) => this.mentions[a].start - this.mentions[b].start);
    const apart = [];
    let done = 0;
    for (const number of numbers) {
      const { start, end } = this.mentions[number];
      if (start === null || start < done) {
        apart.push(number);
        continue;
      }
      this.body.append(characters.slice(done, start).join(""), this.mark(number));
      done = end;
    }
    this.body.append(characters.slice(done).join(""));
    return apart;
  }

  mark(number) {
    const { name, entity, title, score } = this.mentions[number];
    const attributes = { role: "button", tabindex: -1, "aria-pressed": false };
    const mark = element("mark", { ...attributes, title: `${title ?? "NIL"}, ${percent(score)}` }, name);
    mark.classList.toggle("nil", entity === null);
    mark.classList.toggle("differs", this.differs(number));
    const place = this.order.push(number) - 1;
    // A press focuses. Screen readers send only the click.
    for (const kind of ["focus", "click"]) mark.addEventListener(kind, () => this.select(number));
    mark.addEventListener("keydown", (event) => this.move(event, place));
    return (this.marks[number] = mark);
  }

  // The names are one stop for Tab, and the arrow keys move among them.
  move(event, place) {
    const steps = { ArrowRight: place + 1, ArrowLeft: place - 1, Home: 0, End: this.order.length - 1 };
    const target = event.key === " " ? place : steps[event.key];
    if (target === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    if (target in this.order) this.marks[this.order[target]].focus();
  }

  differs(number) {
    return this.runs.some((run) => run.mentions[number].entity !== this.mentions[number].entity);
  }

  select(number) {
    if (this.inspector.owner === this && this.selected === number) return;
    this.inspector.owner?.deselect();
    this.marks[this.selected ?? this.order[0]].tabIndex = -1;
    this.selected = number;
    const mark = this.marks[number];
    mark.tabIndex = 0;
    mark.setAttribute("aria-pressed", true);
    this.inspector.show(this, number);
    // On a narrow screen the inspector covers the lower half.
    if (mark === document.activeElement) mark.scrollIntoView({ block: "nearest" });
  }

  deselect() {
    this.marks[this.selected].setAttribute("aria-pressed", false);
  }

  // Starts on what is most worth a look: a disagreement, or else a name with rivals.
  selectFirst() {
    const rivalled = (number) => this.mentions[number].candidates?.filter((each) => each.title).length > 1;
    const first = this.order.find((number) => this.differs(number)) ?? this.order.find(rivalled) ?? this.order[0];
    if (first !== undefined) this.select(first);
  }

  underline(contextWords) {
    if (!CSS.highlights) return;
    const wanted = new Set(contextWords.flatMap(plainWords));
    const highlight = new Highlight();
    const plain = wanted.size ? [...this.body.childNodes].map((node) => node.firstChild ?? node) : [];
    for (const node of plain) {
      if (node.parentNode === this.marks[this.selected]) continue;
      for (const { 0: word, index } of node.data.matchAll(WORD)) {
        if (!wanted.has(plainWords(word)[0])) continue;
        const span = { startContainer: node, startOffset: index, endContainer: node, endOffset: index + word.length };
        highlight.add(new StaticRange(span));
      }
    }
    CSS.highlights.set("context", highlight);
  }

  legend() {
    const nils = this.mentions.filter((mention) => mention.entity === null).length;
    const differing = this.order.filter((number) => this.differs(number)).length;
    const key = (kind, label) => element("span", { class: `key ${kind}` }, label);
    return element(
      "p",
      { class: "legend" },
      key("linked", `${(this.mentions.length - nils).toLocaleString("en")} linked`),
      key("nil", `${nils.toLocaleString("en")} NIL`),
      this.runs.length > 1 && key("differs", counted(differing, "differs", "differ")),
    );
  }
}

// `lookUp`, where there is a server to ask, gives the entries that have some ids.
class Inspector {
  constructor(node, lookUp = async () => []) {
    Object.assign(this, { node, lookUp });
    this.clear();
  }

  clear(hint = "Choose a highlighted name to see its candidates, their scores and the words that decided.") {
    this.owner = null;
    CSS.highlights?.clear();
    this.node.replaceChildren(element("p", { class: "hint" }, hint));
  }

  async show(owner, number) {
    this.owner = owner;
    const blurbs = [];
    // Both methods' answers must fit on the screen.
    const unfolded = owner.runs.length > 1 ? 2 : 5;
    const answers = owner.runs.map((run) => this.answer(run.method, run.mentions[number], unfolded, blurbs));
    const { name, candidates } = owner.mentions[number];
    this.node.replaceChildren(element("h2", { dir: "auto" }, `“${name}”`), ...answers);
    this.node.scrollTop = 0;
    owner.underline(candidates?.[0]?.context_words ?? []);
    const entries = await this.lookUp(blurbs.map(({ id }) => id));
    entries.forEach((entry, place) => (blurbs[place].node.textContent = entry?.description ?? ""));
  }

  answer(method, mention, unfolded, blurbs) {
    const { entity, title, url, score, candidates, fields } = mention;
    const verdict = element(
      "p",
      { class: entity === null ? "verdict nil" : "verdict" },
      element("strong", { dir: "auto" }, entity === null ? "NIL" : titleLink(title, url)),
      entity === null ? element("span", {}, "not in the KB") : idTag(entity, title),
      element("span", { class: "score" }, percent(score)),
    );
    const rows = (candidates ?? []).map((candidate, rank) => this.candidate(candidate, rank, entity, blurbs));
    const list = (items) => element("ol", { class: "candidates", "aria-label": "Candidates" }, items);
    return element(
      "section",
      {},
      method && element("h3", { class: "label" }, method),
      verdict,
      factList(Object.entries(fields ?? {})),
      rows.length > 0 && list(rows.slice(0, unfolded)),
      rows.length > unfolded && folded(counted(rows.length - unfolded, "more candidate"), list(rows.slice(unfolded))),
      candidates?.length === 0 && element("p", { class: "hint" }, "The method found no candidates."),
    );
  }

  candidate({ entity, title, score, routes, evidence, context_words: words }, rank, winner, blurbs) {
    const bar = element("span", { class: "bar" });
    bar.style.setProperty("--share", score);
    const blurb = element("span", { class: "blurb", dir: "auto" });
    if (entity !== null) blurbs.push({ id: entity, node: blurb });
    const chips = (label, kind, items) =>
      items.length > 0 &&
      element("p", { class: "chips" }, label, items.map((item) => element("span", { class: kind }, item)));
    const figures = Object.entries(evidence ?? {}).map(([name, value]) => [
      name.replaceAll("_", " "),
      value === null ? "–" : String(Number.isInteger(value) ? value : Number(value.toPrecision(3))),
    ]);
    const summary = element(
      "summary",
      {},
      element(
        "span",
        { class: "name" },
        element("bdi", {}, title ?? "None of these"),
        idTag(entity, title),
        entity === null && title !== null && element("em", {}, "outside the KB"),
      ),
      element("span", { class: "score" }, percent(score)),
      bar,
      blurb,
    );
    const details = element(
      "details",
      rank === 0 ? { open: "" } : {},
      summary,
      chips("Context", "word", words),
      chips("Found by", "route", routes),
      figures.length > 0 && folded("Evidence", factList(figures)),
    );
    summary.addEventListener("click", () => this.owner.underline(details.open ? [] : words));
    if (details.children.length === 1) Object.assign(summary, { className: "bare", tabIndex: -1 });
    const kinds = [entity === null && "nil", entity === winner && (entity !== null || rank === 0) && "won"];
    return element("li", { class: kinds.filter(Boolean).join(" ") }, details);
  }
}
