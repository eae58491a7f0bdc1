const { source, table, briefs, catalogs, trials } = JSON.parse(document.getElementById("data").textContent);

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

const folded = (title, text) => text && element("details", "", element("summary", "", title), element("pre", "", text));

// Each screen is text until it nears the window, so a long report opens at once.
const messagesOf = new Map();
const nearing = new IntersectionObserver(
  async (entries) => {
    await import("weft.js");
    for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
      nearing.unobserve(target);
      const view = Object.assign(document.createElement("weft-view"), { catalogs });
      const text = target.firstChild;
      target.append(view);
      await view.apply(messagesOf.get(target));
      view.settle();
      text.remove();
    }
  },
  { rootMargin: "800px" },
);

function card({ format, reply, score, error, firstPaint, end }) {
  const grade = score?.grade ?? "failed";
  const figures = [
    score && `${score.tokens} tokens`,
    firstPaint && `paint ${firstPaint.toFixed(2)} s`,
    end && `end ${end.toFixed(2)} s`,
  ];
  const cost = element("small", "", figures.filter(Boolean).join(" · "));
  const screen = element("div", "screen", element("pre", "", error ?? (score.text || "Nothing was drawn.")));
  if (score?.text) {
    messagesOf.set(screen, score.messages);
    nearing.observe(screen);
  }
  const notes = (score?.diagnostics ?? []).map(
    ({ line, severity, message }) => `${line ? `line ${line}: ` : ""}${severity}: ${message}`,
  );
  return element(
    "article",
    "",
    element("header", "", element("h3", "", format), element("span", grade, grade), cost),
    screen,
    folded(`Diagnostics (${notes.length})`, notes.join("\n")),
    folded("Reply", reply),
  );
}

document.getElementById("source").textContent = `${briefs.length} briefs · ${source}`;
const row = (cells, index) => element("tr", "", ...cells.map((cell) => element(index ? "td" : "th", "", cell)));
document.getElementById("figures").append(element("table", "", ...table.map(row)));

const place = ({ format }) => table.findIndex(([name]) => name === format);
const byBrief = Map.groupBy(
  trials.sort((a, b) => place(a) - place(b)),
  (trial) => trial.brief,
);
const untroubled = [];
for (const [index, { name, prompt }] of briefs.entries()) {
  const own = byBrief.get(index);
  if (!own) continue;
  const cards = element("div", "row", ...own.map(card));
  const section = element("section", "", element("h2", "", name), element("p", "", prompt), cards);
  document.querySelector("main").append(section);
  if (own.every((trial) => trial.score?.grade === "valid")) untroubled.push(section);
}
document.getElementById("troubled").addEventListener("change", ({ target }) => {
  for (const section of untroubled) section.hidden = target.checked;
});
