// The fields of the API's results that the app reads. /docs describes them all.

export type Confidence = "HIGH" | "MEDIUM" | "LOW";
export type Basis = "documents" | "approved" | "web" | "model";

export interface Origin {
  source: string;
  version: string;
  place: {
    page: number | null;
    section: string | null;
    slide: number | null;
    sheet: string | null;
    row: number | null;
    line: number | null;
  };
  start: number;
  end: number;
}
export type Citation = Origin & { quote: string };
export type Passage = Origin & { text: string };

export interface Claim {
  text: string;
  citations: Citation[];
}

export interface Cost {
  ms: number;
  calls: number;
  input_tokens: number;
  output_tokens: number;
}
export type Step = Cost & { name: string; detail: string };

interface Run {
  id: string;
  question: string;
  interpreted_as: string | null;
  warnings: string[];
  steps: Step[];
}

export interface Answer extends Run {
  status: "answered" | "no_answer";
  text: string;
  confidence: Confidence;
  score: number | null;
  max_error: number;
  calibrated: boolean;
  basis: Basis;
  reason: string | null;
  attempts: number;
  claims: Claim[];
  leads: Passage[];
  remarks: string;
}

export interface AnswerReview {
  answer_id: string;
  right: boolean | null;
  correction: string;
  in_sample: boolean;
}

export interface Card extends Cost {
  status: "ok" | "not_validated" | "failed" | "skipped";
  message: string | null;
}

export interface Teaching extends Card {
  text: string;
  basis: "documents" | "model" | null;
  claims: Claim[];
  criticism: string | null;
}

export interface Diff {
  name: string;
  runs: { kind: "kept" | "removed" | "added"; text: string }[];
}

export interface Lesson extends Run {
  intent: Card & { subject: string; level: string; help: string };
  explanation: Teaching & {
    definition: string | null;
    rejected: { text: string; reason: string }[];
    conflict: Passage[];
  };
  simplification: Teaching & { analogy: string };
  example: Teaching & { calculations: { text: string; value: string; is_right: boolean }[] };
  validation: Card & {
    passed: boolean;
    reviews: { part: string; round: number; accurate: boolean; complete: boolean; criticism: string }[];
  };
  diffs: Diff[];
}

export interface HistoryLine {
  id: string;
  kind: "ask" | "explain" | "row";
  thread: string;
  question: string;
  asked_at: string;
}

export interface Setup {
  collection: string;
  documents: number;
  model: string | null;
  web: boolean;
  max_error: number;
  calibrated: boolean;
  unread: Skipped[];
  workers: number | null;
}

export interface DocumentInfo {
  source: string;
  version: string;
  passages: number;
  ingested_at: string;
  warnings: string[];
}

export interface SourceView {
  before: string;
  quote: string;
  after: string;
  is_whole: boolean;
  pages: { number: number; boxes: [number, number, number, number][] }[];
}

export type Skipped = [source: string, reason: string];

export interface Job {
  id: string;
  name: string;
  status: "queued" | "running" | "done" | "failed";
  done: number;
  total: number;
  error: string | null;
  created_at: string;
}

export interface Upload extends Job {
  report: { added: string[]; updated: string[]; unchanged: string[]; skipped: Skipped[]; warnings: string[] } | null;
}

export type Questionnaire = Job & { found: string[] };

export interface ReviewRow {
  position: number;
  sheet: string | null;
  label: string;
  question: string;
  status: "answered" | "partial" | "conflict" | "no answer" | "error" | "kept" | "cleared" | "waiting" | "edited";
  answer: string;
  notes: string;
  choices: string[];
  takes_notes: boolean;
  is_edited: boolean;
  is_approved: boolean;
  confidence: Confidence | null;
  score: number | null;
  max_error: number | null;
  calibrated: boolean;
  basis: Basis | null;
  remarks: string;
  citations: Citation[];
  leads: Passage[];
}

export interface ApprovalReport {
  approved: number;
  skipped: Skipped[];
  warnings: string[];
}
