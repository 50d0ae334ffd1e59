export { SampleView as default } from "@/components/review/sample-view";

export const metadata = { title: "Review" };
