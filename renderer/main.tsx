import { mount } from './ui/mount.ts';
import './ui/layout.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { reportUnsaved } from './data/report-unsaved.ts';
import { createLiveCache } from './data/cache.ts';
import { App } from './frame/app.tsx';
import { createNavigator } from './frame/navigator.ts';
import { Overlays } from './ui/overlays.tsx';

reportUnsaved();
mount(
  <QueryClientProvider client={createLiveCache()}>
    <App navigator={createNavigator()} />
    <Overlays />
  </QueryClientProvider>,
);
