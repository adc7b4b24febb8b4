// Shows the documents that the report holds, a page at a time, so that a large one opens quickly.
const PAGE = 50;
const inspector = new Inspector(document.getElementById("inspector"));
const stored = [...document.querySelectorAll('script[type="application/json"]')];
const more = document.getElementById("more");
let shown = 0;

function showPage() {
  const views = stored.slice(shown, shown + PAGE).map((script) => {
    const { id, text, mentions } = JSON.parse(script.textContent);
    const view = new LinkedText(text, [{ mentions }], inspector);
    const heading = element("header", {}, element("h2", { class: "document-id" }, String(id)), view.legend());
    more.before(element("article", { class: "card" }, heading, view.node));
    return view;
  });
  shown += views.length;
  more.hidden = shown === stored.length;
  more.textContent = `Show more (${(stored.length - shown).toLocaleString("en")} left)`;
  return views.find((view) => view.order.length > 0);
}

document.getElementById("about").textContent = counted(stored.length, "document");
more.addEventListener("click", () => {
  const view = showPage();
  view?.marks[view.order[0]].focus();
});
showPage()?.selectFirst();
