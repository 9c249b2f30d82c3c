// Which release led when. A list of releases cannot tell, since one can come back in a rollback.

/** @typedef {import("../../report/web/time_chart.js").Line} Line */
/** @typedef {{release: string, from: number, to: number}} Run a time in which a release ran */

/** An older release that outlasts a newer one by this many snapshots was rolled back to. */
const OUTLASTING_COUNT = 3;

/**
 * A release's processes are one run, until it stops and a later one carries on without it.
 * @param {Line[]} lines one for each process, in the order in which they began
 */
function findRuns(lines) {
  /** @type {Run[]} */
  const runs = [];
  for (const { release = "", samples } of lines) {
    const [from, to] = [samples[0].time, samples[samples.length - 1].time];
    const run = runs.findLast((other) => other.release === release);
    const wasReplaced =
      run && run.to < from && runs.some((other) => other.from > run.from && other.to > run.to);
    if (run && !wasReplaced) run.to = Math.max(run.to, to);
    else runs.push({ release, from, to });
  }
  return runs;
}

/**
 * @param {Line[]} lines one for each process, in the order in which they began
 * @param {Release[]} releases oldest first
 * @returns {import("../../report/web/time_layers.js").Deploy[]}
 */
export function findDeploys(lines, releases) {
  const runs = findRuns(lines);
  const gaps = lines.flatMap(({ samples }) =>
    samples.length > 1 ? [samples[1].time - samples[0].time] : [],
  );
  const slackMs = OUTLASTING_COUNT * (gaps.sort((a, b) => a - b)[gaps.length >> 1] ?? 0);
  const returns = runs.flatMap((ended, i) => {
    const leader = runs.findLast(({ from, to }) => from <= ended.to && to > ended.to + slackMs);
    const wasLeading = !runs.slice(i + 1).some(({ from }) => from <= ended.to + slackMs);
    return leader && wasLeading ? [{ release: leader.release, from: ended.to }] : [];
  });
  const order = new Map(releases.map(({ name }, i) => [name, i]));
  const rank = (/** @type {{release: string} | undefined} */ run) =>
    order.get(run?.release ?? "") ?? -1;
  const changes = [...runs, ...returns].sort((a, b) => a.from - b.from || rank(a) - rank(b));
  return changes.map((change, i) => ({
    release: change.release,
    time: change.from,
    isRollback: rank(change) < rank(changes[i - 1]) && change.from > changes[0].from + slackMs,
  }));
}
