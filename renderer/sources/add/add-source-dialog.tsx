import { useState, type ReactNode } from 'react';
import type { RegistryServer } from '../../../shared/contract/registry.ts';
import type { Page } from '../../../shared/contract/route.ts';
import { invalidField } from '../../../shared/errors.ts';
import { limits } from '../../../shared/limits.ts';
import { inPlainWords } from '../../../shared/plain-words.ts';
import { parseServerSnippet } from '../../../shared/servers/server-snippet.ts';
import type { Call } from '../../data/actions.ts';
import { usePlace } from '../../data/place.ts';
import { useDesktopInfo } from '../../data/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Segmented } from '../../ui/choices.tsx';
import { TextArea, TextField } from '../../ui/fields.tsx';
import { FileButton, readText } from '../../ui/file-button.tsx';
import { FormDialog } from '../../forms/form-dialog.tsx';
import { useAbandoning } from '../../forms/use-abandoning.ts';
import { PrivateNetworkCheck } from '../form/source-fields.tsx';
import { FinishDialog } from './finish-dialog.tsx';
import { RegistryResults } from './registry-results.tsx';
import {
  sourceFromCommand,
  sourceFromDocument,
  sourceFromDraft,
  sourceFromUrl,
  type NewSource,
} from './new-source.ts';

const ways = [
  ['url', 'URL'],
  ['command', 'Command'],
  ['snippet', 'Paste JSON'],
  ['openapi', 'OpenAPI'],
  ['registry', 'Search the registry'],
] as const;
type Way = (typeof ways)[number][0];

const snippetExample = `{\n  "mcpServers": {\n    "memory": { "command": "npx", "args": ["-y", "@modelcontextprotocol/server-memory"] }\n  }\n}`;

function serversIn(way: 'url' | 'command' | 'snippet', text: string, windows: boolean): NewSource[] {
  try {
    if (way === 'snippet') return parseServerSnippet(text).map(sourceFromDraft);
    return [way === 'url' ? sourceFromUrl(text) : sourceFromCommand(text, windows)];
  } catch (error) {
    throw invalidField('given', inPlainWords(error as Error));
  }
}

function ChooseDialog({
  onFound,
  onClose,
}: {
  onFound: (sources: NewSource[]) => void;
  onClose: () => void;
}): ReactNode {
  const windows = useDesktopInfo()?.platform === 'win32';
  const [way, setWay] = useState<Way>('url');
  const [typed, setTyped] = useState<Partial<Record<Way, string>>>({});
  const [file, setFile] = useState<File | null>(null);
  const [allowPrivateNetwork, setAllowPrivateNetwork] = useState(false);
  const [found, setFound] = useState<Page<RegistryServer>>();
  const abandoning = useAbandoning(way);
  const text = typed[way] ?? '';
  const input = {
    name: 'given documentUrl query',
    required: true,
    value: text,
    onChange: (value: string) => setTyped({ ...typed, [way]: value }),
  };

  const proceed = async (call: Call): Promise<void> => {
    if (way === 'registry') {
      setFound(undefined);
      return setFound(await call('registry.search', { query: text, limit: 30 }));
    }
    if (way !== 'openapi') return onFound(serversIn(way, text, windows));
    const from = file ? { document: await readText(file, limits.documentBytes) } : { documentUrl: text };
    return onFound([
      sourceFromDocument(
        from,
        await call('apis.inspect', { ...from, allowPrivateNetwork }),
        allowPrivateNetwork,
      ),
    ]);
  };

  return (
    <FormDialog
      wide
      staysOpen
      savesNothing
      unsaved={Object.entries(typed).some(([each, entered]) => each !== 'registry' && entered !== '')}
      form={way}
      title="Add a source"
      lead="Start from whatever its instructions give you."
      submit={way === 'registry' ? 'Search' : 'Continue'}
      onSubmit={(call) => proceed(abandoning(call))}
      onClose={onClose}
    >
      <Segmented label="Add by" value={way} options={ways} onChange={setWay} />
      {way === 'url' && (
        <TextField
          label="Server URL"
          type="url"
          className="code"
          placeholder="https://example.com/mcp"
          hint="The address of a tool server that speaks MCP."
          {...input}
        />
      )}
      {way === 'command' && (
        <TextField
          label="Command"
          className="code"
          placeholder="npx -y @modelcontextprotocol/server-memory"
          hint="As you would type it in a terminal. Nova starts it when it is needed."
          {...input}
        />
      )}
      {way === 'snippet' && (
        <TextArea
          label="JSON from the server’s README"
          className="code"
          rows={8}
          placeholder={snippetExample}
          hint="Any credentials in it go into Nova’s secrets."
          {...input}
        />
      )}
      {way === 'openapi' && (
        <>
          {!file && (
            <TextField
              label="Document URL"
              type="url"
              className="code"
              placeholder="https://example.com/openapi.json"
              hint="OpenAPI 3 or Swagger 2, as JSON or YAML."
              {...input}
            />
          )}
          <div className="cluster">
            <FileButton
              label={file ? 'Choose another…' : 'Or choose a file…'}
              accept=".json,.yaml,.yml"
              onChoose={setFile}
            />
            {file && (
              <>
                <span className="truncate">{file.name}</span>
                <Button kind="quiet" onClick={() => setFile(null)}>
                  Use a URL instead
                </Button>
              </>
            )}
          </div>
          {!file && <PrivateNetworkCheck checked={allowPrivateNetwork} onChange={setAllowPrivateNetwork} />}
        </>
      )}
      {way === 'registry' && (
        <>
          <TextField
            label="Search for"
            maxLength={200}
            placeholder="calendar"
            hint="Your words go to the official MCP Registry when you press Search. Anyone can publish there."
            {...input}
          />
          <RegistryResults servers={found?.data} onChoose={(source) => onFound([source])} />
          {found?.hasMore && (
            <p className="hint">The registry has more. Search for more of the name to find them.</p>
          )}
        </>
      )}
    </FormDialog>
  );
}

/** Asks for a URL, command, snippet or document, then shows a form for each source found in it. */
export function AddSourceDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { go } = usePlace();
  const [sources, setSources] = useState<NewSource[]>([]);
  const [done, setDone] = useState(0);
  const source = sources[done];
  if (!source) return <ChooseDialog onFound={setSources} onClose={onClose} />;
  const next = (): void => (done + 1 < sources.length ? setDone(done + 1) : onClose());
  return (
    <FinishDialog
      key={done}
      source={source}
      position={sources.length > 1 ? `${done + 1} of ${sources.length}` : null}
      onAdded={(id) => (sources.length === 1 ? go({ screen: 'sources', id }) : next())}
      onClose={next}
    />
  );
}
