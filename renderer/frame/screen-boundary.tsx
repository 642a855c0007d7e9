import { Component, type ReactNode } from 'react';
import { CopyDiagnostics } from '../forms/copyable.tsx';
import { Button } from '../ui/button.tsx';
import { Screen } from '../ui/layout.tsx';
import { Problem } from '../ui/marks.tsx';

interface State {
  error: Error | null;
}

/** A screen that fails to draw leaves the rest of the window usable. */
export class ScreenBoundary extends Component<{ children: ReactNode }, State> {
  override state: State = { error: null };

  static getDerivedStateFromError(error: Error): State {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Screen
        title="This screen could not be shown"
        lead="Nova itself is still running."
        actions={
          <>
            <CopyDiagnostics />
            <Button onClick={() => this.setState({ error: null })}>Try again</Button>
          </>
        }
      >
        <Problem error={this.state.error} />
      </Screen>
    );
  }
}
