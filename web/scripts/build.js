// Usage: node build.js FOLDER
// Writes the console's files there, each text also compressed, for the broker to embed.

import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { bundle } from './bundle.js';

const folder = process.argv[2];
mkdirSync(folder, { recursive: true });
for (const [name, contents] of await bundle()) {
  writeFileSync(join(folder, name), contents);
  if (!name.endsWith('.woff2'))
    writeFileSync(join(folder, `${name}.gz`), gzipSync(contents, { level: 9 }));
}
