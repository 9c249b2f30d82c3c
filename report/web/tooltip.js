// The one tooltip that flame graphs and charts share.

import { fill, html } from "./dom.js";
import { fitName } from "./names.js";

const GAP = 14;
const tooltip = html("div", { class: "tooltip", role: "status", hidden: true });

/**
 * @param {number} x in the window
 * @param {number} y
 * @param {string} title
 * @param {string[][]} rows a label and its values
 */
export function showTooltip(x, y, title, rows) {
  const lines = rows.map(([label, ...values]) =>
    html(
      "tr",
      {},
      html("th", {}, label),
      values.map((value) => html("td", {}, value)),
    ),
  );
  fill(tooltip, html("div", { class: "tooltip-title" }, fitName(title)), html("table", {}, lines));
  if (!tooltip.isConnected) document.body.append(tooltip);
  tooltip.hidden = false;

  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const left = Math.min(x + GAP, document.documentElement.clientWidth - width - GAP / 2);
  const top = y + GAP + height > innerHeight ? y - GAP - height : y + GAP;
  tooltip.style.translate = `${Math.max(0, left)}px ${Math.max(0, top)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}

addEventListener("hashchange", hideTooltip);
addEventListener("wheel", hideTooltip, { passive: true });
addEventListener("touchmove", hideTooltip, { passive: true });
