import { Icon } from '../controls/basics';
import { Filters, SearchFilter } from '../controls/filters';
import { Empty } from '../controls/states';
import { Table } from '../controls/table';
import { link, useParameters } from '../model/place';
import { Page } from '../shell/page';
import { hitIcons, useSearch } from '../shell/palette';

export function SearchPage() {
  const q = useParameters().q?.trim();
  const rows = useSearch(q);
  return (
    <Page crumbs={[['Search']]}>
      <Filters>
        <SearchFilter name="q" label="A partition, queue, group, transaction id or message id" />
      </Filters>
      {q && (
        <Table
          label="Results"
          noun="result"
          rows={rows}
          href={(hit) => `#${hit.place}`}
          columns={[
            {
              title: 'Name',
              cell: (hit) => (
                <b title={hit.title}>
                  <Icon name={hitIcons[hit.kind]} /> {hit.title}
                </b>
              ),
              width: 160,
              grow: 2,
            },

            { title: 'What it is', cell: (hit) => hit.detail, width: 160, grow: 3 },
          ]}
          empty={
            <Empty icon="search" title="Nothing has that name or id">
              <p>An id must be typed in full. Payloads are searched one queue at a time.</p>
              <a class="button" href={link('/messages', { q })}>
                Search payloads for it
              </a>
            </Empty>
          }
        />
      )}
    </Page>
  );
}
