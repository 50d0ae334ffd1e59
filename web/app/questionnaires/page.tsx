export { QuestionnaireView as default } from "@/components/questionnaire/questionnaire-view";

export const metadata = { title: "Questionnaire" };
