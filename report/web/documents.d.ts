// The JSON documents that the page draws, as report/json/ writes them. Null means unknown.
// A field is optional where a document that an earlier version saved lacks it.

type Interval = [number | null, number | null];
type Point = { time: string; value: number };

interface Remarks {
  warnings: string[];
  notes: string[];
}

interface Measure {
  kind: string;
  metric: string;
  metrics?: string[];
  unit: string;
  objects_unit: string | null;
  by: string;
}

interface Estimate {
  base: number;
  new: number;
  delta: number;
  interval: Interval;
  detectable: number | null;
  significant: boolean;
  /** Without what traffic may explain. */
  adjusted?: { delta: number; interval: Interval };
}

interface Deciding extends Estimate {
  label: string;
  source: "profile" | "gauge" | "function";
}

interface Traffic {
  base: number;
  new: number;
  source: string;
}

/** All but `rss` are null where the metrics page gives only that. */
type MemoryParts = Record<"rss" | "live" | "garbage" | "stacks" | "runtime" | "other", number>;

type MemoryPoint = MemoryParts & { time: string; traffic: number | null };

interface Side {
  selector: string;
  lasting_selector?: string | null;
  description: string | null;
  service: string | null;
  release: string | null;
  processes: number;
  snapshots: number;
  observations: number;
  stale: number;
  warmup: number;
  first_seen: string | null;
  last_seen: string | null;
  total: number;
}

interface Place {
  name: string;
  file: string;
  line: number;
  via?: string;
  dso?: string;
  frames?: string[];
  stack_id?: string;
}

interface Gate {
  outcome: string;
  exit_status: number;
  rules: { name: string; outcome: string; reason: string }[];
}

/** Its lists have the base's value, then the newer side's; `traffic` has the least, then the most. */
interface NoiseModel {
  on: boolean;
  has_verdict: boolean;
  spread: number;
  deploy_spread: number;
  quantum: number;
  processes: number[];
  groups: number[];
  few: number[];
  traffic: number[];
  traffic_error: number;
}

interface StackSet {
  has_base: boolean;
  base_total: number;
  new_total: number;
  critical_z: number;
  floor: number;
  names: string[];
  /** Base, new, variance, then indexes into `names` from the root to the leaf. */
  stacks: number[][];
  model?: NoiseModel;
  evidence?: number[][];
  changed_names?: number[];
  total_significant?: boolean;
}

interface DiffRow extends Place, Estimate {
  status: string;
  renamed_from?: string;
  delta_objects: number | null;
  outside_verdict: boolean;
  baseline_percent?: number | null;
  computed?: (number | null)[];
}

interface Finding {
  severity: string;
  subject: string | null;
  summary: string;
  advice: string | null;
}

interface DiffDocument extends Measure, Remarks {
  type: "diff";
  verdict: string;
  confidence: string;
  noise_model: boolean;
  gate: Gate | null;
  base: Side;
  new: Side;
  more: Side[];
  total: Estimate;
  gauge: Estimate | null;
  deciding?: Deciding;
  traffic?: Traffic | null;
  traffic_ratio?: number;
  learned_from?: number;
  memory?: { base: MemoryParts; new: MemoryParts } | null;
  causes?: (Estimate & { name: string })[];
  moves?: { from: string; to: string; caller: string; amount: number }[];
  advice: string | null;
  compute: string | null;
  rows: DiffRow[];
  other: { count: number; significant: number; delta: number };
  renames: { from: string; to: string; rule: string }[];
  findings: Record<"new" | "resolved" | "persistent", Finding[]>;
  context: { label: string; unit: string; base: number; new: number }[];
  stacks?: StackSet;
}

/** Its figures are null if `unit` is. */
interface Signal extends Estimate {
  name: string;
  outcome: string;
  unit: string | null;
  cause: string | null;
  reason: string | null;
}

interface GateDocument extends Remarks {
  type: "gate";
  outcome: string;
  exit_status: number;
  reason: string;
  cause: string | null;
  acceptance: string | null;
  base: Side | null;
  new: Side | null;
  traffic: Traffic | null;
  traffic_ratio?: number;
  learned_from: number;
  signals: Signal[];
}

interface TopDocument extends Measure, Remarks {
  type: "top";
  side: Side;
  total: number;
  rows: (Place & { flat: number; cum: number })[];
  other: { count: number; flat: number };
  stacks?: StackSet;
}

interface Release {
  name: string;
  source: string;
  first_seen: string;
  last_seen: string;
  processes: number;
  snapshots: number;
}

interface HistoryRelease extends Release {
  total: number | null;
  total_error: number | null;
  verdict: string | null;
  confidence: string | null;
  change: Estimate | null;
  gauge: Estimate | null;
  replaced?: string | null;
  deciding?: Deciding | null;
  traffic_ratio?: number | null;
  cause?: string | null;
  mover: DiffRow | null;
  points: Point[];
}

interface ServiceHistory extends Measure {
  service: string;
  releases: HistoryRelease[];
  overall: (Estimate & { verdict: string; gauge: Estimate | null; deciding?: Deciding }) | null;
  drift?: (Deciding & { since: string; cause: string | null }) | null;
  steps: (Estimate & { name: string; release: string })[];
}

interface HistoryDocument extends Remarks {
  type: "history";
  function: string | null;
  services: ServiceHistory[];
}

interface Growth {
  status: string;
  per_hour: number | null;
  seconds: number;
  brief?: boolean;
  interval: Interval;
  now: number | null;
  kept_share: number | null;
  points: Point[];
}

interface LeakRow extends Place, Growth {
  unit?: string;
  young?: boolean;
  onset?: string | null;
  instances?: string[];
  remark?: string | null;
}

interface LeaksDocument extends Measure, Remarks {
  type: "leaks";
  verdict: string;
  gate: Gate | null;
  side: Side;
  window_seconds: number;
  collections: number;
  total: Growth;
  rows: LeakRow[];
  beside?: LeakRow[];
  reason?: string | null;
  instance?: string | null;
  memory_points?: MemoryPoint[];
  memory_change?: string | null;
  limit_source?: string | null;
  other: { count: number };
  limit: number | null;
  seconds_left: number | null;
  advice: string | null;
}

interface MemoryDocument extends Remarks {
  type: "memory";
  side: Side;
  memory: MemoryParts;
  change: string | null;
  points: MemoryPoint[];
  processes: {
    instance: string;
    release: string;
    last_seen: string;
    memory: MemoryParts | null;
    peak_rss: number | null;
    limit: number | null;
    gomemlimit: number | null;
    points: MemoryPoint[];
  }[];
}

type DeathRow = Place & { base: number; new: number; delta: number };

interface Death {
  service: string;
  instance: string;
  release: string | null;
  process: number | null;
  time: string;
  started: string | null;
  last_seen: string | null;
  cause: string;
  reason: string;
  exit_code: number | null;
  restarts: number | null;
  memory: MemoryParts | null;
  memory_points: MemoryPoint[];
  limit: number | null;
  limit_source: string | null;
  onset: string | null;
  growth: string | null;
  memory_change: string | null;
  rows: DeathRow[];
  goroutines: DeathRow[];
  snapshot: number | null;
  snapshot_time: string | null;
}

interface PostmortemDocument extends Remarks {
  type: "postmortem";
  deaths: Death[];
  other: { count: number };
}

interface Trouble {
  kind: "death" | "leak" | "gate";
  signal: string | null;
  cause: string | null;
  text: string;
}

interface FleetService {
  service: string;
  release: string;
  previous: string | null;
  last_seen: string;
  processes: number;
  rss: number | null;
  total_rss: number | null;
  peak_rss: number | null;
  live: number | null;
  troubles: Trouble[];
  change: { of: string; base: number; delta: number; reason: string | null } | null;
  limit: number | null;
  gomemlimit: number | null;
  advice: { limit: number; gomemlimit: number } | null;
}

interface FleetDocument extends Remarks {
  type: "fleet";
  since: string;
  services: FleetService[];
}

interface WhyPart {
  name: string;
  base: number;
  new: number;
  delta: number;
}

interface WhyDocument extends Measure, Remarks {
  type: "why";
  base: Side;
  new: Side;
  row: DiffRow;
  callers: WhyPart[];
  lines: WhyPart[];
  sizes: WhyPart[];
  processes: { side: string; instance: string; process: number; value: number; error: number }[];
  history: ServiceHistory | null;
}

interface SourceValues {
  new_flat: number;
  base_cum: number | null;
  new_cum: number;
  delta_cum: number | null;
  significant: boolean;
}

interface SourceLine extends SourceValues {
  line: number;
  address?: string;
  text: string | null;
  follows_gap: boolean;
}

interface SourceFunction extends SourceValues {
  name: string;
  file: string;
  path: string | null;
  lines: SourceLine[];
}

interface SourceDocument extends Measure, Remarks {
  type: "source";
  pattern: string;
  has_base: boolean;
  disassembly: boolean;
  functions: SourceFunction[];
  other: { count: number };
}

interface Service {
  name: string;
  first_seen: string;
  last_seen: string;
  releases: number;
  processes: number;
  snapshots: number;
}

interface Snapshot {
  id: number;
  service: string;
  release: string;
  instance: string;
  process: number;
  kind: string;
  time: string;
  metric: string;
  unit: string;
  total: number;
  stale: boolean;
  pinned: boolean;
}

interface Target {
  service: string;
  instance: string;
  kind: string;
  url: string;
  last_success: string | null;
  last_error_time: string | null;
  last_error: string | null;
  failing: number;
  state: "ok" | "failing" | "idle" | "gone";
}

interface Gap {
  service: string;
  instance: string;
  kind: string;
  cause: string;
  first_seen: string;
  last_seen: string;
  scrapes: number;
}

interface StatusDocument {
  type: "status";
  now: string;
  store: { location: string; size_bytes: number };
  services: Service[];
  targets: Target[];
  gaps: Gap[];
  pinned: Snapshot[];
}

interface Documents {
  diff: DiffDocument;
  gate: GateDocument;
  top: TopDocument;
  history: HistoryDocument;
  leaks: LeaksDocument;
  memory: MemoryDocument;
  postmortem: PostmortemDocument;
  fleet: FleetDocument;
  why: WhyDocument;
  source: SourceDocument;
  status: StatusDocument;
  services: { type: "services"; services: Service[] };
  releases: { type: "releases"; releases: (Release & { service: string })[] };
  snapshots: { type: "snapshots"; snapshots: Snapshot[] };
}

type ReportDocument = Documents[keyof Documents];
