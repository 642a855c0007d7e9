import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { useAction } from '../data/actions.ts';
import { request } from '../data/bridge.ts';
import { Button } from '../ui/button.tsx';
import { toast } from '../ui/overlays.tsx';

interface CopyableProps {
  label: string;
  text: string;
  onCopied?: () => void;
}

export function Copyable({ label, text, onCopied }: CopyableProps): ReactNode {
  const [copied, setCopied] = useState<string | null>(null);
  const copy = useAction(async () => {
    setCopied(null);
    await request('copyText', text);
    setCopied(text);
    onCopied?.();
  });
  return (
    <figure className="copyable" aria-label={label}>
      <pre>{text}</pre>
      <Button icon={copied === text ? Check : Copy} aria-live="polite" onClick={() => copy.run()}>
        {copied === text ? 'Copied' : 'Copy'}
      </Button>
    </figure>
  );
}

export function CopyDiagnostics(): ReactNode {
  const copy = useAction(async () => {
    await request('copyDiagnostics');
    toast('Copied. Read it over before you share it.');
  });
  return (
    <Button icon={Copy} busy={copy.busy} onClick={() => copy.run()}>
      Copy diagnostics
    </Button>
  );
}
