// The part of the TextMate format that these grammars use.

export type Captures = Record<number, { name: string }>;

export interface Rule {
  name?: string;
  contentName?: string;
  include?: string;
  match?: string;
  captures?: Captures;
  begin?: string;
  beginCaptures?: Captures;
  end?: string;
  endCaptures?: Captures;
  while?: string;
  patterns?: Rule[];
}

export interface Grammar {
  scopeName: string;
  injectionSelector?: string;
  patterns: Rule[];
  repository?: Record<string, Rule>;
}

/** Gives the groups of a regular expression these scopes, in order. */
export function captures(...scopes: string[]): Captures {
  return Object.fromEntries(scopes.map((name, index) => [index + 1, { name }]));
}
