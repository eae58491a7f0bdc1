// Loaded when a view first meets a component that is not registered. Import the renderer as "weft-ui".

import type { AnyComponent, ComponentSource } from "weft-ui";
import { Chart } from "./chart.ts";
import { Code } from "./code.ts";
import { Accordion, Carousel, Grid, Show } from "./containers.ts";
import { Badge, Callout, Facts, Link } from "./content.ts";
import { Progress, Stat } from "./figures.ts";
import { Rating, Select, Switch } from "./inputs.ts";
import { Steps, Timeline } from "./sequences.ts";
import styles from "./styles/index.css";
import { Table } from "./table.ts";

// biome-ignore format: one line a kind
const drawn: Record<string, AnyComponent> = {
  Table, Chart, Stat, Progress,
  Badge, Callout, Facts, Code, Link, Steps, Timeline,
  Switch, Select, Rating,
  Accordion, Grid, Carousel, Show,
};

export const components: Record<string, ComponentSource> = Object.fromEntries(
  Object.entries(drawn).map(([name, component]) => [name, { ...component, styles }]),
);
