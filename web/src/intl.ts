// Lends the browser's `Intl` to the engine, which holds the logic of every formatting function.

/** What the engine asks of a locale. The Rust side is `weft_ui::locale::Locale`. */
export class IntlLocale {
  readonly #tag: string;
  readonly #numbers = new Map<string, Intl.NumberFormat>();
  #plurals: Intl.PluralRules | undefined;

  constructor(tag: string) {
    this.#tag = Intl.NumberFormat.supportedLocalesOf(tag)[0] ?? "en-US";
  }

  /** `currency` is empty for a plain number. */
  number(value: number, minDecimals: number, maxDecimals: number, grouping: boolean, currency: string): string {
    const key = `${minDecimals} ${maxDecimals} ${grouping} ${currency}`;
    let format = this.#numbers.get(key);
    if (!format) {
      format = new Intl.NumberFormat(this.#tag, {
        minimumFractionDigits: minDecimals,
        maximumFractionDigits: maxDecimals,
        ...(grouping ? {} : { useGrouping: false }),
        ...(currency ? { style: "currency", currency } : {}),
      });
      this.#numbers.set(key, format);
    }
    return format.format(value);
  }

  plural(value: number): string {
    this.#plurals ??= new Intl.PluralRules(this.#tag);
    return this.#plurals.select(value);
  }

  /**
   * The name of a month (0 is January), weekday (0 is Monday) or half of the day (0 is morning).
   * A name inside a date may be inflected, so it is cut out of a whole date unless it stands `alone`.
   */
  name(
    field: "month" | "weekday" | "dayPeriod",
    index: number,
    width: "short" | "long" | "narrow",
    alone: boolean,
  ): string {
    const dates = {
      month: Date.UTC(2024, index, 15),
      weekday: Date.UTC(2024, 0, 1 + index),
      dayPeriod: Date.UTC(2024, 0, 1, 9 + 12 * index),
    };
    const fields = { month: { day: "numeric" }, weekday: { day: "numeric", month: "long" }, dayPeriod: {} } as const;
    const options: Intl.DateTimeFormatOptions =
      field === "dayPeriod" ? { hour: "numeric", hour12: true } : { [field]: width, ...(alone ? {} : fields[field]) };
    const format = new Intl.DateTimeFormat(this.#tag, { ...options, timeZone: "UTC", calendar: "gregory" });
    const part = format.formatToParts(dates[field]).find(({ type }) => type === field)?.value ?? "";
    // Where dates count their months, as in Japanese, the name is the number with its suffix.
    if (field !== "month" || /\p{L}/u.test(part)) return part;
    return alone ? format.format(dates[field]) : this.name(field, index, width, true);
  }
}
