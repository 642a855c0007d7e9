import type { ReactNode } from 'react';
import { Tabs } from '../ui/choices.tsx';
import { Screen } from '../ui/layout.tsx';
import { General } from './general.tsx';
import { ManagementTokens } from './management-tokens.tsx';
import { Phones } from './phones.tsx';
import { Prompts } from './prompts.tsx';
import { Secrets } from './secrets.tsx';
import { Skills } from './skills.tsx';
import { Storage } from './storage.tsx';
import { Webhooks } from './webhooks.tsx';

export function SettingsScreen(): ReactNode {
  return (
    <Screen title="Settings">
      <Tabs
        label="Settings"
        panels={{
          General: <General />,
          Phone: <Phones />,
          Storage: <Storage />,
          Secrets: <Secrets />,
          'Skills and prompts': (
            <>
              <Skills />
              <Prompts />
            </>
          ),
          Automation: (
            <>
              <ManagementTokens />
              <Webhooks />
            </>
          ),
        }}
      />
    </Screen>
  );
}
