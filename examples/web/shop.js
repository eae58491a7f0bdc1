// What the four pages share: their own catalog, and a scripted stand-in for an agent.

const BASIC = "https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json";
const SHOP = "https://example.com/catalogs/shop.json";
const common = (type) => ({ $ref: `common_types.json#/$defs/${type}` });

export const catalog = {
  catalogId: SHOP,
  protocolVersion: "1.0",
  components: {
    Stepper: {
      type: "object",
      description: "Chooses how many of something to order.",
      properties: {
        component: { const: "Stepper" },
        label: common("DynamicString"),
        value: common("DynamicNumber"),
        child: common("Child"),
        action: common("Action"),
      },
      required: ["component", "label", "value"],
    },
  },
  functions: {
    total: {
      type: "object",
      description: "The price of a number of bags.",
      returnType: "string",
      properties: {
        "@call": { const: "total" },
        args: { type: "object", properties: { bags: common("DynamicNumber") }, required: ["bags"] },
      },
      required: ["@call", "args"],
    },
  },
};

/** @type {Record<string, import("weft-ui").AppFunction>} */
export const functions = { total: ({ bags }) => `Total: €${Number(bags) * 12}` };

const bags = { "@path": "/bags" };

/** @type {object[]} */
export const opening = [
  {
    version: "1.0",
    createSurface: {
      surfaceId: "order",
      catalogId: BASIC,
      dataModel: { bags: 1, status: "Roasted to order, sent within two days" },
      components: [
        { id: "root", component: "Card", child: "form" },
        { id: "form", component: "Column", children: ["title", "status", "amount"] },
        { id: "title", component: "Text", text: "## House blend" },
        { id: "status", component: "Text", text: { "@path": "/status" }, variant: "caption" },
        {
          id: "amount",
          component: "Stepper",
          "@catalogId": SHOP,
          label: "Bags",
          value: bags,
          child: "price",
          action: { event: { name: "order", context: { bags } } },
        },
        { id: "price", component: "Text", text: { "@call": "total", catalogId: SHOP, args: { bags } } },
      ],
    },
  },
];

/** @param {import("weft-ui").UserAction} action */
export function answer({ surfaceId, context }) {
  return { version: "1.0", updateDataModel: { surfaceId, path: "/status", value: `Ordered: ${context.bags}` } };
}
