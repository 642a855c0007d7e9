import type { PromptFields } from '../../shared/contract/prompts.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { namedTexts } from './named-texts.ts';
import type { Service } from './service.ts';

export function promptsService(gateway: Gateway): Service<'prompts'> {
  return namedTexts<PromptFields, 'prompt'>(gateway, gateway.store.prompts, 'prompt', ['answer_with_help']);
}
