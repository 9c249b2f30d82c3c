// A part of the page that comes from the server. This is the one place that loads, refreshes, and
// says when what is shown is out of date.

import { fill, html, messageOf, successorOf } from "../../report/web/dom.js";
import { errorState } from "../../report/web/parts.js";
import {
  notifyWatchers,
  readState,
  watchState,
  withChanges,
  writeState,
} from "../../report/web/state.js";
import { age, onTick, tick } from "../../report/web/ticks.js";
import { ApiError, forgetAnswers } from "./api.js";
import { freshLink, PARENT_VIEWS } from "./links.js";

/** @typedef {import("../../report/web/dom.js").Child} Child */

/**
 * @template T
 * @typedef {object} Part
 * @property {string[]} [names] the parameters that it depends on
 * @property {(state: URLSearchParams) => Promise<T>} load
 * @property {(answer: T, state: URLSearchParams) => Child | Child[]} draw
 * @property {(answer: T) => import("./api.js").Query} [pin] what the URL should say instead
 * @property {boolean} [isFixed] it is not refreshed
 */

const REFRESH_MS = 30e3;

/** An open page keeps the server busy for at most this share of the time. */
const BUSY_SHARE = 0.1;

/** @type {Record<number, string | undefined>} */
const ADVICE = {
  401: "Reload the page, and give the token as the password.",
  503: "The server is busy. Try again in a moment.",
  504: "Choose a shorter time, or raise the server’s --query-timeout.",
};

/** @type {WeakMap<Element, Promise<void>>} */
const firstLoads = new WeakMap();

let writeCount = 0;

/** For after a change to the store. */
export function refreshAll() {
  forgetAnswers();
  writeCount++;
  tick();
}

/**
 * No error is a dead end: it can be tried again, or without the choices that led to it.
 * @param {unknown} error
 * @param {() => void} retry
 */
function failure(error, retry) {
  const advice = error instanceof ApiError && ADVICE[error.status];
  const state = readState();
  const view = state.get("view");
  const start = freshLink(PARENT_VIEWS[view ?? ""] ?? view, { service: state.get("service") });
  return errorState(
    "This cannot be shown",
    messageOf(error),
    advice && html("p", {}, advice),
    html(
      "p",
      {},
      html("button", { onclick: retry }, "Try again"),
      " ",
      start !== (location.hash || "#") &&
        html("a", { class: "button", href: start }, "Reset the choices"),
    ),
  );
}

/**
 * Replaces content under the user's hands, keeping the scroll, what is unfolded and what is typed.
 * @param {HTMLElement} element
 * @param {(Child | Child[])} content
 */
function redraw(element, content) {
  const unfolded = [...element.querySelectorAll("details[open] > summary")].map((summary) =>
    successorOf(element, summary),
  );
  const typed = document.activeElement;
  element.style.minHeight = `${element.offsetHeight}px`;
  fill(element, content);
  notifyWatchers();
  for (const summary of unfolded) summary()?.parentElement?.setAttribute("open", "");
  const field = document.activeElement;
  if (
    typed instanceof HTMLInputElement &&
    field instanceof HTMLInputElement &&
    typed.selectionStart !== null
  ) {
    field.value = typed.value;
    field.setSelectionRange(typed.selectionStart, typed.selectionEnd);
  }
  // Pictures take their height two frames later.
  requestAnimationFrame(() =>
    requestAnimationFrame(() => setTimeout(() => (element.style.minHeight = ""))),
  );
}

/** @template T */
class Loader {
  #turn = 0;
  #isLoading = false;
  #seenWriteCount = writeCount;
  #dueMs = 0;
  #key = "";
  /** @type {{text: string, time: string} | null} the answer that is drawn, and when it last came */
  #shown = null;
  #notice = html("p", { class: "warning", role: "status", hidden: true });
  #body = html(
    "div",
    { class: "stack" },
    html("div", { class: "empty", role: "status" }, "Loading…"),
  );
  element = html("div", { class: "stack loader" }, this.#notice, this.#body);

  /** @param {Part<T>} part */
  constructor(part) {
    this.part = part;
    watchState(this.element, (state) => {
      if (this.#keyOf(state) === this.#key) return;
      this.#key = this.#keyOf(state);
      firstLoads.set(this.element, this.#load(false));
    });
    onTick(this.element, () => this.#refreshIfDue());
  }

  /** @param {URLSearchParams} state */
  #keyOf(state) {
    return JSON.stringify((this.part.names ?? []).map((name) => state.getAll(name)));
  }

  #refreshIfDue() {
    if (this.part.isFixed && this.#shown) return;
    const lateMs = Date.now() - this.#dueMs;
    if (this.#isLoading) {
      if (lateMs > REFRESH_MS && !this.element.ariaBusy)
        this.#doubt("The server has not answered since.");
    } else if (lateMs >= 0 || this.#seenWriteCount !== writeCount) {
      void this.#load(true);
    }
  }

  /** @param {string} reason */
  #doubt(reason) {
    if (!this.#shown) return;
    fill(
      this.#notice,
      html("strong", {}, "Out of date "),
      "This was loaded ",
      age(this.#shown.time),
      `. ${reason}`,
    );
    this.#notice.hidden = false;
  }

  /**
   * Meanwhile the old content stays, dimmed unless this is a refresh, so the page does not jump.
   * @param {boolean} isRefresh
   */
  async #load(isRefresh) {
    const [turn, startMs] = [++this.#turn, Date.now()];
    const isWanted = () => turn === this.#turn;
    this.#isLoading = true;
    this.#seenWriteCount = writeCount;
    if (!isRefresh) this.element.ariaBusy = "true";
    try {
      const answer = await this.part.load(readState());
      if (isWanted()) await this.#show(answer, isRefresh, isWanted);
    } catch (error) {
      if (isWanted() && isRefresh && this.#shown) {
        this.#doubt(messageOf(error));
      } else if (isWanted()) {
        [this.#shown, this.#notice.hidden] = [null, true];
        fill(
          this.#body,
          failure(error, () => this.#load(false)),
        );
      }
    }
    if (!isWanted()) return;
    [this.#isLoading, this.element.ariaBusy] = [false, null];
    this.#dueMs = Date.now() + Math.max(REFRESH_MS, (Date.now() - startMs) / BUSY_SHARE);
  }

  /**
   * @param {T} answer
   * @param {boolean} isRefresh
   * @param {() => boolean} isWanted
   */
  async #show(answer, isRefresh, isWanted) {
    const { pin, draw } = this.part;
    if (pin && this.element.isConnected) {
      this.#key = this.#keyOf(withChanges(readState(), pin(answer)));
      writeState(pin(answer), "replace");
    }
    const text = JSON.stringify(answer);
    if (!isRefresh) {
      fill(this.#body, draw(answer, readState()));
    } else if (text !== this.#shown?.text) {
      const holder = html("div", {}, draw(answer, readState()));
      await Promise.all(
        [...holder.querySelectorAll(".loader")].map((inner) => firstLoads.get(inner)),
      );
      if (!isWanted()) return;
      redraw(this.#body, [...holder.childNodes]);
    }
    this.#shown = { text, time: new Date().toISOString() };
    this.#notice.hidden = true;
  }
}

/**
 * Loads now, again when one of its parameters changes, and then from time to time.
 * @template T
 * @param {Part<T>} part
 */
export function loader(part) {
  return new Loader(part).element;
}
