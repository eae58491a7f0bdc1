// Lends the browser's `Intl` to the engine, which holds the logic of every formatting function.

type Field = "month" | "weekday" | "dayPeriod";
type Width = "short" | "long" | "narrow";

function cached<T>(cache: Map<string, T>, key: unknown[], make: () => T): T {
  const found = cache.get(key.join()) ?? make();
  cache.set(key.join(), found);
  return found;
}

/** The Rust side is `weft_ui::locale::Locale`. `Intl` is slow to start, so nothing is made before its first use. */
export class IntlLocale {
  readonly #wanted: string | undefined;
  readonly #numbers = new Map<string, Intl.NumberFormat>();
  readonly #names = new Map<string, string>();
  #plurals: Intl.PluralRules | undefined;

  /** Without a tag, or with one that is malformed, it is the browser's. */
  constructor(tag?: string) {
    this.#wanted = tag;
  }

  get #tag(): string[] {
    // `<html lang>` can hold anything, and an exception must not unwind through the engine.
    try {
      return Intl.getCanonicalLocales(this.#wanted?.replaceAll("_", "-"));
    } catch {
      return [];
    }
  }

  number(value: number, decimals: number | undefined, grouping: boolean, currency: string | undefined): string {
    const make = () =>
      new Intl.NumberFormat(this.#tag, {
        minimumFractionDigits: decimals,
        maximumFractionDigits: decimals,
        useGrouping: grouping && undefined,
        style: currency ? "currency" : "decimal",
        currency,
      });
    return cached(this.#numbers, [decimals, grouping, currency], make).format(value);
  }

  plural(value: number): string {
    this.#plurals ??= new Intl.PluralRules(this.#tag);
    return this.#plurals.select(value);
  }

  /** The name of a month (0 is January), weekday (0 is Monday) or half of the day (0 is morning). */
  name(field: Field, index: number, width: Width, alone: boolean): string {
    return cached(this.#names, [field, index, width, alone], () => this.#name(field, index, width, alone));
  }

  /** A name inside a date may be inflected, so it is cut out of a whole date unless it stands `alone`. */
  #name(field: Field, index: number, width: Width, alone: boolean): string {
    const date = {
      month: Date.UTC(2024, index, 15),
      weekday: Date.UTC(2024, 0, 1 + index),
      dayPeriod: Date.UTC(2024, 0, 1, 9 + 12 * index),
    }[field];
    const options: Intl.DateTimeFormatOptions =
      field === "dayPeriod"
        ? { hour: "numeric", hour12: true }
        : { ...(alone ? {} : { day: "numeric", month: "long" }), [field]: width };
    const format = new Intl.DateTimeFormat(this.#tag, { ...options, timeZone: "UTC", calendar: "gregory" });
    if (alone) return format.format(date);
    const part = format.formatToParts(date).find(({ type }) => type === field)?.value ?? "";
    // Where dates count their months, as in Japanese, the name is the number with its suffix.
    return /\p{L}/u.test(part) ? part : this.#name(field, index, width, true);
  }
}
