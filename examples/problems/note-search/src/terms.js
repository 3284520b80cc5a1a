import { stemmer } from "stemmer";

/** @type {(text: string) => string[]} The stem of each word, so that "walked" finds "walking". */
export function termsOf(text) {
  return (text.toLowerCase().match(/[a-z0-9]+/g) ?? []).map((word) => stemmer(word));
}
