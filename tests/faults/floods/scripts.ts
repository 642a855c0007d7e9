import type { Output, Piece, Script } from './scripted-server.ts';

/** More than any test waits for. */
export const ENDLESS = 1e15;

/** A response whose result is these pieces. The id comes last, as the TypeScript SDK writes it. */
export function answer(...result: Piece[]): Output {
  return { pieces: ['{"result":', ...result, ',"jsonrpc":"2.0","id":"$id"}'] };
}

export function textAnswer(...text: Piece[]): Output {
  return answer('{"content":[{"type":"text","text":"', ...text, '"}]}');
}

export function structuredAnswer(...data: Piece[]): Output {
  return answer('{"content":[],"structuredContent":', ...data, '}');
}

export function imageAnswer(bytes: number): Output {
  return answer('{"content":[{"type":"image","mimeType":"image/png","data":"', ['AAAA', bytes / 4], '"}]}');
}

export function repeated(message: string | object, times: number): Output {
  return {
    pieces: [typeof message === 'string' ? message : JSON.stringify({ jsonrpc: '2.0', ...message })],
    times,
  };
}

const tool = (name: string, readOnlyHint: boolean) => ({
  name,
  inputSchema: { type: 'object' },
  annotations: { readOnlyHint },
});

/** A sound server. `dump` is the read that a test replaces. */
export const soundScript: Script = {
  initialize: [
    answer(
      JSON.stringify({
        protocolVersion: '2025-11-25',
        capabilities: { tools: {}, resources: { subscribe: true }, prompts: {}, completions: {} },
        serverInfo: { name: 'scripted', version: '1.0.0' },
      }),
    ),
  ],
  'tools/list': [
    answer(JSON.stringify({ tools: [tool('dump', true), tool('echo', true), tool('save', false)] })),
  ],
  'resources/subscribe': [answer('{}')],
  dump: [textAnswer('done')],
  echo: [textAnswer('done')],
  save: [textAnswer('done')],
};

/** What makes a sound server speak the 2026 protocol. */
export const modernScript: Script = {
  'server/discover': [
    answer('{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}'),
  ],
};
