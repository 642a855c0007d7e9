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
  line_items: [
    { description: 'Diagnostic visit', quantity: 1, unit_price: 120 },
    { description: 'Labor, per hour', quantity: 3, unit_price: 95 },
  ],
};

/** The id is that of another customer's agreement. */
const mistake = { agreement_uid: 'agr_5002', body: { reason: 'Maple Court Dental has moved away' } };

type TourCall = Action<void, OutputOf<'connections.tryCall'>>;

/** `firstReads` is what an assistant would look at before it made the call. */
function useTourCall(operation: string, input: JsonObject, firstReads?: string): TourCall {
  const { workspaceId } = usePlace();
  return useAction(async () => {
    if (firstReads) await request('callSample', { workspaceId, operation: firstReads, input: {} });
    return request('callSample', { workspaceId, operation, input });
  }, 'inline');
}

function isDenied({ error }: TourCall): boolean {
  return isRefusal(error, 'approval_denied');
}

function hasEnded(tourCall: TourCall): boolean {
  return tourCall.result !== undefined || isDenied(tourCall);
}

/** Only the source's own answer counts, since Nova's note on a correction names the wrong id too. */
function wasMistakeSent({ result }: TourCall): boolean {
  return !!result && 'content' in result && JSON.stringify(result.content[0]).includes(mistake.agreement_uid);
}

function Decided({ write, hint = '' }: { write: TourCall; hint?: string }): ReactNode {
  return (
    <div role="status" className="tour-status">
      {write.busy && (
        <Callout tone="warn" title="Waiting for you.">
          Decide in the small window that has just opened. {hint}
        </Callout>
      )}
      {isDenied(write) && (
        <Callout tone="neutral" title="You said no,">
          so nothing was sent. The assistant is told so.
        </Callout>
      )}
      {write.result && (
        <Callout tone="good" title="You approved it,">
          so it was sent once, and the assistant gets the answer.
        </Callout>
      )}
    </div>
  );
}

interface StepProps {
  number: number;
  title: string;
  explanation: string;
  button: string;
  tourCall: TourCall;
  ready: boolean;
  /** The person has gone on to a later step, which needs the room. */
  isPassed?: boolean;
  children?: ReactNode;
}

function Step({
  number,
  title,
  explanation,
  button,
  tourCall,
  ready,
  isPassed,
  children,
}: StepProps): ReactNode {
  const { result, error } = tourCall;
  const isDone = hasEnded(tourCall);
  return (
    <li className="card padded stack">
      <div className="cluster step">
        <span className="avatar" data-tone={isDone ? 'good' : 'accent'}>
          {isDone ? <Check /> : number}
        </span>
        <div className="grow">
          <h2>{title}</h2>
          <p className="soft">{explanation}</p>
        </div>
        <Button
          kind={ready && !isDone ? 'primary' : undefined}
          disabled={!ready}
          busy={tourCall.busy}
          onClick={() => tourCall.run()}
        >
          {button}
        </Button>
      </div>
      {children}
      {!isDenied(tourCall) && <Problem error={error} />}
      {result && !isPassed && <ResultView answer={result} />}
    </li>
  );
}

export function SampleTour({ onDone }: { onDone: (completed: boolean) => void }): ReactNode {
  const read = useTourCall('list_accounts', {});
  const write = useTourCall('create_quote', { body: quote });
  const wrong = useTourCall('post_agreements_by_agreement_void', mistake, 'list_agreements');
  useEffect(() => () => void request('leaveSample'), []);
  const completed = hasEnded(write);
  return (
    <div className="first-run tour">
      <Screen
        title="Play the assistant"
        lead="Real calls through Nova, to a made-up heating contractor on this computer."
      >
        <ol className="stack">
          <Step
            number={1}
            title="Read something"
            explanation="Reading changes nothing, so it goes straight through. Nova remembers what it sees."
            button="List the customers"
            tourCall={read}
            ready
            isPassed={write.busy || completed}
          />
          <Step
            number={2}
            title="Change something"
            explanation="Nova holds the request, names the customer and adds up the items."
            button="Create a quote"
            tourCall={write}
            ready={read.result !== undefined}
            isPassed={wrong.busy || hasEnded(wrong)}
          >
            <Decided write={write} />
          </Step>
          <Step
            number={3}
            title="Catch a mistake"
            explanation="The assistant should end Maple Court Dental’s agreement, but mixes up two IDs."
            button="Void the agreement"
            tourCall={wrong}
            ready={completed}
          >
            {wasMistakeSent(wrong) && (
              <Callout tone="warn" title="That was another customer’s agreement.">
                The prompt named Riverside Cold Storage. In the sample, no harm is done.
              </Callout>
            )}
            <Decided
              write={wrong}
              hint="Look at whose agreement it is. Deny it, or correct the ID to agr_5001."
            />
          </Step>
        </ol>
        <footer>
          <Button
            kind={hasEnded(wrong) ? 'primary' : completed ? undefined : 'quiet'}
            onClick={() => onDone(completed)}
          >
            {completed ? 'Continue' : 'Back'}
          </Button>
        </footer>
      </Screen>
    </div>
  );
}
