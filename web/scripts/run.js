// Usage: node run.js FILE.ts [ARGUMENT...]
// Runs a TypeScript file, such as a suite of tests/web, with the console's packages in reach.

import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const [entry] = process.argv.splice(2, 1);
const output = new URL(`../generated/run/${basename(entry, '.ts')}.js`, import.meta.url);
await build({
  entryPoints: [entry],
  outfile: fileURLToPath(output),
  bundle: true,
  packages: 'external',
  tsconfigRaw: {},
  platform: 'node',
  format: 'esm',
  sourcemap: 'inline',
  define: { repository: JSON.stringify(fileURLToPath(new URL('../..', import.meta.url))) },
});
process.setSourceMapsEnabled(true);
await import(output);
