import "/weft/weft.js";

const [form, prose, view] = ["form", "p", "weft-view"].map((name) => document.querySelector(name));
const conversation = crypto.randomUUID();

async function ask(input) {
  prose.textContent = "";
  const body = JSON.stringify({ conversation, ...input });
  const response = await fetch("/chat", { method: "POST", headers: { "content-type": "application/json" }, body });
  if (!response.ok) throw new Error(await response.text());
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (rest + read.value).split("\n");
    rest = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.text) prose.append(event.text);
      if (event.message) view.apply(event.message);
      if (event.diagnostic) console.warn(event.diagnostic);
    }
  }
}

// A conversation takes one reply at a time.
let turns = Promise.resolve();
function queue(input) {
  turns = turns.then(() => ask(input)).catch((error) => prose.append(` The reply failed: ${error.message}`));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  queue({ text: form.elements.text.value });
});
view.addEventListener("weft-action", (event) => queue({ action: event.detail }));
