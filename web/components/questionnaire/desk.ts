// The rows of one questionnaire in this tab. A change shows at once, and reaches the server in its turn.
import { ApiError, call } from "@/lib/api";
import { isKeptAnywhere, LIBRARY_DRAFTS } from "@/lib/tab";
import type { ApprovalReport, Citation, ReviewRow } from "@/lib/types";

export type Draft = Pick<ReviewRow, "answer" | "notes" | "citations">;

export interface Problem {
  message: string;
  isConflict?: boolean;
}

/** `draft` is typed and not yet saved. `setAside` is typed text that was undone, and can be brought back. */
export interface DeskRow extends ReviewRow {
  draft?: Draft & { seen: string };
  setAside?: Draft;
  isApproving?: boolean;
  problem?: Problem;
}

export interface DeskState {
  rows: DeskRow[];
  error?: Error;
  report?: ApprovalReport & { isRefusal: boolean };
  canUndo: boolean;
}

const PAUSE_MS = 500;
const RETRY_MS = 3000;

// Shared by all desks, since one that was left may still be saving when the next opens.
let queue: Promise<unknown> = Promise.resolve();

function stored<Value>(storage: Storage, key: string): Value | undefined {
  return JSON.parse(storage.getItem(key) ?? "null") ?? undefined;
}

function store(storage: Storage, key: string, value?: object) {
  try {
    if (value) storage.setItem(key, JSON.stringify(value));
    else storage.removeItem(key);
  } catch {
    // A full storage must not stop the save to the server.
  }
}

/** Before signing out. Gives whether the person agrees to lose what could not be saved, which is then deleted. */
export async function leaveNoDrafts(user: string) {
  dispatchEvent(new Event("blur"));
  await queue;
  const left = Object.keys(localStorage).filter((key) => key.startsWith("questionnaires/") && key.endsWith(` ${user}`));
  const hasUnsaved = left.length > 0 || isKeptAnywhere(LIBRARY_DRAFTS);
  if (hasUnsaved && !confirm("Some of your edits are not saved, and will be lost. Sign out all the same?"))
    return false;
  for (const key of left) localStorage.removeItem(key);
  return true;
}

export function textOf(row: DeskRow): Draft {
  const { answer, notes, citations } = row.draft ?? row;
  return { answer, notes, citations };
}

export class Desk {
  state: DeskState = { rows: [], canUndo: false };
  private listeners = new Set<() => void>();
  private undoing: { position: number; undo: () => void }[] = [];
  private typingIn?: number;
  private timer?: ReturnType<typeof setTimeout>;
  private loading?: Promise<void>;
  private isStale = false;
  // Rows that were saved while the whole list was on its way, which is then behind for them.
  private touched = new Set<number>();
  private received: string[] = [];

  /** Unsaved text is kept under the `user`'s name, so that the next person at this browser does not save it. */
  constructor(
    readonly path: string,
    private readonly user: string,
  ) {}

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  snapshot = () => this.state;

  reload = () => {
    this.isStale = true;
    return (this.loading ??= this.load().finally(() => (this.loading = undefined)));
  };

  /** Keystrokes in one row are undone together. Any other change is a step of its own. */
  edit(position: number, change: Partial<Draft>, isTyped = false) {
    const row = this.state.rows[position];
    if (!isTyped || this.typingIn !== position) this.remember(row);
    this.typingIn = isTyped ? position : undefined;
    this.setDraft(position, { ...textOf(row), ...change });
  }

  /** Back to what the row held before any edit. */
  revert(position: number) {
    this.remember(this.state.rows[position]);
    this.restore(position);
  }

  /** Gives the position of the row that it changed. */
  undo() {
    const last = this.undoing.pop();
    this.typingIn = undefined;
    last?.undo();
    this.update({ report: undefined });
    return last?.position;
  }

  settleConflict(position: number, keepsMine: boolean) {
    const row = this.state.rows[position];
    this.patch(position, { draft: undefined, setAside: keepsMine ? row.setAside : textOf(row), problem: undefined });
    // What was to be undone in this row lies beneath the colleague's words.
    this.undoing = this.undoing.filter((each) => each.position !== position);
    if (keepsMine) this.edit(position, textOf(row));
  }

  approve(positions: number[], overrule = false) {
    const asSeen = positions.map((position) => this.state.rows[position]);
    this.typingIn = undefined;
    this.patchAll(positions, (row) => ({ isApproving: overrule || !row.flag }));
    const approved: ReviewRow[] = [];
    const withdraw = () => this.withdraw(approved, true);
    this.undoing.push({ position: positions[0], undo: withdraw });
    this.update({ report: undefined });
    return this.inTurn(async () => {
      await this.saveDrafts();
      const ready = asSeen.filter(({ position }) => !this.state.rows[position].draft);
      const versionOf = (row: DeskRow) => (row.draft ? this.state.rows[row.position] : row).version;
      const seen = Object.fromEntries(ready.map((row) => [row.position, versionOf(row)]));
      try {
        if (!ready.length) return;
        const rows = ready.map((row) => row.position);
        const report = await call<ApprovalReport>(`${this.path}/approve`, "POST", { rows, seen, overrule });
        await this.refresh(rows);
        // A colleague may have approved a row first, and that is not this person's to undo.
        const fresh = ready.filter((each) => each.draft || !each.is_approved).map((x) => this.state.rows[x.position]);
        approved.push(...fresh.filter((row) => (row.approved_by ?? this.user) === this.user));
        const { is_approved, is_accepted } = this.state.rows[rows[0]];
        const isAlone = rows.length === 1;
        if (isAlone && !is_approved && !is_accepted)
          this.patch(rows[0], { problem: { message: `Not approved: ${report.skipped[0][1]}.` } });
        if (!isAlone || !(is_approved || is_accepted) || report.warnings.length)
          this.update({ report: { ...report, isRefusal: isAlone && !is_accepted } });
      } finally {
        this.patchAll(positions, () => ({ isApproving: false }));
      }
    });
  }

  /** Each row as it was seen. */
  withdraw(rows: ReviewRow[], onlyHere = false) {
    return this.inTurn(async () => {
      for (const { position, version } of rows)
        await this.takeBack(position, `approval?only_here=${onlyHere}&seen=${version}`, "Not withdrawn");
    });
  }

  assign(rows: number[], assignee: string | null) {
    return this.inTurn(async () => {
      await call(`${this.path}/assign`, "POST", { rows, assignee });
      await this.refresh(rows);
    });
  }

  keepToThisForm(position: number) {
    return this.inTurn(async () => this.take(await call(`${this.path}/rows/${position}/alone`, "POST")));
  }

  /** Gives whether nothing is left unsaved. */
  save = async () => {
    await this.inTurn(() => this.saveDrafts());
    return !this.state.rows.some((row) => row.draft);
  };

  dismiss = () => this.update({ report: undefined, error: undefined });

  forget() {
    for (const { position } of this.state.rows) this.patch(position, { draft: undefined, setAside: undefined });
  }

  private async load() {
    try {
      while (this.isStale) {
        this.isStale = false;
        if (!this.state.rows.length) await queue;
        this.touched.clear();
        const rows = await call<ReviewRow[]>(`${this.path}/rows`);
        const isFirst = !this.state.rows.length;
        this.update({ rows: rows.map((row) => this.merged(row)), error: undefined });
        if (isFirst) this.save();
      }
    } catch (error) {
      this.update({ error: error as Error });
    }
  }

  /** A row that has not changed stays the same object, so that it is not drawn again. */
  private merged(row: ReviewRow): DeskRow {
    const { position } = row;
    const held = this.state.rows[position];
    const json = JSON.stringify(row);
    if (held && (this.touched.has(position) || this.received[position] === json)) return held;
    this.received[position] = json;
    const key = this.keyOf(position);
    return { ...(held ?? { draft: stored(localStorage, key), setAside: stored(sessionStorage, key) }), ...row };
  }

  private async refresh(positions: number[]) {
    if (positions.length === 1) this.take(await call(`${this.path}/rows/${positions[0]}`));
    else await this.reload();
  }

  private take(row: ReviewRow, change: Partial<DeskRow> = {}) {
    this.touched.add(row.position);
    this.received[row.position] = JSON.stringify(row);
    this.patch(row.position, { ...row, problem: undefined, ...change });
  }

  private remember(row: DeskRow) {
    const before = row.draft || row.is_edited ? textOf(row) : undefined;
    this.undoing.push({ position: row.position, undo: () => this.undoOwn(row, before) });
  }

  /** A colleague may have edited or approved the row since, and this tab may know that without having shown it. */
  private undoOwn(was: DeskRow, text?: Draft) {
    const row = this.state.rows[was.position];
    const act = (["edited", "approved"] as const).find(
      (each) => (row[`${each}_by`] ?? this.user) !== this.user && row[`${each}_at`] !== was[`${each}_at`],
    );
    if (!act) return this.restore(was.position, text);
    this.patch(was.position, { problem: { message: `Not undone, since ${row[`${act}_by`]} has ${act} this row.` } });
  }

  private restore(position: number, text?: Draft) {
    const row = this.state.rows[position];
    this.typingIn = undefined;
    if (row.draft || row.is_edited) this.patch(position, { setAside: textOf(row) });
    if (text) return this.setDraft(position, text);
    this.patch(position, { draft: undefined, problem: undefined });
    // Dropping one's own unsaved text must leave what a colleague saved meanwhile.
    if (row.draft && row.edited_by && row.edited_by !== this.user) return;
    this.inTurn(() => this.takeBack(position, `edit?seen=${this.state.rows[position].version}`, "Not undone"));
  }

  private async takeBack(position: number, what: string, refusal: string) {
    try {
      this.take(await call(`${this.path}/rows/${position}/${what}`, "DELETE"));
    } catch (error) {
      await this.refresh([position]);
      this.patch(position, { setAside: undefined, problem: { message: `${refusal}. ${(error as Error).message}` } });
    }
  }

  private setDraft(position: number, text: Draft) {
    const row = this.state.rows[position];
    this.patch(position, { draft: { ...text, seen: row.draft?.seen ?? row.version } });
    this.saveIn(PAUSE_MS);
  }

  private saveIn(ms: number) {
    clearTimeout(this.timer);
    this.timer = setTimeout(this.save, ms);
  }

  private async saveDrafts() {
    for (const { position } of this.state.rows.filter((row) => row.draft && !row.problem?.isConflict)) {
      const sent = this.state.rows[position].draft;
      if (!sent) continue;
      const evidence = sent.citations.map(({ version, start, end }: Citation) => ({ version, start, end }));
      const path = `${this.path}/rows/${position}`;
      try {
        const row = await call<ReviewRow>(path, "PUT", { ...sent, citations: undefined, evidence });
        const now = this.state.rows[position].draft;
        // What was typed meanwhile stays, and goes with the next save.
        this.take(row, { draft: now && now !== sent ? { ...now, seen: row.version } : undefined });
      } catch (error) {
        const { message, status } = error as ApiError;
        if (status === 409) await this.refresh([position]);
        if (status === 0 || status === 429 || status >= 500) this.saveIn(RETRY_MS);
        this.patch(position, { problem: { message: `Not saved. ${message}`, isConflict: status === 409 } });
      }
    }
  }

  private inTurn(work: () => Promise<unknown>) {
    return (queue = queue.then(work).catch((error) => this.update({ error })));
  }

  private keyOf(position: number) {
    return `${this.path}/rows/${position} ${this.user}`;
  }

  private patch(position: number, change: Partial<DeskRow>) {
    if ("draft" in change) store(localStorage, this.keyOf(position), change.draft);
    if ("setAside" in change) store(sessionStorage, this.keyOf(position), change.setAside);
    this.patchAll([position], () => change);
  }

  private patchAll(positions: number[], change: (row: DeskRow) => Partial<DeskRow>) {
    const rows = [...this.state.rows];
    for (const position of positions) rows[position] = { ...rows[position], ...change(rows[position]) };
    this.update({ rows });
  }

  private update(change: Partial<DeskState>) {
    this.state = { ...this.state, ...change, canUndo: this.undoing.length > 0 };
    this.listeners.forEach((listener) => listener());
  }
}
