export { AccuracyView as default } from "@/components/accuracy/accuracy-view";

export const metadata = { title: "Accuracy" };
