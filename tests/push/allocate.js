// Holds memory in a function of a known name, and pushes heap profiles until it is ended.
// Usage: node allocate.js PACKAGE SERVER_URL TOKEN
const [library, serverAddress, authToken] = process.argv.slice(2);
const pyroscope = require(library).default;

pyroscope.init({
  serverAddress,
  authToken,
  appName: "demo",
  tags: { version: "1.4" },
  flushIntervalMs: 500,
  heap: { samplingIntervalBytes: 16384 },
});
pyroscope.startHeapProfiling();

const held = [];
function hoardOrders() {
  held.push(new Array(10000).fill(held.length));
}
setInterval(hoardOrders, 100);
