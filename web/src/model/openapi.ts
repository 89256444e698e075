// As much of OpenAPI as the reference page reads.

interface Referable {
  $ref?: string;
}

export interface Schema extends Referable {
  type?: string | string[];
  format?: string;
  description?: string;
  enum?: unknown[];
  const?: unknown;
  default?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  allOf?: Schema[];
  oneOf?: Schema[];
  anyOf?: Schema[];
}

export interface Parameter extends Referable {
  name: string;
  in: string;
  required?: boolean;
  description?: string;
  schema?: Schema;
}

export interface Body extends Referable {
  description?: string;
  content?: Record<string, { schema?: Schema; example?: unknown }>;
}

interface Operation {
  tags?: string[];
  summary?: string;
  description?: string;
  'x-access'?: string;
  parameters?: Parameter[];
  requestBody?: Body;
  responses?: Record<string, Body>;
}

export interface Document {
  info: { description?: string };
  tags: { name: string; description?: string }[];
  paths: Record<string, Record<string, Operation> & { parameters?: Parameter[] }>;
}

export interface Route extends Operation {
  method: string;
  path: string;
}

export interface Member {
  name: string;
  schema: Schema;
  isRequired: boolean;
}

export function routesOf(document: Document): Route[] {
  return Object.entries(document.paths).flatMap(([path, item]) =>
    ['get', 'post', 'put', 'patch', 'delete'].flatMap((method) => {
      const operation = item[method];
      if (!operation) return [];
      const parameters = [...(item.parameters ?? []), ...(operation.parameters ?? [])];
      return [{ ...operation, parameters, method: method.toUpperCase(), path }];
    }),
  );
}

/** What a $ref points at, with whatever stands beside it. */
export function resolved<T extends Referable>(document: Document, node: T): T {
  const { $ref, ...rest } = node;
  if (!$ref) return node;
  const step = (at: unknown, name: string) => (at as Record<string, unknown>)[name];
  const target = $ref.split('/').slice(1).reduce(step, document) as T;
  return { ...resolved(document, target), ...rest };
}

/** The members of an object, or of the objects that an array or a choice holds. */
export function membersOf(document: Document, node: Schema): Member[] {
  const schema = resolved(document, node);
  const parts = [schema.allOf, schema.oneOf, schema.anyOf, schema.items].flatMap(
    (each) => each ?? [],
  );
  const own = Object.entries(schema.properties ?? {}).map(([name, member]) => ({
    name,
    schema: member,
    isRequired: schema.required?.includes(name) ?? false,
  }));
  const all = [...parts.flatMap((part) => membersOf(document, part)), ...own];
  return [...new Map(all.map((member) => [member.name, member])).values()];
}

/** "string or null", "Finding[]", "asc | desc" */
export function typeText(document: Document, node: Schema): string {
  const schema = resolved(document, node);
  const values = schema.enum ?? ('const' in schema ? [schema.const] : undefined);
  if (values) return values.map(String).join(' | ');
  if (node.$ref && (schema.properties || schema.allOf)) return node.$ref.split('/').at(-1) ?? '';
  const choices = schema.oneOf ?? schema.anyOf;
  if (choices) return choices.map((choice) => typeText(document, choice)).join(' or ');
  return [schema.type ?? (schema.allOf ? 'object' : 'any')]
    .flat()
    .map((type) => {
      if (type === 'array') return `list of ${typeText(document, schema.items ?? {})}`;
      return type === 'string' && schema.format ? schema.format : type;
    })
    .join(' or ');
}
