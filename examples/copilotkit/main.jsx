import { HttpAgent } from "@ag-ui/client";
import { A2UIProvider, A2UIRenderer, useA2UIActions } from "@copilotkit/a2ui-renderer";
import { useEffect, useRef, useState } from "react";
import { createRoot } from "react-dom/client";

// In an application, your server creates the conversation and gives the page its id and token.
const settings = new URLSearchParams(location.hash.slice(1));
const agent = new HttpAgent({
  url: `${settings.get("weft") ?? "http://127.0.0.1:7878"}/ag-ui`,
  threadId: settings.get("id"),
  headers: { authorization: `Bearer ${settings.get("token")}` },
});

/** Draws one activity. Its operations only grow, so each is applied once. */
function Surface({ operations }) {
  const { processMessages } = useA2UIActions();
  const applied = useRef(0);
  useEffect(() => {
    processMessages(operations.slice(applied.current));
    applied.current = operations.length;
  }, [operations, processMessages]);
  return <A2UIRenderer surfaceId={operations[0].createSurface.surfaceId} />;
}

function App() {
  const [messages, setMessages] = useState([]);
  const [surfaces, setSurfaces] = useState({});
  const [error, setError] = useState("");
  useEffect(() => {
    return agent.subscribe({
      // A later snapshot only restates what this page has drawn, and would undo what is being typed.
      onActivitySnapshotEvent: ({ event: { messageId, content } }) =>
        setSurfaces((all) => ({ [messageId]: content.a2ui_operations, ...all })),
      onActivityDeltaEvent: ({ event: { messageId, patch } }) =>
        setSurfaces((all) => ({ ...all, [messageId]: [...all[messageId], ...patch.map(({ value }) => value)] })),
      onMessagesChanged: ({ messages }) => setMessages([...messages]),
      onRunErrorEvent: ({ event }) => setError(event.message),
    }).unsubscribe;
  }, []);

  function run(forwardedProps) {
    setError("");
    agent.runAgent({ forwardedProps }).catch((failure) => setError(failure.message));
  }
  function send(form) {
    agent.addMessage({ id: crypto.randomUUID(), role: "user", content: form.get("text") });
    run({});
  }

  return (
    <>
      {messages.map(({ id, role, content }) =>
        role === "activity" ? (
          <A2UIProvider key={id} onAction={(a2uiAction) => run({ a2uiAction })}>
            <Surface operations={surfaces[id]} />
          </A2UIProvider>
        ) : (
          role !== "tool" &&
          content && (
            <p key={id} className={role}>
              {content}
            </p>
          )
        ),
      )}
      {error && <p role="alert">{error}</p>}
      <form action={send}>
        <input name="text" aria-label="Message" placeholder="Ask for a screen" autoComplete="off" required />
        <button type="submit">Ask</button>
      </form>
    </>
  );
}

createRoot(document.getElementById("app")).render(<App />);
