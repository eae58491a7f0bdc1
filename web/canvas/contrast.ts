// The contrast of text with what is behind it, as WCAG 2 measures it.

type Colour = [red: number, green: number, blue: number, alpha: number];

const known = new Map<string, Colour>();
const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** A computed colour may be in any space, so the browser paints it. */
function parse(css: string): Colour {
  let colour = known.get(css);
  if (!colour && pixel) {
    pixel.clearRect(0, 0, 1, 1);
    pixel.fillStyle = css;
    pixel.fillRect(0, 0, 1, 1);
    colour = [...pixel.getImageData(0, 0, 1, 1).data].map((value) => value / 255) as Colour;
    known.set(css, colour);
  }
  return colour ?? [0, 0, 0, 0];
}

function over(top: Colour, bottom: Colour, opacity = 1): Colour {
  const mix = (at: 0 | 1 | 2) => bottom[at] + (top[at] - bottom[at]) * top[3] * opacity;
  return [mix(0), mix(1), mix(2), 1];
}

function luminance([red, green, blue]: Colour): number {
  const linear = (value: number) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
  return 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);
}

/** `styles` are those of the text's element and of each around it. Undefined over a picture or a gradient. */
export function contrast(styles: CSSStyleDeclaration[]): { ratio: number; needed: number } | undefined {
  const [own] = styles;
  let [behind, opacity]: [Colour | undefined, number] = [[1, 1, 1, 1], 1];
  for (const style of styles.toReversed()) {
    const colour = parse(style.backgroundColor);
    opacity *= Number(style.opacity);
    if (style.backgroundImage !== "none") behind = undefined;
    else if (behind || colour[3] === 1) behind = over(colour, behind ?? colour, opacity);
  }
  if (!own || !behind) return undefined;
  const [ink, paper] = [luminance(over(parse(own.color), behind, opacity)) + 0.05, luminance(behind) + 0.05];
  const isLarge = Number.parseFloat(own.fontSize) >= (Number(own.fontWeight) >= 700 ? 18.66 : 24);
  return { ratio: Math.max(ink / paper, paper / ink), needed: isLarge ? 3 : 4.5 };
}
