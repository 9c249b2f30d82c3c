// What the colours of a flame graph mean. Red against blue differs for every common kind of colour
// blindness, and labels carry an arrow too. The light palette is that of report/pictures/flamegraph.c.

import { html } from "./dom.js";
import { splitPath } from "./names.js";
import { isDark } from "./theme.js";

/** @typedef {import("./flame_tree.js").FlameTree} FlameTree */
/** @typedef {import("./flame_tree.js").Frame} Frame */

// The first shade is for a frame that changed only through what it calls.
const LIGHT = {
  grew: ["#fbe3dc", "#f8bfae", "#f1957c", "#e6694f", "#bd2f1c"],
  shrank: ["#dfebf8", "#b5d3f0", "#85b6e4", "#5596d6", "#1f62ad"],
  packages: [
    "#f3dfa8",
    "#cfe5b8",
    "#b9e0d2",
    "#ecd0a4",
    "#dcd6ee",
    "#e3e6ac",
    "#c2dfe0",
    "#e6d8c3",
  ],
  noise: "#e4e6e9",
  ink: "#1b2129",
  strongestInk: "#ffffff",
};

const DARK = {
  grew: ["#48302e", "#6e3a31", "#974231", "#b8482f", "#ff8a6b"],
  shrank: ["#27384d", "#294a72", "#2a5c99", "#2b6bb8", "#7ab8ff"],
  packages: [
    "#5f5228",
    "#43582f",
    "#2c594b",
    "#654a26",
    "#4a4368",
    "#54582a",
    "#2f5558",
    "#574b3a",
  ],
  noise: "#30353c",
  ink: "#eef1f4",
  strongestInk: "#11151a",
};

export function currentPalette() {
  return isDark() ? DARK : LIGHT;
}

/**
 * @param {string} name
 * @param {string[]} shades
 */
function packageShade(name, shades) {
  const [path, rest] = splitPath(name);
  let hash = 0;
  for (const character of path + rest.split(/[.:]/, 1)[0]) {
    hash = (hash * 31 + character.charCodeAt(0)) % 65521;
  }
  return shades[hash % shades.length];
}

/**
 * @param {FlameTree} tree
 * @param {Frame} frame
 * @param {typeof LIGHT} palette
 */
export function paintOf(tree, frame, palette) {
  if (!tree.set.has_base) {
    return { fill: packageShade(frame.name, palette.packages), ink: palette.ink, arrow: "" };
  }
  const { own: hasOwnChange, total: hasChange } = tree.marksOf(frame);
  if (!hasOwnChange && !hasChange) {
    return { fill: palette.noise, ink: palette.ink, arrow: "" };
  }
  const { base, next } = hasOwnChange ? frame.own : frame.total;
  const strongest = palette.grew.length - 1;
  const strength = Math.min(Math.sqrt(Math.abs(next - base) / tree.largestOwnChange), 1);
  const shade = hasOwnChange ? Math.max(Math.ceil(strength * strongest), 1) : 0;
  return {
    fill: (next > base ? palette.grew : palette.shrank)[shade],
    ink: shade === strongest ? palette.strongestInk : palette.ink,
    arrow: next > base ? "▲ " : "▼ ",
  };
}

/**
 * @param {string[]} shades
 * @param {string} label
 */
function legendEntry(shades, label) {
  const swatches = shades.map((shade) => {
    const swatch = html("i");
    swatch.style.background = shade;
    return swatch;
  });
  return html("span", {}, html("span", { class: "swatches" }, swatches), label);
}

/** @param {boolean} hasBase */
export function legendEntries(hasBase) {
  const palette = currentPalette();
  if (!hasBase) return [legendEntry(palette.packages.slice(0, 4), "Colour is the package")];
  return [
    legendEntry(palette.grew, "▲ grew"),
    legendEntry(palette.shrank, "▼ shrank"),
    legendEntry([palette.noise], "within noise"),
    html("span", {}, "The stronger the colour, the larger the frame’s own change"),
  ];
}
