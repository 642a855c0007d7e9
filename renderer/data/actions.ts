import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useId } from 'react';
import type { InputOf, OutputOf, RouteName } from '../../shared/contract/routes.ts';
import { Declined, confirmOrThrow, toast } from '../ui/overlays.tsx';
import { callRoute, isRefusal } from './bridge.ts';
import { refresh } from './cache.ts';
import { useWorkspaceId } from './place.ts';
import { resourceOf } from './queries.ts';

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

/** Runs routes in the current workspace. A call resolves after the screen has been refreshed. */
function useCall(): Call {
  const current = useWorkspaceId();
  const cache = useQueryClient();
  return async (name, input, workspaceId) => {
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

/** An action that the person starts. Its runs are queued. An error is a toast, unless the caller shows it inline. */
export function useAction<Input = void, Output = unknown>(
  work: (call: Call, input: Input) => Promise<Output>,
  errors: 'toast' | 'inline' = 'toast',
): Action<Input, Output> {
  const call = useCall();
  const { mutate, isPending, data, error } = useMutation({
    scope: { id: useId() },
    mutationFn: (input: Input) => work(call, input),
    onError: (failure) => {
      if (errors === 'toast' && !(failure instanceof Declined)) toast(failure.message, 'danger');
    },
  });
  return { run: mutate, busy: isPending, result: data, error: error instanceof Declined ? null : error };
}
