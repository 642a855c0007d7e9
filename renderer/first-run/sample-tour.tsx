import { Check } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import type { OutputOf } from '../../shared/contract/routes.ts';
import type { JsonObject } from '../../shared/json.ts';
import { useAction, type Action } from '../data/actions.ts';
import { isRefusal, request } from '../data/bridge.ts';
import { usePlace } from '../data/place.ts';
import { Button } from '../ui/button.tsx';
import { Screen } from '../ui/layout.tsx';
import { Callout, Problem } from '../ui/marks.tsx';
import { ResultView } from '../ui/result-view.tsx';

const quote = {
  account_id: 'acc_1001',
  title: 'Repair the walk-in cooler',
  line_items: [{ description: 'Labor, per hour', quantity: 3, unit_price: 95 }],
};

type TourCall = Action<void, OutputOf<'connections.tryCall'>>;

function useTourCall(operation: string, input: JsonObject): TourCall {
  const { workspaceId } = usePlace();
  return useAction(() => request('callSample', { workspaceId, operation, input }), 'inline');
}

interface StepProps {
  number: number;
  title: string;
  explanation: string;
  button: string;
  tourCall: TourCall;
  ready: boolean;
  children?: ReactNode;
}

function Step({ number, title, explanation, button, tourCall, ready, children }: StepProps): ReactNode {
  const { result, error } = tourCall;
  return (
    <li className="card padded stack">
      <div className="cluster step">
        <span className="avatar" data-tone={result ? 'good' : 'accent'}>
          {result ? <Check /> : number}
        </span>
        <div className="grow">
          <h2>{title}</h2>
          <p className="soft">{explanation}</p>
        </div>
        <Button
          kind={ready && !result ? 'primary' : undefined}
          disabled={!ready}
          busy={tourCall.busy}
          onClick={() => tourCall.run()}
        >
          {button}
        </Button>
      </div>
      {children}
      {!isRefusal(error, 'approval_denied') && <Problem error={error} />}
      {result && <ResultView answer={result} />}
    </li>
  );
}

export function SampleTour({ onDone }: { onDone: (completed: boolean) => void }): ReactNode {
  const read = useTourCall('list_accounts', {});
  const write = useTourCall('create_quote', { body: quote });
  useEffect(() => () => void request('leaveSample'), []);
  const denied = isRefusal(write.error, 'approval_denied');
  const completed = write.result !== undefined || denied;
  return (
    <div className="first-run tour">
      <Screen
        title="Play the assistant"
        lead="These are real calls through Nova, to a sample heating contractor that runs on this computer. It stays under Sources until you delete it."
      >
        <ol className="stack">
          <Step
            number={1}
            title="Read something"
            explanation="Reading changes nothing, so it goes straight through."
            button="List the customers"
            tourCall={read}
            ready
          />
          <Step
            number={2}
            title="Change something"
            explanation="Nova holds the request and asks you first."
            button="Create a quote"
            tourCall={write}
            ready={read.result !== undefined}
          >
            <div role="status" className="tour-status">
              {write.busy && (
                <Callout tone="warn" title="Waiting for you.">
                  Decide in the small window that has just opened.
                </Callout>
              )}
              {denied && (
                <Callout tone="neutral" title="You said no,">
                  so nothing was sent. An assistant is told so, with your reason.
                </Callout>
              )}
              {write.result && (
                <Callout tone="good" title="You approved it,">
                  so it was sent once. The assistant gets this answer:
                </Callout>
              )}
            </div>
          </Step>
        </ol>
        <footer>
          <Button kind={completed ? 'primary' : 'quiet'} onClick={() => onDone(completed)}>
            {completed ? 'Continue' : 'Back'}
          </Button>
        </footer>
      </Screen>
    </div>
  );
}
