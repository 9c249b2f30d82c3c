// The first page: every service, trouble first, from one request.

import { html } from "../../report/web/dom.js";
import { fleetView } from "../../report/web/fleet_view.js";
import { formatAge } from "../../report/web/format.js";
import { card, emptyState, warningList } from "../../report/web/parts.js";
import { ask } from "./api.js";
import { FLEET_LINKS, freshLink } from "./links.js";
import { loader } from "./loader.js";
import { DropDown } from "./pickers.js";

/** @type {import("../../report/web/controls.js").Choice[]} */
const PERIODS = [
  ["1d", "Last day"],
  ["7d", "Last week"],
  ["30d", "Last 30 days"],
  ["all", "Everything"],
];

const USUAL_PERIOD = "7d";

function nothingStored() {
  const command = (/** @type {string} */ purpose, /** @type {string} */ text) =>
    html("p", {}, `${purpose} `, html("code", {}, text));
  return emptyState(
    "Nothing is stored yet",
    command("Poll a Go service:", "pprof-diff serve api=http://localhost:6060"),
    command("Or store profiles that you have:", "pprof-diff import DIR --service api"),
    html(
      "p",
      {},
      "Already polling? See ",
      html("a", { href: freshLink("targets") }, "the targets"),
      ". Or look at ",
      html("a", { href: freshLink("open", { demo: "true" }) }, "a demo"),
      ".",
    ),
  );
}

/**
 * A store that is no longer fed shows all that it has, and says so.
 * @param {URLSearchParams} state
 */
async function loadFleet(state) {
  const period = state.get("since") ?? USUAL_PERIOD;
  const recent = period === "all" ? null : await ask("fleet", { since: period });
  if (recent?.services.length) return { fleet: recent, silentSince: null };
  const { services } = await ask("services", {});
  if (!services.length) return null;
  const ends = services
    .flatMap((service) => [service.first_seen, service.last_seen])
    .sort((a, b) => Date.parse(a) - Date.parse(b));
  return {
    fleet: await ask("fleet", { since: ends[0] }),
    silentSince: recent && ends[ends.length - 1],
  };
}

export function fleetPage() {
  const page = loader({
    names: ["since"],
    load: loadFleet,
    draw(answer) {
      if (!answer) return card("Services", nothingStored());
      const { fleet, silentSince } = answer;
      const silence = silentSince
        ? [`The newest data came ${formatAge(silentSince)}, so this shows all that is stored.`]
        : [];
      return [...warningList(silence), fleetView(fleet, FLEET_LINKS)];
    },
  });
  const period = new DropDown("since", "Period").offer(PERIODS, USUAL_PERIOD);
  return [html("div", { class: "toolbar" }, period.element), page];
}
