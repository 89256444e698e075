/** One shell word that stands for exactly this text. */
function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** The curl command of a POST, or of a GET if there is no body. The token is only named. */
export function curl(url: string, body: unknown, hasToken: boolean): string {
  const lines = [`curl ${shellWord(url)}`];
  if (hasToken) lines.push('-H "Authorization: Bearer $LANEWAY_TOKEN"');
  if (body !== undefined) lines.push(`-d ${shellWord(JSON.stringify(body))}`);
  return lines.join(' \\\n  ');
}
