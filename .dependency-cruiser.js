// The rules for imports. docs/architecture.md draws them, and tests/architecture.test.ts checks the drawing.

/** The folders of electron/, from the top. Each may import only from the rows below its own. */
const layers = [
  ['wiring'],
  ['desktop', 'endpoints'],
  ['services'],
  ['assistants', 'housekeeping', 'oauth-server', 'phones'],
  ['gateway'],
  ['help', 'webhooks'],
  ['search', 'vault'],
  ['sources'],
  ['store'],
  ['platform'],
];

/** These stand outside the gateway, and reach it over IPC or HTTP if at all. */
const clients = ['renderer', 'electron/commands', 'electron/sample'];

const rule = (name, from, to, more) => ({ name, severity: 'error', from, to, ...more });

function downwards(folder, row) {
  const allowed = [folder, ...layers.slice(row + 1).flat(), ...(folder === 'services' ? ['sample'] : [])];
  return rule(
    'imports-run-downwards',
    { path: `^electron/${folder}/` },
    { pathNot: `^(shared|electron/(${allowed.join('|')}))/` },
  );
}

export default {
  forbidden: [
    rule('no-cycle-between-files', {}, { circular: true }),
    rule('no-cycle-between-folders', {}, { circular: true }, { scope: 'folder' }),
    ...layers.flatMap((folders, row) => folders.map((folder) => downwards(folder, row))),
    rule('clients-import-only-shared', { path: `^(${clients.join('|')})/` }, { pathNot: '^(shared|$1)/' }),
    rule('shared-imports-only-shared', { path: '^shared/' }, { pathNot: '^shared/' }),
  ],
  options: {
    includeOnly: '^(electron|renderer|shared)/',
    exclude: '\\.test\\.ts$',
    // This parser reports type imports too.
    parser: 'swc',
    tsPreCompilationDeps: true,
  },
};
