// The message types of the worker protocol, which the Rust files in the parent directory define.

/** Column and row, from 1. */
type Square = [number, number];
/** The squares of each kind of piece. A tour is one list, in order. */
type Placement = Square[][];

type Params = Record<string, number>;
type Model = { name: string; text: string; params: Params };

/** A rule as it was written, and in words if the library has a wording for it. */
type Statement = { code: string; sentence: string | null };
type Parameter = { name: string; value: number; default: string; meaning: string };
type Description = {
  about: string | null;
  objective: Statement | null;
  setup: string[];
  rules: Statement[];
  params: Parameter[];
};

type Scene = {
  title: string;
  description: Description;
  cols: number;
  rows: number;
  kinds: string[];
  closed: boolean;
  strategies: string[];
  can_construct: boolean;
  givens: { pieces: Placement; blocked: Square[] };
  drawing: { svg: string; holes: Square[]; region_labels: [string, Square][] } | null;
  layout_hash: string;
};

type Command = "steps" | "next" | "all" | "halt";

type FoundSolution = { placement: Placement; distinct: boolean; objective: number | null };
type SaveSolution = (placement: Placement, number: number) => void;

type Frame = { moves: number } & (
  | { event: "place"; square: Square; kind: number }
  | { event: "conflict"; square: Square; with: Square[] }
  | { event: "remove"; square: Square }
  | ({ event: "solution" } & FoundSolution)
  | { event: "snapshot"; placement: Placement }
  | { event: "pause" | "end" }
);

/** The source of a player's frames: a job, or a recording. */
interface FrameSource {
  /** Whether a `next` or `all` command is still producing frames. */
  isFastForwarding: boolean;
  /** Returns the next frame. `command` is sent only if the previous command has completed. */
  next(command: Command): Promise<Frame>;
  close(): void;
}

type Finding = Statement & { detail: string; squares: Square[] };
type PartialCheck = {
  violated: Finding[];
  pending: Finding[];
  objective: number | null;
  successors: [Square, number][];
};
type Completion = { status: string; placement: Placement | null; hint: [Square, number] | null };

type Sample = { seconds: number; objective: number | null; bound: number | null };
type Progress = Sample & { found: number; placement: Placement | null };
type EngineReport = {
  engine: string;
  status: string;
  seconds: number;
  objective?: number;
  bound?: number;
  count?: string;
  at_least?: string;
  counted?: string;
  reason?: string;
};
type Summary = {
  reports: EngineReport[];
  placement: Placement | null;
  agreement: { agree: boolean; confirmed: boolean } | null;
};

/** The state that the board renders. */
type BoardState = {
  placement: Placement;
  isSolution?: boolean;
  conflicting?: Square[];
  violated?: Square[];
  successors?: [Square, number][];
  hint?: [Square, number] | null;
};

// The state of the page.

/** One board of the Play tab, with the parameters and the layout that it belongs to. */
type HistoryEntry = {
  placement: Placement;
  params: Params;
  layoutHash: string;
  isInitial: boolean;
};

/** A model with the user's work on it. */
type Draft = Model & {
  /** The name of a built-in model, or else a unique key. */
  id: string;
  title: string;
  origin: "built-in" | "edited" | "linked" | "dealt";
  /** The default of each parameter when the model last loaded. */
  defaults: Record<string, string>;
  history: HistoryEntry[];
  /** The strategy that the user chose. */
  strategy?: string;
  /** For a dealt puzzle, the model that it was generated from. */
  source?: Model;
};

/** A model that has loaded. Each change of its text or parameters gives a new session. */
type Session = { draft: Draft; model: Model; scene: Scene };

/** What a tab may change outside itself. */
interface Host {
  setParams(params: Params): void;
  switchDraft(draft: Draft): void;
}

/** One of the three tabs. Only the open one uses the board. */
interface View {
  open(session: Session): void;
  /** Releases the board. Jobs go on. */
  close(): void;
  /** Ends the jobs of the session, which is being replaced. */
  unload(): void;
}
