// What changes the store: accepting a release, and profiling a target now. Each is a dialog, which
// asks for the write token unless the browser already gives it.

import { form } from "../../report/web/controls.js";
import { fill, html, messageOf } from "../../report/web/dom.js";
import { muted } from "../../report/web/parts.js";
import { apiUrl, fetchOk } from "./api.js";
import { freshLink } from "./links.js";
import { refreshAll } from "./loader.js";

/** @typedef {import("./api.js").Info} Info */

/**
 * @typedef {object} Write
 * @property {string} title
 * @property {string} explanation
 * @property {import("../../report/web/dom.js").Child[]} fields
 * @property {string} verb on the button
 * @property {() => string} url
 * @property {(answer: any) => void} [done]
 */

const KINDS = ["heap", "goroutine", "cpu", "mutex", "block"];

/** The write token, once it has worked. It is kept nowhere else, so it ends with the page. */
let token = "";

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
function field(label, control) {
  return html("label", { class: "field" }, html("span", {}, label), control);
}

/**
 * @param {Info} info
 * @param {Write} write
 */
function openDialog({ writes }, { title, explanation, fields, verb, url, done }) {
  const needsToken = writes !== "allowed";
  const secret = html("input", { type: "password", required: true, autocomplete: "off" });
  secret.value = token;
  const outcome = html("p", { role: "status" });
  const button = html("button", { class: "primary" }, verb);

  async function submit() {
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    fill(outcome, muted("Waiting for the server…"));
    try {
      const headers = new Headers(
        needsToken ? { Authorization: `Bearer ${secret.value.trim()}` } : {},
      );
      const answer = await (await fetchOk(url(), { method: "POST", headers })).json();
      token = secret.value;
      refreshAll();
      if (dialog.open) done?.(answer);
      dialog.close();
    } catch (error) {
      fill(outcome, html("span", { class: "fault" }, messageOf(error)));
    }
    button.ariaDisabled = null;
  }

  const dialog = html(
    "dialog",
    { class: "card", "aria-label": title, onclose: () => dialog.remove() },
    form(
      "stack",
      submit,
      html("h2", {}, title),
      muted(explanation),
      ...fields,
      needsToken && field("Write token", secret),
      outcome,
      html(
        "div",
        { class: "toolbar" },
        button,
        html("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {string} release
 * @param {import("./api.js").Query} subject
 * @param {boolean} hasLeak
 * @returns {Write}
 */
function acceptance(release, subject, hasLeak) {
  const reason = html("input", { required: true, placeholder: "The new cache is meant" });
  const leak = html("input", { type: "checkbox" });
  return {
    title: `Accept ${release}`,
    explanation: "The gate then passes this release’s rises, and drift is measured from it.",
    fields: [
      field("Reason", reason),
      hasLeak && html("label", { class: "check" }, leak, "Its steady growth is meant too"),
    ],
    verb: "Accept",
    url: () =>
      apiUrl("accept", { ...subject, reason: reason.value, signals: leak.checked ? "leak" : null }),
  };
}

/**
 * @param {Info} info
 * @param {GateDocument} gate
 */
export function acceptanceButtons(info, gate) {
  const { service, release } = gate.new ?? {};
  if (!release || (!gate.acceptance && gate.outcome !== "failed")) return null;
  if (info.writes === "off")
    return muted("To accept a release here, start the server with --write-token-file.");
  const subject = { service, release };
  const hasLeak = gate.signals.some(({ name, outcome }) => name === "leak" && outcome === "failed");
  const accept = () => openDialog(info, acceptance(release, subject, hasLeak));
  const undo = () =>
    openDialog(info, {
      title: `Take back the acceptance of ${release}`,
      explanation: "The gate then judges this release like any other.",
      fields: [],
      verb: "Take it back",
      url: () => apiUrl("accept", { ...subject, undo: "true" }),
    });
  return html(
    "div",
    { class: "toolbar" },
    gate.outcome === "failed" && html("button", { onclick: accept }, "Accept this release…"),
    gate.acceptance && html("button", { onclick: undo }, "Undo acceptance…"),
  );
}

/**
 * @param {Info} info
 * @param {Target} target
 */
export function profileNowButton(info, { service, instance, kind: polled, state }) {
  if (info.writes === "off" || state === "gone") return null;
  function onclick() {
    const kind = html(
      "select",
      {},
      KINDS.map((name) => html("option", { selected: name === polled }, name)),
    );
    const seconds = html("input", { type: "number", min: 1, value: 10, required: true });
    const gc = html("input", { type: "checkbox" });
    const choices = {
      cpu: field("Seconds", seconds),
      heap: html("label", { class: "check" }, gc, "Collect garbage first"),
    };
    const update = () =>
      Object.entries(choices).forEach(([name, row]) => (row.hidden = name !== kind.value));
    kind.addEventListener("change", update);
    update();
    openDialog(info, {
      title: `Profile ${instance} now`,
      explanation: `The profile is stored with the others of ${service}, and then shown.`,
      fields: [field("Kind", kind), ...Object.values(choices)],
      verb: "Profile",
      url: () =>
        apiUrl("scrape", {
          service,
          instance,
          kind: kind.value,
          seconds: choices.cpu.hidden ? null : seconds.value,
          gc: !choices.heap.hidden && gc.checked ? "true" : null,
        }),
      done: ({ side }) =>
        location.assign(freshLink("profile", { service, kind: kind.value, side })),
    });
  }
  return html(
    "button",
    { onclick, "aria-label": `Profile now: ${instance}, ${polled}` },
    "Profile now…",
  );
}
