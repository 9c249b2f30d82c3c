// The one way that elements are made. Strings become text nodes and never markup, which is what
// keeps a name from a profile inert.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

// Control characters, and those that reorder the text around them.
const UNPRINTABLE = /[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu;

/** @param {string} text */
export function printable(text) {
  return text.replace(
    UNPRINTABLE,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/**
 * What a control is called, without the counts in it.
 * @param {Element} control
 */
function labelOf(control) {
  return control.getAttribute("aria-label") ?? control.textContent?.replace(/\(.*/, "");
}

/**
 * Returns a function that finds, after a container is drawn again, what stands for one of its
 * controls: the one with the same tag and label, and as many such before it.
 * @param {Element} container
 * @param {Element} control
 */
export function successorOf(container, control) {
  const label = labelOf(control);
  const alike = () =>
    [...container.querySelectorAll(control.localName)].filter((other) => labelOf(other) === label);
  const index = alike().indexOf(control);
  return () => alike()[index];
}

/**
 * Gives the keyboard to an element that is no control, or to the nearest one around it that is shown.
 * @param {Element | null} element
 */
export function moveFocusTo(element) {
  while (element && !element.checkVisibility()) element = element.parentElement;
  if (!(element instanceof HTMLElement)) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/**
 * Replaces an element's children, leaving out the absent ones. The keyboard's focus stays in it.
 * @param {Element} element
 * @param {(Child | Child[])[]} children
 */
export function fill(element, ...children) {
  const focused = element.isConnected ? document.activeElement : null;
  const successor = focused && element.contains(focused) && successorOf(element, focused);
  element.replaceChildren();
  for (const child of children.flat()) {
    if (child) element.append(typeof child === "string" ? printable(child) : child);
  }
  if (successor) moveFocusTo(successor() ?? element);
}

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes a function under "onclick" listens for "click"
 * @param {(Child | Child[])[]} children
 */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  fill(element, ...children);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return build(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {(Child | Child[])[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * Calls `draw` once the element is laid out, and whenever its width changes.
 * @param {HTMLElement} element
 * @param {(width: number) => void} draw
 */
export function onWidth(element, draw) {
  let width = 0;
  new ResizeObserver(() => {
    if (element.clientWidth === width || !element.clientWidth) return;
    width = element.clientWidth;
    // Drawing changes the height, which an observer may not do to what it observes.
    requestAnimationFrame(() => draw(width));
  }).observe(element);
}

/** @param {unknown} error */
export function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
