import assert from "node:assert/strict";
import { test } from "node:test";
import { buildIndex, search } from "../src/index.js";

const index = buildIndex(["Walking the dog", "Dogs bark; dogs bite.", "We walked home"]);

test("finds any form of a word", () => assert.deepEqual(search(index, "WALKS"), [0, 2]));
test("lists a note once", () => assert.deepEqual(search(index, "dog"), [0, 1]));
test("needs every word", () => assert.deepEqual(search(index, "dog walk"), [0]));
test("finds nothing with no words", () => assert.deepEqual(search(index, " ?"), []));
