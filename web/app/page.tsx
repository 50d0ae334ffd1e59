export { AskView as default } from "@/components/ask/ask-view";
