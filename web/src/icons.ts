// The basic catalog's icons, drawn with Lucide's shapes. Only those named here reach the bundle.

import * as lucide from "lucide";
import { setAttribute } from "./dom.ts";

// biome-ignore format: a table
const SHAPES: Record<string, lucide.IconNode> = {
  accountCircle: lucide.CircleUser, add: lucide.Plus, arrowBack: lucide.ArrowLeft, arrowForward: lucide.ArrowRight,
  attachFile: lucide.Paperclip, calendarToday: lucide.Calendar, call: lucide.Phone, camera: lucide.Camera,
  check: lucide.Check, close: lucide.X, delete: lucide.Trash2, download: lucide.Download, edit: lucide.Pencil,
  event: lucide.CalendarDays, error: lucide.CircleAlert, fastForward: lucide.FastForward, favorite: lucide.Heart,
  favoriteOff: lucide.HeartOff, folder: lucide.Folder, help: lucide.CircleHelp, home: lucide.House, info: lucide.Info,
  locationOn: lucide.MapPin, lock: lucide.Lock, lockOpen: lucide.LockOpen, mail: lucide.Mail, menu: lucide.Menu,
  moreVert: lucide.EllipsisVertical, moreHoriz: lucide.Ellipsis, notificationsOff: lucide.BellOff,
  notifications: lucide.Bell, pause: lucide.Pause, payment: lucide.CreditCard, person: lucide.User,
  phone: lucide.Phone, photo: lucide.Image, play: lucide.Play, print: lucide.Printer, refresh: lucide.RefreshCw,
  rewind: lucide.Rewind, search: lucide.Search, send: lucide.Send, settings: lucide.Settings, share: lucide.Share2,
  shoppingCart: lucide.ShoppingCart, skipNext: lucide.SkipForward, skipPrevious: lucide.SkipBack, star: lucide.Star,
  starHalf: lucide.StarHalf, starOff: lucide.Star, stop: lucide.Square, upload: lucide.Upload,
  visibility: lucide.Eye, visibilityOff: lucide.EyeOff, volumeDown: lucide.Volume1, volumeMute: lucide.Volume,
  volumeOff: lucide.VolumeX, volumeUp: lucide.Volume2, warning: lucide.TriangleAlert,
};

/** A decorative icon of the basic catalog. Bound data may name any other, which is drawn as a ring. */
export function icon(name: string): SVGElement {
  const key = name.replace(/[_-](\w)/g, (_, letter: string) => letter.toUpperCase());
  const known = Object.hasOwn(SHAPES, key) ? SHAPES[key] : undefined;
  // Half a star is a filled half on a whole outline.
  const svg = drawIcon(key === "starHalf" ? [...lucide.Star, ...lucide.StarHalf] : (known ?? lucide.CircleSmall));
  if (known) svg.setAttribute("data-icon", key);
  return svg;
}

/** A decorative icon from shapes on a 24 by 24 grid. */
export function drawIcon(shapes: [tag: string, attributes: Record<string, string | number | undefined>][]): SVGElement {
  const svg = shape("svg", { class: "glyph", viewBox: "0 0 24 24", "aria-hidden": "true" });
  svg.append(...shapes.map(([tag, attributes]) => shape(tag, attributes)));
  return svg;
}

function shape(tag: string, attributes: Record<string, string | number | undefined>): SVGElement {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const name in attributes) setAttribute(element, name, attributes[name]);
  return element;
}
