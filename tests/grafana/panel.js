// Runs in the browser: Grafana's flame graph on the data frame in `fields`.

import { createDataFrame, createTheme } from "@grafana/data";
import { FlameGraph } from "@grafana/flamegraph";
import { createElement } from "react";
import { createRoot } from "react-dom/client";

const theme = createTheme();
const data = createDataFrame({ fields: Reflect.get(window, "fields") });
createRoot(document.body.appendChild(document.createElement("main"))).render(
  createElement(FlameGraph, { data, getTheme: () => theme, disableCollapsing: true }),
);
