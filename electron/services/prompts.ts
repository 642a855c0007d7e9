import type { PromptFields } from '../../shared/contract/prompts.ts';
import { HELP_PROMPT } from '../gateway/passthrough/prompts.ts';
import type { Clock } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import { namedTexts } from './named-texts.ts';
import type { Service } from './service.ts';

interface Needs {
  store: Store;
  clock: Clock;
}

export function promptsService(needs: Needs): Service<'prompts'> {
  return namedTexts<PromptFields, 'prompt'>(needs.clock, needs.store.prompts, 'prompt', [HELP_PROMPT.name]);
}
