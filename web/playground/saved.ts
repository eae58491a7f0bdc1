// What the playground keeps in the browser between visits.

type Key = "token" | "theme" | "conversation" | "source" | "format" | "catalog" | "catalogs";

export const saved = {
  get: (key: Key): string | undefined => localStorage.getItem(`weft.${key}`) ?? undefined,
  set(key: Key, value: string | undefined): void {
    // Storage is full only for a huge source, which is still worth showing.
    try {
      if (value === undefined) localStorage.removeItem(`weft.${key}`);
      else localStorage.setItem(`weft.${key}`, value);
    } catch (error) {
      console.warn(error);
    }
  },
};
