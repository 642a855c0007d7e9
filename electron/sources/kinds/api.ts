import type { ApiRecord } from '../types.ts';
import type { SourceKind } from './source-kind.ts';

export const apiKind: SourceKind<ApiRecord> = {
  resource: 'apis',
  isLiveServer: false,
  address: ({ baseUrl }) => baseUrl,
  destination: ({ baseUrl }) => baseUrl,
  urls: ({ baseUrl, documentUrl, auth }) => ({
    baseUrl,
    documentUrl,
    ...(auth.type === 'oauth' && {
      'auth.authorizationUrl': auth.authorizationUrl,
      'auth.tokenUrl': auth.tokenUrl,
    }),
  }),
  secretHolders: ({ headers }) => ({ headers }),
  chosenOperations: ({ listedOperations }) => listedOperations,
  signInProbe: () => undefined,
  checkSettings: () => undefined,
};
