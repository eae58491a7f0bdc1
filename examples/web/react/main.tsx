import { createContext, StrictMode, useContext, useState } from "react";
import { createRoot } from "react-dom/client";
import { type WeftProps, WeftView } from "weft-ui/react";
import { answer, catalog, functions, opening } from "../shop.js";
import type { StepperProps } from "../stepper.ts";

const Step = createContext(0);

function Stepper({ props: { label, value = 0, child, action }, input }: WeftProps<StepperProps>) {
  const step = useContext(Step);
  return (
    <div className="stepper">
      <span>{`${label}: ${value}`}</span>
      <button type="button" onClick={() => input("value", value + step)}>
        More
      </button>
      {child}
      <button type="button" onClick={action}>
        Order
      </button>
    </div>
  );
}

function App() {
  const [messages, setMessages] = useState(opening);
  return (
    <Step value={1}>
      <WeftView
        messages={messages}
        catalogs={[catalog]}
        components={{ Stepper }}
        functions={functions}
        onAction={(action) => setMessages((before) => [...before, answer(action)])}
      />
    </Step>
  );
}

createRoot(document.getElementById("app") as HTMLElement).render(
  <StrictMode>
    <App />
  </StrictMode>,
);
