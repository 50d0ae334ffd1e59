export { TutorView as default } from "@/components/tutor/tutor-view";

export const metadata = { title: "Tutor" };
