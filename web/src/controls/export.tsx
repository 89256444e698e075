import { useState } from 'preact/hooks';
import { type ApiError, send } from '../api/client';
import { bytes } from '../model/format';
import { type Parameters, queryText } from '../model/place';
import { toast } from '../shell/toast';
import { Menu } from './menu';

function save(file: Blob, name: string): void {
  const anchor = document.createElement('a');
  anchor.href = URL.createObjectURL(file);
  anchor.download = name;
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
}

/** Saves the reply of a path. A plain link would carry no token and no cluster, so it is fetched. */
export async function download(path: string, name: string): Promise<void> {
  try {
    const file = await send(path, {}, (response) => response.blob());
    save(file, name);
    toast(`Exported ${bytes(file.size)}`);
  } catch (error) {
    toast(`The export failed. ${(error as ApiError).message}`);
  }
}

/** Saves all that a filter matches. */
export function ExportMenu(props: { what: 'messages' | 'deadLetters'; filter: Parameters }) {
  const { what, filter } = props;
  const [isBusy, setBusy] = useState(false);

  async function saveAs(format: string): Promise<void> {
    setBusy(true);
    const path = `ops/export${queryText({ what, format, ...filter })}`;
    const name = [filter.queue, what === 'messages' ? 'messages' : 'dead-letters'];
    await download(path, `${name.filter(Boolean).join('-')}.${format}`);
    setBusy(false);
  }

  return (
    <Menu
      label={isBusy ? 'Exporting…' : 'Export'}
      icon="download"
      items={[
        { label: 'As NDJSON', run: () => saveAs('ndjson') },
        { label: 'As CSV', run: () => saveAs('csv') },
      ]}
    />
  );
}
