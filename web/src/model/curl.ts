/** One shell word that stands for exactly this text. */
function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The curl command of a POST, or of a GET if there is no body. The token is only named. */
export function curl(
  url: string,
  body: unknown,
  hasToken: boolean,
  headers: Record<string, string> = {},
): string {
  const lines = [`curl ${shellWord(url)}`];
  if (hasToken) lines.push('-H "Authorization: Bearer $LANEWAY_TOKEN"');
  for (const [name, value] of Object.entries(headers))
    lines.push(`-H ${shellWord(`${name}: ${value}`)}`);
  if (body !== undefined) lines.push(`-d ${shellWord(JSON.stringify(body))}`);
  return lines.join(' \\\n  ');
}
