// Paints a plot with Chart.js, and again whenever its data, its size or the theme changes.

import * as library from "chart.js";
import { configure, type Palette } from "./chart-config.ts";
import { COLORS, type Plot } from "./chart-data.ts";

// biome-ignore format: one line a kind
library.Chart.register(
  library.BarController, library.LineController, library.DoughnutController, library.ScatterController,
  library.BarElement, library.LineElement, library.PointElement, library.ArcElement,
  library.CategoryScale, library.LinearScale, library.Filler, library.Tooltip,
);

const TOKENS = ["text", "muted", "border", "surface", "success", "danger"] as const;

export class Painter {
  readonly #frame: HTMLElement;
  readonly #canvas: HTMLCanvasElement;
  /** A canvas cannot read CSS. Each of these has one token as its colour, and a transition that tells of a change. */
  readonly #probes: HTMLElement[];
  readonly #sizes = new ResizeObserver(() => this.#paint());
  #chart: library.Chart | undefined;
  #kind = "";
  #plot: Plot | undefined;
  #pending = 0;
  #active = -1;

  constructor(frame: HTMLElement, canvas: HTMLCanvasElement) {
    this.#frame = frame;
    this.#canvas = canvas;
    const series = Array.from({ length: COLORS }, (_, index) => `--series-${index}`);
    this.#probes = [...TOKENS.map((token) => `--w-${token}`), ...series].map((property) => {
      const probe = frame.appendChild(document.createElement("i"));
      probe.style.color = `var(${property})`;
      return probe;
    });
    frame.addEventListener("transitionend", () => this.#schedule());
    canvas.addEventListener("keydown", (event) => this.#onKey(event));
    canvas.addEventListener("blur", () => this.#point(-1));
    this.#sizes.observe(frame);
  }

  show(plot: Plot): void {
    this.#plot = plot;
    this.#schedule();
  }

  dispose(): void {
    cancelAnimationFrame(this.#pending);
    this.#sizes.disconnect();
    this.#chart?.destroy();
  }

  #schedule(): void {
    cancelAnimationFrame(this.#pending);
    this.#pending = requestAnimationFrame(() => this.#paint());
  }

  #paint(): void {
    const { clientWidth: width, clientHeight: height } = this.#frame;
    if (!this.#plot || width === 0) return;
    const config = configure(this.#plot, this.#palette());
    if (this.#chart && this.#kind === config.type) {
      Object.assign(this.#chart, { data: config.data, options: config.options }).update();
    } else {
      this.#chart?.destroy();
      this.#chart = new library.Chart(this.#canvas, config);
      this.#kind = config.type;
    }
    this.#chart.resize(width, height);
    this.#frame.removeAttribute("aria-busy");
  }

  #palette(): Palette {
    const colors = this.#probes.map((probe) => getComputedStyle(probe).color);
    const named = Object.fromEntries(TOKENS.map((token, index) => [token, colors[index]]));
    return { ...named, series: colors.slice(TOKENS.length), font: getComputedStyle(this.#frame).fontFamily } as Palette;
  }

  #onKey(event: KeyboardEvent): void {
    const last = (this.#plot?.labels.length ?? 0) - 1;
    const [next, previous] = [Math.min(this.#active + 1, last), Math.max(this.#active - 1, 0)];
    const target = { ArrowRight: next, ArrowLeft: previous, Home: 0, End: last, Escape: -1 }[event.key];
    if (target === undefined) return;
    if (target >= 0) event.preventDefault();
    this.#point(target);
  }

  /** Shows the tooltip of one row, or of none. */
  #point(index: number): void {
    const chart = this.#chart;
    this.#active = index;
    if (!chart) return;
    const points = chart.data.datasets.flatMap(({ data }, datasetIndex) =>
      (data[index] ?? null) === null ? [] : [{ datasetIndex, index }],
    );
    chart.setActiveElements(points);
    chart.tooltip?.setActiveElements(points, { x: 0, y: 0 });
    chart.render();
  }
}
