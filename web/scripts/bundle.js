// Makes the console's files, in memory, from the sources and the shared resources.

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const here = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
const read = (path) => readFileSync(here(path), 'utf8');

/** The packages whose code or fonts are in the bundle. */
const bundled = ['preact', 'uplot', '@fontsource-variable/inter', '@fontsource/jetbrains-mono'];

function themeCss() {
  const { colors, fonts, sizes } = JSON.parse(read('../resources/theme.json'));
  const variables = (values, write) => Object.entries(values).map(write).join('');
  const scheme = (name) =>
    `color-scheme:${name};${variables(colors[name], ([key, value]) => `--${key}:${value};`)}`;
  const family = (names) => names.map((name) => `"${name}"`).join();
  return `
    :root {
      ${scheme('light')}
      ${variables(sizes, ([key, value]) => `--size-${key}:${value}px;`)}
      --sans: ${family(fonts.sans)}, system-ui, sans-serif;
      --mono: ${family(fonts.mono)}, ui-monospace, monospace;
    }
    :root[data-theme="dark"] { ${scheme('dark')} }
    @media (prefers-color-scheme: dark) { :root:not([data-theme="light"]) { ${scheme('dark')} } }`;
}

function iconSymbols() {
  const symbol = (file) =>
    read(`../resources/icons/${file}`)
      .trim()
      .replace(/^<svg xmlns="[^"]*"/, `<symbol id="icon-${basename(file, '.svg')}"`)
      .replace(/<\/svg>$/, '</symbol>');
  return readdirSync(here('../resources/icons')).sort().map(symbol).join('');
}

/** The broker lets a browser keep a file for good if `v` is the start of its SHA-256. */
function versioned(name, contents) {
  return `${name}?v=${createHash('sha256').update(contents).digest('hex').slice(0, 16)}`;
}

/** Resolves to a map from each file's name to its contents. */
export async function bundle() {
  const files = new Map();
  const resources = {
    name: 'resources',
    setup(builder) {
      builder.onResolve({ filter: /^theme:/ }, ({ path }) => ({ path, namespace: 'theme' }));
      builder.onLoad({ filter: /./, namespace: 'theme' }, () => ({
        contents: themeCss(),
        loader: 'css',
      }));
      builder.onResolve({ filter: /\.woff2$/ }, ({ path }) => {
        const font = readFileSync(here(`node_modules/${path}`));
        files.set(basename(path), font);
        return { path: versioned(basename(path), font), external: true };
      });
    },
  };
  const { outputFiles } = await build({
    entryPoints: { console: here('src/main.tsx') },
    outdir: 'assets',
    write: false,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome111', 'firefox121', 'safari16.4'],
    legalComments: 'none',
    banner: { js: '/* The licences of the libraries and fonts are in licences.txt. */' },
    plugins: [resources],
  });
  for (const file of outputFiles) files.set(basename(file.path), file.contents);
  files.set('logo.svg', read('../resources/icons/logo.svg'));
  const licence = (name) => `${name}\n\n${read(`node_modules/${name}/LICENSE`)}`;
  files.set('licences.txt', bundled.map(licence).join('\n\n'));

  const page = read('src/index.html')
    .replace(/(?<=assets\/)[\w.]+/g, (name) => versioned(name, files.get(name)))
    .replace('</svg>', () => `${iconSymbols()}</svg>`);
  files.set('gateway.html', page.replace('<html ', '<html data-gateway '));
  return files.set('index.html', page);
}
