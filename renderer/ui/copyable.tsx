import { Check, Copy } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { request } from '../data/bridge.ts';
import { Button } from './button.tsx';

export function Copyable({ label, text }: { label: string; text: string }): ReactNode {
  const [copied, setCopied] = useState<string | null>(null);
  return (
    <figure className="copyable" aria-label={label}>
      <pre>{text}</pre>
      <Button
        icon={copied === text ? Check : Copy}
        aria-live="polite"
        onClick={() => void request('copyText', text).then(() => setCopied(text))}
      >
        {copied === text ? 'Copied' : 'Copy'}
      </Button>
    </figure>
  );
}
