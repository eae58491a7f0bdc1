import axe from "axe-core";
import type { Page } from "playwright-core";

/** What axe-core finds wrong within `selector`, one line for each element. */
export async function violations(page: Page, selector = "html"): Promise<string[]> {
  await page.evaluate(axe.source);
  const options = { resultTypes: ["violations"], rules: { "target-size": { enabled: true } } };
  const found = await page.evaluate<axe.AxeResults>(`axe.run("${selector}", ${JSON.stringify(options)})`);
  return found.violations.flatMap(({ id, nodes }) =>
    nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`),
  );
}
