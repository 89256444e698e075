import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';

function filesIn(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name),
  );
}

test('every test that docs/guarantees.md names exists', () => {
  const page = readFileSync(join(repository, 'docs/guarantees.md'), 'utf8');
  const named = [...page.matchAll(/`(\w+)\.(\w+)` `([^`]+)`/g)];
  assert.ok(named.length > 20);
  const files = filesIn(join(repository, 'tests'));
  for (const [text, program, suite, name = ''] of named) {
    const sources = files.filter(
      (file) =>
        file.includes(`/${program}/`) &&
        [`tst_${suite}.cpp`, `${suite}.test.ts`].includes(basename(file)),
    );
    assert.ok(
      sources.some((file) => readFileSync(file, 'utf8').includes(name)),
      `There is no ${text}`,
    );
  }
});
