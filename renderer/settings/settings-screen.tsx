import type { ReactNode } from 'react';
import { Advanced } from '../ui/advanced.tsx';
import { Tabs } from '../ui/choices.tsx';
import { Screen } from '../ui/layout.tsx';
import { Address } from './address.tsx';
import { About, General } from './general.tsx';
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
      <General />
      <Phones />
      <About />
      <Advanced>
        <Tabs
          label="Advanced settings"
          panels={{
            Secrets: <Secrets />,
            Storage: <Storage />,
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
                <Address />
              </>
            ),
          }}
        />
      </Advanced>
    </Screen>
  );
}
