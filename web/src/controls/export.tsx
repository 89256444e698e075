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

/** Saves all that a filter matches. A plain link could not carry the token, so it is fetched. */
export function ExportMenu(props: { what: 'messages' | 'deadLetters'; filter: Parameters }) {
  const { what, filter } = props;
  const [isBusy, setBusy] = useState(false);

  async function download(format: string): Promise<void> {
    setBusy(true);
    try {
      const path = `ops/export${queryText({ what, format, ...filter })}`;
      const file = await send(path, {}, (response) => response.blob());
      const name = [filter.queue, what === 'messages' ? 'messages' : 'dead-letters'];
      save(file, `${name.filter(Boolean).join('-')}.${format}`);
      toast(`Exported ${bytes(file.size)}`);
    } catch (error) {
      toast(`The export failed. ${(error as ApiError).message}`);
    }
    setBusy(false);
  }

  return (
    <Menu
      label={isBusy ? 'Exporting…' : 'Export'}
      icon="download"
      items={[
        { label: 'As NDJSON', run: () => download('ndjson') },
        { label: 'As CSV', run: () => download('csv') },
      ]}
    />
  );
}
