export { buildIndex } from "./build.js";
export { search } from "./search.js";
