// Which media a view loads by itself.

export type MediaAccess = "allowed" | "ask" | "refused";

/** `origins` holds origins, `self` for the page's own, or `*`. */
export function mediaAccess(address: string, origins: string[], consented: Set<string>): MediaAccess {
  const url = address.trim() ? URL.parse(address, document.baseURI) : null;
  if (!url) return "refused";
  // These two contact no host.
  if (url.protocol === "blob:" || /^data:(image|audio|video)\//i.test(url.href)) return "allowed";
  if (url.protocol !== "https:" && url.protocol !== "http:") return "refused";
  const allows = (origin: string) =>
    origin === "*" || url.origin === (origin === "self" ? location.origin : URL.parse(origin)?.origin);
  return consented.has(address) || origins.some(allows) ? "allowed" : "ask";
}
