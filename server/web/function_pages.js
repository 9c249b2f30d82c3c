// The pages of one row: of a comparison, or of a side.

import { copyButton } from "../../report/web/controls.js";
import { html } from "../../report/web/dom.js";
import { serviceHistory } from "../../report/web/history_view.js";
import { card, functionName, linkTo, muted, sideName } from "../../report/web/parts.js";
import { whyView } from "../../report/web/why_view.js";
import { ask, exactPattern, pick } from "./api.js";
import { comparisonLinks, historyLinks, liveLink, MEASURE, PAIR } from "./links.js";
import { loader } from "./loader.js";
import { pictureTabs } from "./picture_tabs.js";
import { functionOfRow, pairQuery, pinSides, sideQuery } from "./subjects.js";

/** @typedef {import("./app.js").Scope} Scope */

/** @param {Scope} scope */
export function functionPage(scope) {
  const report = loader({
    names: [...MEASURE, ...PAIR, "by"],
    load: (state) =>
      ask("why", {
        ...pairQuery(scope, state),
        ...pick(state, ["by", "function"]),
        "stack-id": state.get("stack"),
      }),
    pin: pinSides(scope),
    draw(why, state) {
      const query = pairQuery(scope, state);
      const name = functionOfRow(why.row.name, why.by);
      const pictures = pictureTabs({
        info: scope.info,
        route: "diff",
        query,
        through: name,
        firstFunction: name,
      });
      return whyView(why, comparisonLinks("function", query), pictures);
    },
  });
  return [linkTo(liveLink("compare"), {}, "← The whole comparison"), report];
}

/** @param {Scope} scope */
export function sideFunctionPage(scope) {
  const report = loader({
    names: [...MEASURE, "side", "by"],
    load: (state) => ask("top", { ...sideQuery(scope, state), top: "1", stacks: "true" }),
    pin: pinSides(scope),
    draw(top, state) {
      const name = state.get("function") ?? "";
      const through = functionOfRow(name, state.get("by"));
      const query = sideQuery(scope, state);
      const heading = html(
        "div",
        { class: "summary-heading" },
        html("h1", {}, functionName(name)),
        muted(`${sideName(top.side)}, ${top.metric}`),
        copyButton("Copy name", () => name),
      );
      return [
        heading,
        pictureTabs({
          info: scope.info,
          route: "top",
          query,
          report: top,
          through,
          firstFunction: through,
        }),
      ];
    },
  });
  const history = () =>
    loader({
      load: (state) =>
        ask("history", {
          ...pick(state, [...MEASURE, "by"]),
          function: exactPattern(state.get("function") ?? ""),
        }),
      draw: ({ services }) =>
        services.flatMap((service) => serviceHistory(service, historyLinks())),
    });
  return [
    linkTo(liveLink("profile"), {}, "← The whole profile"),
    report,
    scope.releases.length > 0 && card("History", history()),
  ];
}
