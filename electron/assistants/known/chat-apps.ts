import { valueAt } from '../config/format.ts';
import type { KnownAssistant } from './known-assistant.ts';

/** Local models have little room for a list of tools. */
const FOR_LOCAL_MODELS = { toolLoading: 'search' } as const;

export const chatApps: KnownAssistant[] = [
  {
    id: 'claude-desktop',
    name: 'Claude Desktop',
    confirmedBy: [
      'https://github.com/modelcontextprotocol/modelcontextprotocol/blob/main/docs/docs/develop/connect-local-servers.mdx',
    ],
    files: [
      '$windowsLocal/Packages/Claude_*/LocalCache/Roaming/Claude/claude_desktop_config.json',
      '$appData/Claude/claude_desktop_config.json',
    ],
    keys: ['mcpServers'],
    rewritesConfig: { macProgram: 'Claude.app/Contents/MacOS/Claude' },
    timeoutSeconds: 60,
    restartHint: 'Open Claude Desktop. If it is running, quit it from its menu first.',
  },
  {
    id: 'lm-studio',
    name: 'LM Studio',
    confirmedBy: ['https://github.com/lmstudio-ai/docs/blob/main/0_app/2_mcp/index.mdx'],
    files: ['~/.lmstudio/mcp.json', '~/.cache/lm-studio/mcp.json'],
    keys: ['mcpServers'],
    httpEntry: (url, headers) => ({ url, headers }),
    timeoutSeconds: 60,
    settings: FOR_LOCAL_MODELS,
    restartHint: 'Switch on "mcp/nova" among the integrations in LM Studio.',
  },
  {
    id: 'jan',
    name: 'Jan',
    confirmedBy: [
      'https://github.com/janhq/jan/blob/main/src-tauri/src/core/mcp/constants.rs',
      'https://github.com/janhq/jan/blob/main/docs/src/pages/docs/desktop/data-folder.mdx',
    ],
    files: [
      '$windowsRoaming/Jan/data/mcp_config.json | $macSupport/Jan/data/mcp_config.json | $xdgData/Jan/data/mcp_config.json',
    ],
    keys: ['mcpServers'],
    stdioEntry: (program) => ({ ...program, active: true }),
    timeoutSeconds: 30,
    settings: FOR_LOCAL_MODELS,
    restartHint: 'Quit Jan and open it again.',
  },
  {
    id: 'anythingllm',
    name: 'AnythingLLM',
    confirmedBy: [
      'https://github.com/Mintplex-Labs/anything-llm/blob/master/server/utils/MCP/hypervisor/index.js',
      'https://github.com/Mintplex-Labs/anythingllm-docs/blob/main/pages/installation-desktop/storage.mdx',
    ],
    files: ['$appData/anythingllm-desktop/storage/plugins/anythingllm_mcp_servers.json'],
    keys: ['mcpServers'],
    markers: ['$appData/anythingllm-desktop'],
    switches: {
      switchedOff: async ({ document }, server) =>
        valueAt(document, ['mcpServers', server, 'anythingllm', 'autoStart']) === false
          ? 'when AnythingLLM starts'
          : undefined,
    },
    timeoutSeconds: 60,
    settings: FOR_LOCAL_MODELS,
    restartHint: 'Quit AnythingLLM and open it again, then ask its agent.',
  },
];
