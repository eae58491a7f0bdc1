// Loaded when a view first meets a component that is not registered. Import the renderer as "weft-ui".

import type { ComponentSource } from "weft-ui";

export const components: Record<string, ComponentSource> = {};
