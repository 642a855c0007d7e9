import type { ReactNode } from 'react';
import { createRoot } from 'react-dom/client';
import { ignoreSecondPresses } from './second-press.ts';
import './tokens.css';
import './base.css';
import './controls.css';
import './forms.css';

/** Entry points import this first, so that each screen's styles come after the shared ones. */
export function mount(page: ReactNode): void {
  ignoreSecondPresses();
  const root = document.querySelector('#root');
  if (root) createRoot(root).render(page);
}
