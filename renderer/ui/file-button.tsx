import { FileUp } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import { MiB } from '../../shared/limits.ts';
import { Button } from './button.tsx';

interface FileButtonProps {
  label: string;
  accept: string;
  busy?: boolean;
  onChoose: (file: File) => void;
}

export function FileButton({ label, accept, busy, onChoose }: FileButtonProps): ReactNode {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={FileUp} busy={busy} onClick={() => picker.current?.click()}>
        {label}
      </Button>
      <input
        ref={picker}
        type="file"
        hidden
        accept={accept}
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) onChoose(file);
          target.value = '';
        }}
      />
    </>
  );
}

/** `FileReader` honours a byte order mark, which `File.text()` does not. */
export function readText(file: File, maxBytes: number): Promise<string> {
  return new Promise((resolve, reject) => {
    if (file.size > maxBytes)
      throw new Error(`${file.name} is larger than the limit of ${maxBytes / MiB} MiB.`);
    const reader = new FileReader();
    reader.addEventListener('load', () => resolve(reader.result as string));
    reader.addEventListener('error', () => reject(new Error(`${file.name} could not be read.`)));
    reader.readAsText(file);
  });
}
