import { useMemo, useState } from 'preact/hooks';
import { bytes, count, number } from '../model/format';
import { type JsonNode, readJson } from '../model/json';
import { copy } from '../shell/clipboard';
import { Button, Choices, IconButton, type Parent } from './basics';

/** Larger payloads are fetched only when asked for. */
const largeBytes = 256_000;
const childrenAtOnce = 100;
const charactersAtOnce = 20_000;

function LongText({ text, look }: { text: string; look?: string }) {
  const [shown, setShown] = useState(charactersAtOnce);
  return (
    <>
      <span class={look}>{text.slice(0, shown)}</span>
      {text.length > shown && (
        <button type="button" class="fold" onClick={() => setShown(shown * 4)}>
          … {number(text.length - shown)} more characters
        </button>
      )}
    </>
  );
}

function Container({ node, depth }: { node: JsonNode; depth: number }) {
  const { children } = node;
  const opensAtFirst = depth === 0 || (depth < 3 && children.length <= 8);
  const [shown, setShown] = useState(opensAtFirst ? childrenAtOnce : 0);
  const closing = node.kind === 'object' ? '}' : ']';
  if (children.length === 0) return <>{node.text + closing}</>;
  if (shown === 0) {
    return (
      <button
        type="button"
        class="fold"
        aria-expanded={false}
        onClick={() => setShown(childrenAtOnce)}
      >
        {node.text} {count(children.length, node.kind === 'object' ? 'field' : 'item')} {closing}
      </button>
    );
  }
  return (
    <>
      <button type="button" aria-expanded aria-label="Fold" onClick={() => setShown(0)}>
        {node.text}
      </button>
      <div class="json-children">
        {children.slice(0, shown).map((child, index) => (
          <div key={index}>
            {child.key && <LongText look="json-key" text={child.key} />}
            {child.key && ': '}
            <Value node={child} depth={depth + 1} />
            {index < children.length - 1 && ','}
          </div>
        ))}
        {children.length > shown && (
          <button type="button" class="fold" onClick={() => setShown(shown * 4)}>
            … {number(children.length - shown)} more
          </button>
        )}
      </div>
      {closing}
    </>
  );
}

function Value({ node, depth }: { node: JsonNode; depth: number }) {
  return node.kind === 'object' || node.kind === 'array' ? (
    <Container node={node} depth={depth} />
  ) : (
    <LongText look={`json-${node.kind}`} text={node.text} />
  );
}

/** A JSON text as a tree or as written. Either way every token keeps its spelling. */
export function Payload({ text, label = 'Payload' }: { text: string; label?: string }) {
  const tree = useMemo(() => readJson(text), [text]);
  const size = useMemo(() => new Blob([text]).size, [text]);
  const [isRaw, setRaw] = useState(false);
  return (
    <section class="payload">
      <header>
        <h3>{label}</h3>
        <span class="muted">{bytes(size)}</span>
        {tree && (
          <Choices
            label={`${label} view`}
            look="plain"
            value={isRaw}
            choices={[
              [false, 'Tree'],
              [true, 'Raw'],
            ]}
            onChange={setRaw}
          />
        )}
        <IconButton
          icon="copy"
          label={`Copy ${label.toLowerCase()}`}
          onClick={() => copy(text, label)}
        />
      </header>
      <div class="json">
        {tree && !isRaw ? <Value node={tree} depth={0} /> : <LongText text={text} />}
      </div>
    </section>
  );
}

/** Holds back its children, which fetch a payload, if the list's row says that it is large. */
export function OnRequest(props: Parent & { row?: { preview: string; payloadBytes: number } }) {
  const [isAsked, setAsked] = useState(false);
  const { row } = props;
  if (!row || row.payloadBytes <= largeBytes || isAsked) return <>{props.children}</>;
  return (
    <section>
      <div class="json muted">{row.preview}…</div>
      <div class="buttons">
        <Button icon="download" onClick={() => setAsked(true)}>
          Load all {bytes(row.payloadBytes)}
        </Button>
      </div>
    </section>
  );
}

/** A command to copy. */
export function Command({ text }: { text: string }) {
  return (
    <div class="command">
      <pre>
        <LongText text={text} />
      </pre>
      <IconButton icon="copy" label="Copy the command" onClick={() => copy(text, 'Command')} />
    </div>
  );
}
