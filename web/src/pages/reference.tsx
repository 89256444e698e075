// The API reference, drawn from the broker's own OpenAPI document.

import { useEffect, useRef, useState } from 'preact/hooks';
import { usePath } from '../api/live';
import { me } from '../api/session';
import { Button, CardHead, Icon } from '../controls/basics';
import { download } from '../controls/export';
import { Filters, SearchFilter } from '../controls/filters';
import { Command } from '../controls/payload';
import { Empty, Loaded } from '../controls/states';
import { curl } from '../model/curl';
import { words } from '../model/format';
import {
  type Body,
  type Document,
  type Member,
  membersOf,
  type Route,
  resolved,
  routesOf,
  typeText,
} from '../model/openapi';
import { amended, useParameters } from '../model/place';
import { Page } from '../shell/page';

/** A description, with what stands between backticks as code. */
function Prose({ text = '' }: { text?: string }) {
  return (
    <span>
      {text.split('`').map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </span>
  );
}

function MemberRow({ api, member }: { api: Document; member: Member }) {
  const [isOpen, setOpen] = useState(false);
  const schema = resolved(api, member.schema);
  const inner = membersOf(api, member.schema);
  return (
    <li>
      <div class="member">
        {inner.length > 0 ? (
          <button type="button" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <code>{member.name}</code>
            <Icon name={isOpen ? 'chevron-down' : 'chevron-right'} />
          </button>
        ) : (
          <code>{member.name}</code>
        )}
        <span class="muted">
          {typeText(api, member.schema)}
          {member.isRequired && ', required'}
          {'default' in schema && `, default ${JSON.stringify(schema.default)}`}
        </span>
        <Prose text={schema.description} />
      </div>
      {isOpen && <Members api={api} members={inner} />}
    </li>
  );
}

function Members({ api, members }: { api: Document; members: Member[] }) {
  return (
    <ul class="members">
      {members.map((member) => (
        <MemberRow key={member.name} api={api} member={member} />
      ))}
    </ul>
  );
}

function BodyPart({ api, title, body }: { api: Document; title: string; body: Body }) {
  const { description, content = {} } = resolved(api, body);
  const schema = Object.values(content)[0]?.schema;
  return (
    <div>
      <h3>
        {title} <span class="muted">{description ?? Object.keys(content).join(', ')}</span>
      </h3>
      {schema && <Members api={api} members={membersOf(api, schema)} />}
    </div>
  );
}

/** A command with the required parameters, whose values are to be filled in. */
function example(api: Document, route: Route): string {
  const blank = (name: string) => name.replace(/[A-Z]/g, '_$&').toUpperCase();
  const query = (route.parameters ?? [])
    .map((parameter) => resolved(api, parameter))
    .filter((parameter) => parameter.required && parameter.in === 'query')
    .map(({ name }) => `${name}=${blank(name)}`);
  const path = route.path.slice(1).replace(/\{(\w+)\}/g, (_, name) => blank(name));
  const url = new URL(path, document.baseURI);
  url.search = query.join('&');
  const json = route.requestBody && resolved(api, route.requestBody).content?.['application/json'];
  const required = membersOf(api, json?.schema ?? {}).filter((member) => member.isRequired);
  const body =
    json && (json.example ?? Object.fromEntries(required.map(({ name }) => [name, '…'])));
  const command = curl(url.href, body, !!me.value?.authentication);
  const isImplied = route.method === (body ? 'POST' : 'GET');
  return isImplied ? command : command.replace('curl', `curl -X ${route.method}`);
}

function RouteDetails({ api, route }: { api: Document; route: Route }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.parentElement?.scrollIntoView({ block: 'nearest' }), []);
  const parameters = (route.parameters ?? []).map((each): Member => {
    const { name, required = false, description, schema } = resolved(api, each);
    return { name, isRequired: required, schema: { ...schema, description } };
  });
  return (
    <div ref={box} class="card-body stack">
      {route.description && <Prose text={route.description} />}
      <Command text={example(api, route)} />
      {route['x-access'] && <p class="muted">Access: {words(route['x-access']).toLowerCase()}</p>}
      {parameters.length > 0 && (
        <div>
          <h3>Parameters</h3>
          <Members api={api} members={parameters} />
        </div>
      )}
      {route.requestBody && <BodyPart api={api} title="Body" body={route.requestBody} />}
      {Object.entries(route.responses ?? {}).map(([status, body]) => (
        <BodyPart
          key={status}
          api={api}
          title={status === 'default' ? 'Otherwise' : status}
          body={body}
        />
      ))}
    </div>
  );
}

function Routes({ api }: { api: Document }) {
  const { q = '', route: open } = useParameters();
  const nameOf = (route: Route) => `${route.method} ${route.path}`;
  const routes = routesOf(api).filter((route) =>
    `${nameOf(route)} ${route.summary}`.toLowerCase().includes(q.toLowerCase()),
  );
  if (routes.length === 0) return <Empty icon="search" title="No route matches" />;
  return (
    <>
      {api.tags.map((tag) => {
        const tagged = routes.filter((route) => route.tags?.[0] === tag.name);
        return (
          tagged.length > 0 && (
            <section key={tag.name} class="card">
              <CardHead title={tag.name} tools={<span class="muted">{tag.description}</span>} />
              {tagged.map((route) => {
                const isOpen = nameOf(route) === open;
                return (
                  <div key={nameOf(route)} class="route">
                    <a
                      href={amended({ route: isOpen ? null : nameOf(route) })}
                      aria-expanded={isOpen}
                    >
                      <code class="muted">{route.method}</code>
                      <code>{route.path}</code>
                      <span class="muted">{route.summary}</span>
                    </a>
                    {isOpen && <RouteDetails api={api} route={route} />}
                  </div>
                );
              })}
            </section>
          )
        );
      })}
    </>
  );
}

export function ReferencePage() {
  const live = usePath<Document>('openapi.json', 0);
  return (
    <Page
      crumbs={[['API reference']]}
      lead={
        <span class="muted prose">
          <Prose text={live.data?.info.description} />
        </span>
      }
      actions={
        <Button icon="download" onClick={() => download('openapi.yaml', 'openapi.yaml')}>
          OpenAPI file
        </Button>
      }
    >
      <Filters>
        <SearchFilter name="q" label="Search routes" />
      </Filters>
      <Loaded live={live}>{(api) => <Routes api={api} />}</Loaded>
    </Page>
  );
}
