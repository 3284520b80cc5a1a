import { expect, test } from "vitest";
import { forms } from "../../../kinds/explore/schemas/forms.ts";
import { formFrom } from "../../../shared/run/forms.ts";
import { portableSchema } from "./portable-schema.ts";

test("a schema keeps its shape in the portable subset, with its limits in words", () => {
  const { properties } = portableSchema(formFrom("review", forms.submit_review).parameters);
  expect(properties.risks).toEqual({
    type: "array",
    description: "Those that the design leaves unresolved (at most 10 items)",
    items: { type: "string", description: "(at most 500 characters)" },
  });
  expect(Object.keys(properties.scores.properties)).toEqual(properties.scores.required);
  expect(Object.values(properties.scores.properties)[0]).toEqual({
    type: "integer",
    description: "(at least 0; at most 5)",
  });
});
