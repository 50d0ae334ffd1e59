// Short names for the API's results. "make web-types" generates their source from the server's schema.
import type { components } from "@/generated/api";

type Schemas = components["schemas"];

export type Answer = Schemas["Answer"];
export type AnswerReview = Schemas["AnswerReview"];
export type ApprovalReport = Schemas["ApprovalReport"];
export type ApprovedAnswer = Schemas["ApprovedAnswer"];
export type ChatSettings = Schemas["ChatSettings"];
export type Citation = Schemas["Citation"];
export type Claim = Schemas["Claim"];
export type Collection = Schemas["Collection"];
export type Contents = Schemas["Contents"];
export type Diff = Schemas["Diff"];
export type DocumentInfo = Schemas["DocumentInfo"];
export type FilePreview = Schemas["FilePreview"];
export type HistoryLine = Schemas["HistoryLine"];
export type Job = Schemas["Job"];
export type Lead = Schemas["Lead"];
export type Lesson = Schemas["Lesson"];
export type OllamaState = Schemas["OllamaState"];
export type Option = Schemas["Option"];
export type Passage = Schemas["Passage"];
export type Piece = Schemas["Piece"];
export type Problem = Schemas["Problem"];
export type Questionnaire = Schemas["Questionnaire"];
export type QuizQuestion = Schemas["QuizQuestion"];
export type QuizResult = Schemas["QuizResult"];
export type ReviewRow = Schemas["ReviewRow"];
export type Run = Schemas["Run"];
export type SampleTally = Schemas["SampleTally"];
export type Setup = Schemas["Overview"];
export type Skipped = Schemas["Skipped"];
export type Step = Schemas["Step"];
export type Stretch = Schemas["Stretch"];
export type Unanswered = Schemas["Unanswered"];
export type Upload = Schemas["Upload"];
export type Work = Schemas["Work"];

export type Basis = Answer["basis"];
export type Confidence = Answer["confidence"];
export type Origin = Citation | Passage;
export type Teaching = Lesson["explanation" | "simplification" | "example"];
export type Card = Teaching | Lesson["intent" | "validation"];
export type Cost = Step | Card;
