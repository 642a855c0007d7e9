import type { EnvironmentOptions } from 'vite';
import { defineConfig } from 'vitest/config';
import { FROM_SOURCE_FLAGS } from './tests/support/from-source.ts';

/** Provided by the runtime, or loaded from their own files at run time. Everything else is bundled. */
const external = ['electron', 'better-sqlite3', 'tinypool'];

/** Chunks stay flat in dist/, so that a path relative to `import.meta.url` is the same from each of them. */
function forNode(input: Record<string, string>, format: 'es' | 'cjs' = 'es'): EnvironmentOptions {
  return {
    consumer: 'server',
    resolve: { noExternal: true, external },
    build: {
      target: 'node22',
      license: 'main' in input && { fileName: 'licenses/node.md' },
      rolldownOptions: {
        input,
        external,
        output: {
          format,
          // V8 keeps all source in memory, at twice the size once it holds one wide character.
          // Names and lines stay, for stack traces.
          minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
          comments: false,
          entryFileNames: format === 'cjs' ? '[name].cjs' : '[name].js',
          chunkFileNames: '[name]-[hash].js',
        },
      },
    },
  };
}

export default defineConfig(({ mode }) => ({
  base: './',
  publicDir: false,
  build: { emptyOutDir: false, reportCompressedSize: false },
  builder: {},
  environments: {
    client: {
      build: {
        target: 'chrome146',
        assetsDir: 'renderer/assets',
        license: { fileName: 'licenses/renderer.md' },
        modulePreload: { polyfill: false },
        chunkSizeWarningLimit: 1000,
        rolldownOptions: {
          input: ['renderer/index.html', 'renderer/prompt.html'],
          // The prompt runs most of its code at once, so V8 is told to compile all of it, and to cache that.
          output: { postBanner: ({ name }) => (name === 'index' ? '' : '//# allFunctionsCalledOnLoad') },
          // Libraries' "use client" means nothing without a server.
          checks: { moduleLevelDirective: false },
        },
      },
    },
    node: forNode({
      main: 'electron/main.ts',
      cli: 'electron/bin.ts',
      worker: 'electron/worker.ts',
      'sql-grammars': 'electron/gateway/sql/sql-grammars.ts',
      watcher: 'electron/sources/mcp/transports/watcher.ts',
    }),
    preload: forNode({ preload: 'electron/preload.ts' }, 'cjs'),
    library: forNode({ client: 'shared/client/client.ts' }),
  },
  test: {
    // The real assistants are large downloads, so their tests run only when asked for.
    ...(mode === 'real-clients'
      ? { include: ['tests/real-clients/**/*.test.ts'] }
      : { include: ['{electron,renderer,shared,tests}/**/*.test.ts'], exclude: ['tests/real-clients/**'] }),
    // The tests mostly wait on sockets and processes, so no core needs to be left free.
    maxWorkers: '100%',
    execArgv: FROM_SOURCE_FLAGS,
    testTimeout: 30_000,
    hookTimeout: 60_000,
  },
}));
