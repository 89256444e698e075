// Reads JSON for display without converting it: every token keeps the text it was written with.

export interface JsonNode {
  kind: 'object' | 'array' | 'string' | 'number' | 'literal';
  /** A scalar's exact text, or a container's opening bracket. */
  text: string;
  /** The member's name with its quotes, inside an object. */
  key?: string;
  children: JsonNode[];
}

/** Why the text is not JSON, or nothing if it is. The parsed value is thrown away. */
export function jsonProblem(text: string): string | undefined {
  try {
    JSON.parse(text);
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

function stringEnd(text: string, start: number): number {
  let at = start + 1;
  while (text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}

function* tokens(text: string): Generator<string> {
  const next = /["{}[\]]|[^\s,:"{}[\]]+/g;
  for (let found = next.exec(text); found; found = next.exec(text)) {
    if (found[0] === '"') next.lastIndex = stringEnd(text, found.index);
    yield text.slice(found.index, next.lastIndex);
  }
}

function kindOf(token: string): JsonNode['kind'] {
  if (token === '{') return 'object';
  if (token === '[') return 'array';
  if (token.startsWith('"')) return 'string';
  return /^[-\d]/.test(token) ? 'number' : 'literal';
}

/** The tree of a JSON text, of any depth, or nothing if the text is not JSON. */
export function readJson(text: string): JsonNode | undefined {
  if (jsonProblem(text)) return undefined;
  const top: JsonNode = { kind: 'array', text: '[', children: [] };
  const open = [top];
  let key: string | undefined;
  for (const token of tokens(text)) {
    const parent = open.at(-1) ?? top;
    if (token === '}' || token === ']') {
      open.pop();
    } else if (parent.kind === 'object' && key === undefined) {
      key = token;
    } else {
      const node: JsonNode = { kind: kindOf(token), text: token, key, children: [] };
      key = undefined;
      parent.children.push(node);
      if (node.kind === 'object' || node.kind === 'array') open.push(node);
    }
  }
  return top.children[0];
}
