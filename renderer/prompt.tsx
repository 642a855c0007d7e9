import { mount } from './ui/mount.ts';
import { reportUnsaved } from './data/report-unsaved.ts';
import { Prompt } from './prompt/prompt.tsx';

reportUnsaved();
mount(<Prompt />);
