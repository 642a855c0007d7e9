import type { ReactNode } from 'react';

export function Advanced({ children }: { children: ReactNode }): ReactNode {
  return (
    <details>
      <summary>Advanced</summary>
      <div className="stack">{children}</div>
    </details>
  );
}
