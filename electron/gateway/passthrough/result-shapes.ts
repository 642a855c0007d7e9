import { isSpecType } from '@modelcontextprotocol/server';

/** In a file of its own, so that the SDK is loaded when it is needed and only what is used of it is bundled. */
export const resultShapes = {
  'resources/read': isSpecType.ReadResourceResult,
  'prompts/get': isSpecType.GetPromptResult,
  'completion/complete': isSpecType.CompleteResult,
};
