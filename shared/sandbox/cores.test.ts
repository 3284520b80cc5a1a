import { expect, test } from "vitest";
import { place } from "./cores.ts";

test.each([
  [{}, [0, 1, 2, 3], [2, 3], [0, 1]],
  [{ cores: 1 }, [4, 5, 6], [6], [4, 5]],
  [{ cores: 2 }, [0, 1], undefined, undefined],
  [{}, [0], undefined, undefined],
])(
  "timing %j on cores %j gives timed launches %j and the rest %j",
  (timing, allowed, timed, rest) => {
    expect(place(timing, true, allowed)).toEqual({ cores: timed, takesTurn: true });
    expect(place(timing, false, allowed)).toEqual({ cores: rest, takesTurn: rest === undefined });
  },
);
