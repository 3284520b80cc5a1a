import * as fc from "fast-check";
import { describe, expect } from "vitest";
import { property } from "../../test/support/properties.ts";
import { readingOrder } from "./tex.ts";

describe("a source", () => {
  const inputs = fc.array(fc.array(fc.tuple(fc.nat(5), fc.nat(3))), { minLength: 6, maxLength: 6 });
  property("in TeX is read depth first, past comments and cycles", [inputs], (graph) => {
    const forms = (name) => [
      `\\input{${name}}`,
      `\\input ${name}.tex`,
      `5\\% \\include{${name}}`,
      `% \\input{${name}}`,
    ];
    const order = new Set();
    const visit = (at) => {
      if (order.has(at)) return;
      order.add(at);
      for (const [to, form] of graph[at]) if (form < 3) visit(to);
    };
    visit(3);
    const files = graph.map((edges, at) => {
      const body = edges.map(([to, form]) => forms(`f${to}`)[form]).join("\r\n");
      return [`f${at}.tex`, Buffer.from(at === 3 ? `\\documentclass{article}\n${body}` : body)];
    });
    const expected = [...new Set([...order, ...graph.keys()])].map((at) => `f${at}.tex`);
    expect(readingOrder(new Map(files))).toEqual(expected);
  });
});
