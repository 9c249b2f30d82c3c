// The page of `serve` and `view`. The parameter `view` of the URL's fragment names what is shown;
// each view then follows its own parameters.

import { copyButton } from "../../report/web/controls.js";
import { fill, html, moveFocusTo } from "../../report/web/dom.js";
import { emptyState, muted } from "../../report/web/parts.js";
import { installShell } from "../../report/web/shell.js";
import { watchParameters, watchState } from "../../report/web/state.js";
import { statusView } from "../../report/web/store_view.js";
import { viewer } from "../../report/web/viewer.js";
import { ask, fetchOk, readProfiles } from "./api.js";
import { fleetPage } from "./fleet_page.js";
import { functionPage, sideFunctionPage } from "./function_pages.js";
import { freshLink, link, PARENT_VIEWS, STORE_LINKS } from "./links.js";
import { loader } from "./loader.js";
import { loadKinds } from "./pickers.js";
import { comparePage, deathsPage, leaksPage, profilePage, scorecardPage } from "./report_pages.js";
import { snapshotsPage } from "./snapshots_page.js";
import { timelinePage } from "./timeline_page.js";
import { profileNowButton } from "./writes.js";

/** @typedef {import("../../report/web/dom.js").Child} Child */
/** @typedef {import("./api.js").Info} Info */

/**
 * What there is to choose from: a service's releases and kinds, or else the sides of `view`.
 * @typedef {{info: Info, releases: Release[], kinds: string[]}} Scope
 */

/** @typedef {{title: string, show: (scope: Scope) => Child[]}} ScopedView */

/** @type {Map<string, ScopedView>} */
const SCOPED_VIEWS = new Map([
  ["timeline", { title: "Timeline", show: timelinePage }],
  ["scorecard", { title: "Scorecard", show: scorecardPage }],
  ["compare", { title: "Compare", show: comparePage }],
  ["profile", { title: "Profile", show: profilePage }],
  ["leaks", { title: "Leaks", show: leaksPage }],
  ["deaths", { title: "Deaths", show: deathsPage }],
  ["snapshots", { title: "Snapshots", show: snapshotsPage }],
  ["function", { title: "Function", show: functionPage }],
  ["side-function", { title: "Function", show: sideFunctionPage }],
]);

/**
 * @param {string} title
 * @param {string} href
 * @param {boolean} isCurrent
 */
function tab(title, href, isCurrent) {
  return html("a", { href, "aria-current": isCurrent && "page" }, title);
}

/**
 * The links keep what their views can use, so they follow the URL.
 * @param {string} current
 */
function scopedTabs(current) {
  const tabs = [...SCOPED_VIEWS]
    .filter(([name]) => !PARENT_VIEWS[name])
    .map(([name, { title }]) => {
      const element = tab(title, "#", name === (PARENT_VIEWS[current] ?? current));
      watchState(element, () => (element.href = link(name)));
      return element;
    });
  return html("nav", { class: "tabs", "aria-label": "Views" }, tabs);
}

/**
 * @param {Info} info
 * @param {string} name
 * @param {ScopedView} view
 * @param {string} service
 */
function servicePage(info, name, view, service) {
  const body = loader({
    isFixed: true,
    load: () => Promise.all([ask("releases", { service }), loadKinds(service)]),
    draw: ([{ releases }, kinds]) =>
      releases.length
        ? view.show({ info, releases, kinds })
        : emptyState(
            `Nothing is stored for ${service}`,
            html("a", { href: freshLink(null) }, "See all services"),
          ),
  });
  const tools = html(
    "div",
    { class: "toolbar" },
    html(
      "a",
      { href: freshLink("targets", { service }) },
      info.writes === "off" ? "Its targets" : "Profile now",
    ),
    copyButton("Copy link", () => location.origin + location.pathname + location.hash),
  );
  return [
    html("div", { class: "service-bar" }, html("strong", {}, service), scopedTabs(name), tools),
    body,
  ];
}

/**
 * @param {Info} info
 * @param {string | null} service
 */
function targetsPage(info, service) {
  const action =
    info.writes === "off"
      ? undefined
      : (/** @type {Target} */ target) => profileNowButton(info, target);
  return [
    service &&
      html(
        "p",
        {},
        `The targets of ${service}. `,
        html("a", { href: freshLink("targets") }, "See all"),
      ),
    loader({
      load: () => ask("status", { service }),
      draw: (status) => statusView(status, { ...STORE_LINKS, action }),
    }),
    !action && muted("To profile a target now, start the server with --write-token-file."),
  ];
}

function openPage() {
  const loadDemo = async () => (await fetchOk("demo.json")).json();
  const offline = html(
    "a",
    { href: "viewer.html", download: "pprof-diff-viewer.html" },
    "Download this viewer as one file",
  );
  return [viewer({ loadDemo, readProfiles }, offline)];
}

/**
 * @param {Info} info
 * @param {URLSearchParams} state
 */
function viewName({ mode, sides }, state) {
  const first = sides.length > 1 ? "compare" : "profile";
  return (
    state.get("view") ?? (mode === "view" ? first : state.has("service") ? "timeline" : "services")
  );
}

/**
 * @param {Info} info
 * @param {URLSearchParams} state
 * @returns {[title: string, content: Child[]]}
 */
function route(info, state) {
  const name = viewName(info, state);
  const [view, service] = [SCOPED_VIEWS.get(name), state.get("service")];
  if (name === "open") return ["Open", openPage()];
  if (view && info.mode === "view")
    return [view.title, view.show({ info, releases: [], kinds: [] })];
  if (view && service)
    return [`${view.title} · ${service}`, servicePage(info, name, view, service)];
  if (name === "services") return ["Fleet", fleetPage()];
  if (name === "targets") return ["Targets", targetsPage(info, service)];
  return [
    "Not found",
    [emptyState("There is no such view", html("a", { href: freshLink(null) }, "Go to the start"))],
  ];
}

/**
 * @param {Info} info
 * @param {URLSearchParams} state
 */
function mainTabs(info, state) {
  const name = viewName(info, state);
  const open = tab("Open", freshLink("open"), name === "open");
  if (info.mode === "store") {
    const isService = name !== "targets" && name !== "open";
    return [
      tab("Fleet", freshLink(null), isService),
      tab("Targets", freshLink("targets"), name === "targets"),
      open,
    ];
  }
  const current = PARENT_VIEWS[name] ?? name;
  return [
    info.sides.length > 1 && tab("Compare", freshLink("compare"), current === "compare"),
    tab("Profile", freshLink("profile"), current === "profile"),
    open,
  ];
}

const navigation = html("nav", { class: "tabs", "aria-label": "Main" });
const main = installShell(navigation);

/** @param {Info} info */
function application(info) {
  const page = html("div", { class: "stack" });
  watchParameters(page, ["view", "service", "function", "stack"], (state) => {
    const [title, content] = route(info, state);
    document.title = `${title} · pprof-diff`;
    fill(navigation, mainTabs(info, state));
    fill(page, content);
    // The link that was followed is gone, so the keyboard starts again from the content.
    if (page.isConnected) moveFocusTo(main);
    scrollTo(0, 0);
  });
  return page;
}

fill(main, loader({ load: () => ask("info", {}), draw: application, isFixed: true }));
