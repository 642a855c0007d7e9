import { mount } from './ui/mount.ts';
import { reportUnsaved } from './data/report-unsaved.ts';
import { Prompt } from './prompt/prompt.tsx';
import { followInbox } from './prompt/use-inbox.ts';

reportUnsaved();
void followInbox().finally(() => mount(<Prompt />));
