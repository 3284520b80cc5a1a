import { expect, test } from "vitest";
import { textFile } from "../../../shared/base/files.ts";
import { withHarmlessEdit, withOtherSeeds } from "./variants.ts";

const change = (vary, path, text, key) =>
  `${vary(new Map([[path, textFile(text)]]), [path], key).get(path).bytes}`;

test.each([
  "SEED = 42",
  "random.seed(42)",
  "rng = np.random.default_rng(seed=42)",
  "torch.manual_seed(42)",
  "S = 42\ndraw = random.Random(S)",
  "def search(seed: int = 42):",
  "model = Forest(random_state=42)",
  "std::mt19937 rng(42);",
  "#define SEED 42",
  "StdRng::seed_from_u64(42)",
  "rand.New(rand.NewSource(42))",
  "const options = { seed: 42 };",
])("the seed in %j is replaced", (text) => {
  expect(change(withOtherSeeds, "f.py", text, 6)).toBe(text.replace("42", "7"));
});

test.each([
  "np.random.rand(42)",
  "steps = 42",
  "if seed == 42:",
  "seed_fraction = 0.42",
  "NUM_SEEDS = 42",
])("%j has no seed", (text) => {
  expect(change(withOtherSeeds, "f.py", text, 6)).toBe(text);
});

test("harmless edits differ in their bytes and not in their size, and leave other files alone", () => {
  const [one, other] = [1, 2 ** 30].map((key) => change(withHarmlessEdit, "f.py", "x = 1", key));
  expect(one).not.toBe(other);
  expect(one).toHaveLength(other.length);
  expect(change(withHarmlessEdit, "prompt.txt", "Be brief.", 1)).toBe("Be brief.");
});
