import { mount } from './ui/mount.ts';
import { Prompt } from './prompt/prompt.tsx';

mount(<Prompt />);
