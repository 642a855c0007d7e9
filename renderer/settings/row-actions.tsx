import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../data/actions.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { confirmOrThrow } from '../ui/overlays.tsx';
import { useUnsavedMark } from '../ui/unsaved.ts';

interface Item {
  id: string;
  name: string;
}

interface DeleteButtonProps {
  from: 'secrets' | 'skills' | 'prompts' | 'webhooks' | 'connections';
  item: Item;
  consequence: string;
}

export function DeleteButton({ from, item: { id, name }, consequence }: DeleteButtonProps): ReactNode {
  const remove = useAction(async (call) => {
    await confirmOrThrow({
      title: `Delete ${name}?`,
      body: [consequence],
      confirm: 'Delete',
      destructive: true,
    });
    await call(`${from}.delete`, { id });
  });
  return <IconButton label={`Delete ${name}`} icon={Trash2} onClick={() => remove.run()} />;
}

interface RotateButtonProps {
  from: 'webhooks' | 'connections';
  item: Item;
  onRotated: (value: string) => void;
}

export function RotateButton({ from, item: { id, name }, onRotated }: RotateButtonProps): ReactNode {
  const noun = from === 'webhooks' ? 'signing secret' : 'token';
  const rotate = useAction(async (call) => {
    await confirmOrThrow({
      title: `Replace the ${noun} of ${name}?`,
      body: ['The old one stops working at once.'],
      confirm: 'Replace',
    });
    const rotated = await call(`${from}.rotate`, { id });
    onRotated('token' in rotated ? rotated.token : rotated.signingSecret);
  });
  // Leaving now would lose the new one.
  useUnsavedMark(rotate.busy && 'saving');
  return (
    <Button kind="quiet" onClick={() => rotate.run()}>
      Replace {noun}…
    </Button>
  );
}
