// The one place that shortens names. A generic function's can run to thousands of characters, so
// nothing shows a name whole unless it is asked to.

const LONGEST_NAME = 160;
const LONGEST_TYPE_ARGUMENTS = 32;

/**
 * "example.com/shop/cache.Put[a/b.T]" gives "example.com/shop/" and "cache.Put[a/b.T]".
 * @param {string} name
 */
export function splitPath(name) {
  const start = name.split(/[([< ]/, 1)[0].lastIndexOf("/") + 1;
  return start < name.length ? [name.slice(0, start), name.slice(start)] : ["", name];
}

/**
 * Cuts out the middle, since names that are alike differ at either end.
 * @param {string} text
 * @param {number} room in characters
 */
export function clip(text, room) {
  if (text.length <= room) return text;
  const tail = Math.floor((room - 1) / 2);
  return `${text.slice(0, room - 1 - tail)}…${text.slice(text.length - tail)}`;
}

/**
 * Puts "[…]" or "<…>" in place of each long list of type arguments.
 * @param {string} name
 */
function foldTypeArguments(name) {
  let [folded, copied, start, depth] = ["", 0, 0, 0];
  for (const { 0: bracket, index } of name.matchAll(/[[\]<>]/g)) {
    if ("[<".includes(bracket)) {
      if (!depth++) start = index + 1;
    } else if (depth && !--depth && index - start > LONGEST_TYPE_ARGUMENTS) {
      folded += `${name.slice(copied, start)}…`;
      copied = index;
    }
  }
  return folded + name.slice(copied);
}

/**
 * The name if it fits. Otherwise it loses its type arguments, its path, and then its package and
 * receiver, until it does.
 * @param {string} name
 * @param {number} [room] in characters
 */
export function fitName(name, room = LONGEST_NAME) {
  if (name.length <= room) return name;
  const folded = foldTypeArguments(name);
  const short = splitPath(folded)[1];
  const bare = short.replace(/^[\w-]+\.(\(.*?\)\.)?(?=.)/, "");
  return [folded, short].find((text) => text.length <= room) ?? clip(bare, room);
}

/**
 * Without its path, for a sentence or a legend.
 * @param {string} name
 */
export function shortName(name) {
  return fitName(splitPath(name)[1], LONGEST_NAME / 2);
}

/**
 * Cuts commit hashes and image digests to the length that git and Docker show.
 * @param {string} text a release's name, or words that quote one
 */
export function shortenHashes(text) {
  return text.replace(/([\da-f]{12})[\da-f]{20,}/g, "$1…");
}

/**
 * A sentence from the server, which may quote names.
 * @param {string} text
 */
export function fitSentence(text) {
  const short = shortenHashes(text);
  if (short.length <= 2 * LONGEST_NAME) return short;
  return foldTypeArguments(short).replace(/\S+/g, (word) => fitName(word));
}
