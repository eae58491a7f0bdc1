import assert from "node:assert/strict";
import { test } from "node:test";
import { apply, surface } from "../support/browser.ts";
import {
  at,
  button,
  column,
  data,
  events,
  field,
  needsShared,
  required,
  set,
  sharedCase,
  text,
  update,
  useView,
} from "../support/view.ts";

const the = useView();
const options = ["Tea", "Café", "Juice"].map((label) => ({ label, value: label.toLowerCase() }));
const actionNames = async () => (await events(the.page, "weft-action")).map(({ name }) => name);

test("shared case: an accessible form", needsShared, async () => {
  const { page } = the;
  await apply(page, sharedCase("accessible-form.jsonl").join("\n"));
  assert.equal(await page.locator("[aria-live=polite]").textContent(), "7 places left");
  await page.getByRole("textbox", { name: "Email" }).focus();
  assert.equal(await page.getByText("Enter an email").count(), 0);
  await page.getByRole("button", { name: "Join the waiting list" }).click();
  await page.getByRole("alert").getByText("Enter an email").waitFor();
});

test("an error shows once the field is left, and goes when it is fixed", async () => {
  const { page } = the;
  await apply(
    page,
    surface([column("root", ["mail", "next"]), field("mail", required("/mail", "Needed")), field("next")]),
  );
  const mail = page.getByLabel("mail");
  await mail.pressSequentially("a");
  await mail.press("Backspace");
  assert.equal(await page.getByRole("alert").count(), 0);
  await mail.press("Tab");
  assert.equal(await page.getByRole("alert").textContent(), "Needed");
  assert.equal(await mail.getAttribute("aria-invalid"), "true");
  assert.equal(await mail.getAttribute("aria-describedby"), await page.getByRole("alert").getAttribute("id"));
  await mail.fill("a@example.com");
  assert.equal(await page.getByRole("alert").count(), 0);
  assert.equal(await mail.getAttribute("aria-invalid"), null);
});

test("a blocked button says what is missing, and a form that is cleared after sending shows no error", async () => {
  const { page } = the;
  const send = button("send", required("/mail", "Fill in the form"));
  await apply(page, surface([column("root", ["mail", "send"]), field("mail", required("/mail", "Needed")), ...send]));
  await page.getByRole("button").press("Enter");
  assert.deepEqual(await page.getByRole("alert").allTextContents(), ["Needed", "Fill in the form"]);
  assert.deepEqual(await actionNames(), []);
  await page.keyboard.type("a@example.com");
  await page.getByRole("button").click();
  assert.deepEqual(await actionNames(), ["send"]);
  await apply(page, set("/mail", ""));
  assert.equal(await page.getByRole("alert").count(), 0);
});

test("an error does not push a button away from the press that caused it", async () => {
  const { page } = the;
  await apply(
    page,
    surface([column("root", ["mail", "back"]), field("mail", required("/mail", "Needed")), ...button("back")]),
  );
  await page.getByLabel("mail").focus();
  await page.getByRole("button").click({ position: { x: 20, y: 4 }, delay: 50 });
  assert.deepEqual(await actionNames(), ["back"]);
});

test("every input works by keyboard and writes to the data model", async () => {
  const { page } = the;
  const components = [
    column("root", ["note", "agree", "one", "many", "level", "send"]),
    field("note", { variant: "longText" }),
    { id: "agree", component: "CheckBox", label: "Agree", value: at("/agree") },
    { id: "one", component: "ChoicePicker", label: "One", options, value: at("/one"), displayStyle: "chips" },
    {
      id: "many",
      component: "ChoicePicker",
      options,
      value: at("/many"),
      variant: "multipleSelection",
      filterable: true,
    },
    { id: "level", component: "Slider", label: "Level", min: 0, max: 1, steps: 4, value: at("/level") },
    ...button("send"),
  ];
  await apply(page, surface(components, { one: ["tea"], many: ["juice"], level: 0.5 }));
  await page.getByLabel("note").focus();
  for (const key of "a Enter b Tab Space Tab ArrowRight Tab C A F E Tab Space Tab ArrowRight Tab Space".split(" ")) {
    await page.keyboard.press(key);
  }
  assert.deepEqual(await data(page), {
    note: "a\nb",
    agree: true,
    one: ["café"],
    many: ["juice", "café"],
    level: 0.75,
  });
  assert.deepEqual(await actionNames(), ["send"]);
  assert.deepEqual((await events(page, "weft-edit"))[0], {
    surfaceId: "main",
    path: "/note",
    value: "a",
    obscured: false,
  });
});

test("an edit of an obscured field does not carry what was typed", async () => {
  await apply(the.page, surface([field("root", { variant: "obscured" })]));
  await the.page.getByLabel("root").fill("9876");
  const [edit] = await events(the.page, "weft-edit");
  assert.deepEqual(edit, { surfaceId: "main", path: "/root", value: null, obscured: true });
  assert.equal(await data(the.page, "/root"), "9876");
});

test("a slider reaches its end with steps that do not divide evenly", async () => {
  await apply(the.page, surface([{ id: "root", component: "Slider", max: 20, steps: 3, value: at("/level") }]));
  await the.page.getByRole("slider").press("End");
  assert.equal(await data(the.page, "/level"), 20);
});

test("an input without a binding keeps what the user entered", async () => {
  await apply(the.page, surface([{ id: "root", component: "CheckBox", label: "Agree", value: false }]));
  await the.page.getByLabel("Agree").check();
  await apply(the.page, update({ id: "root", component: "CheckBox", label: "I agree", value: false }));
  assert.equal(await the.page.getByLabel("I agree").isChecked(), true);
});

test("a number field leaves a half-typed number alone", async () => {
  await apply(the.page, surface([field("root", { variant: "number" })]));
  await the.page.getByLabel("root").pressSequentially("-1.05");
  assert.equal(await the.page.getByLabel("root").inputValue(), "-1.05");
});

for (const [flags, stored, shown, entered, written] of [
  [{ enableDate: true }, "2031-03-04T23:30:00Z", "2031-03-04", "2031-03-05", "2031-03-05"],
  [{ enableTime: true }, "09:15:00", "09:15", "10:00", "10:00"],
  [
    { enableDate: true, enableTime: true },
    "2031-03-04T09:15",
    "2031-03-04T09:15",
    "2031-03-04T10:00",
    "2031-03-04T10:00",
  ],
  [
    { enableDate: true, enableTime: true },
    "2031-07-04T09:15:00Z",
    "2031-07-04T11:15",
    "2031-07-04T12:00",
    "2031-07-04T10:00:00Z",
  ],
] as const) {
  test(`in Berlin, ${stored} shows as ${shown}`, async () => {
    await apply(
      the.page,
      surface([{ id: "root", component: "DateTimeInput", value: at("/when"), ...flags }], { when: stored }),
    );
    const input = the.page.locator("input");
    assert.equal(await input.inputValue(), shown);
    await input.fill(entered);
    assert.equal(await data(the.page, "/when"), written);
  });
}

test("tabs follow the arrow keys, in either direction of writing", async () => {
  const { page } = the;
  const ids = ["a", "b", "c"];
  const tabs = ids.map((id) => ({ title: id, child: id }));
  await apply(page, surface([{ id: "root", component: "Tabs", tabs }, ...ids.map((id) => text(id, `Panel ${id}`))]));
  await page.getByRole("tab", { name: "a" }).press("ArrowLeft");
  assert.equal(await page.getByRole("tabpanel").textContent(), "Panel c");
  await page.evaluate(() => view.setAttribute("dir", "rtl"));
  await page.keyboard.press("ArrowRight");
  assert.equal(await page.getByRole("tabpanel").textContent(), "Panel b");
});

for (const [kind, trigger] of Object.entries({ button: button("open"), text: [text("open", "open")] })) {
  test(`a modal opens from a ${kind}, stays open through an update and gives the focus back`, async () => {
    const { page } = the;
    const modal = { id: "root", component: "Modal", trigger: "open", content: "body" };
    await apply(page, surface([modal, ...trigger, text("body", "## Terms")]));
    await page.getByRole("button", { name: "open" }).press("Enter");
    await apply(page, update(modal, text("body", "## Terms\nNew")));
    await page.getByRole("dialog", { name: "Terms" }).getByText("New").waitFor();
    await page.keyboard.press("Escape");
    assert.equal(await page.getByRole("dialog").count(), 0);
    assert.equal(await page.locator(":focus").last().textContent(), "open");
  });
}

test("a button in a modal closes it", async () => {
  const { page } = the;
  const modal = { id: "root", component: "Modal", trigger: "open", content: "go" };
  const go = { id: "go", component: "Button", child: "label", action: { event: { name: "erase" } } };
  await apply(page, surface([modal, text("open", "Open"), go, text("label", "Erase")]));
  await page.getByRole("button", { name: "Open" }).click();
  await page.getByRole("button", { name: "Erase" }).click();
  assert.equal(await page.getByRole("dialog").count(), 0);
});

test("Markdown becomes elements, and text that only resembles it stays as written", async () => {
  const literal = [
    "*",
    "-",
    "1.",
    "#",
    "#1 seller",
    "2 * 3 * 4",
    "snake_case_name",
    "-5",
    "a < b & c",
    "***",
    "****",
    "---",
  ];
  const source = "# Big\n\n### Small\n\n*a* `b` [c](https://example.com/)\n\n3. x\n\n| k |\n|--:|\n| v |";
  const components = [text("md", source), ...literal.map((value, index) => text(`t${index}`, value))];
  await apply(
    the.page,
    surface([
      column(
        "root",
        components.map(({ id }) => id),
      ),
      ...components,
    ]),
  );
  assert.deepEqual((await the.page.locator(".text").allTextContents()).slice(1), literal);
  for (const selector of ["em", "code", "a[href='https://example.com/']", "ol[start='3']", "td[data-align=right]"]) {
    assert.equal(await the.page.locator(selector).count(), 1, selector);
  }
  await the.page.locator("h1[aria-level='2'] + h3[aria-level='3']").waitFor();
});
