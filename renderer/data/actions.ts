import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useEffect, useId, useRef, useState } from 'react';
import type { InputOf, OutputOf, RouteName } from '../../shared/contract/routes.ts';
import { clearFailure, showFailure } from '../ui/failure.tsx';
import { clearToast, Declined, confirmOrThrow } from '../ui/overlays.tsx';
import { callRoute, isRefusal } from './bridge.ts';
import { refresh } from './cache.ts';
import { useWorkspaceId } from './place.ts';
import { resourceOf } from './queries.ts';
import { askToQuitFirst } from './quit-first.ts';

export type Call = <Name extends RouteName>(
  name: Name,
  input: InputOf<Name>,
  workspaceId?: string,
) => Promise<OutputOf<Name>>;

async function allowKeyFile(): Promise<void> {
  await confirmOrThrow({
    title: 'Keep the key for your secrets in a file?',
    body: [
      'Nova found no keychain on this computer. It can still encrypt your secrets, with a key kept in a file that only your user account can read.',
      'Any program that runs as you could read that file. To avoid that, set up a keychain such as GNOME Keyring or KWallet and restart Nova.',
    ],
    confirm: 'Use a key file',
  });
  await callRoute('settings.update', { allowKeyFile: true }, null);
}

/** Runs an action's routes in the current workspace. A call resolves after the screen has been refreshed. */
function useCall(): (leftRunning: Set<string>) => Call {
  const current = useWorkspaceId();
  const cache = useQueryClient();
  return (leftRunning) => async (name, input, workspaceId) => {
    await askToQuitFirst({ name, input, workspaceId: workspaceId ?? current }, leftRunning);
    const send = (): Promise<OutputOf<typeof name>> => callRoute(name, input, workspaceId ?? current);
    const output = await send().catch(async (error: unknown) => {
      if (!isRefusal(error, 'key_file_consent_required')) throw error;
      await allowKeyFile();
      return send();
    });
    await refresh(cache, [resourceOf(name)]);
    return output;
  };
}

export interface Action<Input, Output> {
  run: (input: Input) => void;
  busy: boolean;
  result: Output | undefined;
  error: Error | null;
}

/**
 * An action that the person starts. Its runs are queued, and one that repeats the run under way is dropped.
 * A failure shows at the foot of the screen, unless the caller shows it inline and is still there to do so.
 */
export function useAction<Input = void, Output = unknown>(
  work: (call: Call, input: Input) => Promise<Output>,
  errors?: 'inline',
): Action<Input, Output> {
  const callWith = useCall();
  const underWay = useRef<{ input: Input }>(null);
  // `isPending` is drawn on a schedule of its own: it can begin after a quick action has done its work, and
  // end before what the action changed has been drawn.
  const [running, setRunning] = useState(false);
  const isOnScreen = useRef(true);
  useEffect(() => {
    isOnScreen.current = true;
    return () => {
      isOnScreen.current = false;
    };
  }, []);
  const { mutate, isPending, data, error } = useMutation({
    scope: { id: useId() },
    mutationFn: ({ input }: { input: Input }) => work(callWith(new Set()), input),
    onError: (failure) => {
      if (failure instanceof Declined) return;
      clearToast();
      if (!(errors === 'inline' && isOnScreen.current)) showFailure(failure);
    },
    onSettled: (_output, _failure, ended) => {
      if (underWay.current !== ended) return;
      underWay.current = null;
      setRunning(false);
    },
  });
  const run = (input: Input): void => {
    if (underWay.current && underWay.current.input === input) return;
    clearFailure();
    underWay.current = { input };
    setRunning(true);
    mutate(underWay.current);
  };
  return { run, busy: running || isPending, result: data, error: error instanceof Declined ? null : error };
}
