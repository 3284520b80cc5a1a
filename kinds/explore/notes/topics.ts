/** What a note's heading asks for, as far as its words say. */

/** The first that matches counts. */
const TOPICS = {
  status: /^(status|state|statut|estado)$/,
  date: /^(date|datum)$/,
  changelog: /^(change ?log|(revision )?history)$/,
  drivers: /drivers|forces|^(goals|requirements)$/,
  comparison: /pros (and )?cons/,
  options: /options|alternativ|^other (approaches|solutions)/,
  positive: /^(positive|good|benefits|advantages|pros)\b/,
  negative: /^(negative|bad|drawbacks|disadvantages|downsides|cons)\b/,
  risks: /^risks?\b/,
  consequences: /cons[eé][qc]u[eê]n[cz]|konsequenz|implications|trade ?offs|^impact$/,
  confirmation: /^(confirmation|validation|verification|compliance|testing|test plan)$|criteria$/,
  context: /[ck]ontext|problem|background|motivation|^issue$/,
  reasons: /^(why|rationale|reason(s|ing)?|justification|evidence|argument)$/,
  decision:
    /^(the )?(d[eé]cisi[oó]n|decisão|entscheidung|(proposed )?solution|proposal)s?( outcome)?$|^outcome$/,
  summary: /^(what|summary|abstract|overview|tl dr)$/,
  design: /^(how|(detailed )?design|implementation( details| plan| notes)?|details|approach)$/,
  links: /^(links|references|sources|related( \S+)?|see also|more information|notes)$/,
};

export type Topic = keyof typeof TOPICS;

export function topicOf(heading: string): Topic | undefined {
  const words = headingKey(heading);
  return (Object.keys(TOPICS) as Topic[]).find((topic) => TOPICS[topic].test(words));
}

/** The same for "2. Decision:" and "Decision <!-- optional -->". */
export function headingKey(heading: string): string {
  const text = heading.toLowerCase().replace(/<!--.*?-->|\(optional\)/g, "");
  return (text.match(/\p{L}[\p{L}\p{M}]*/gu) ?? []).join(" ");
}
