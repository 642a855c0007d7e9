import { LogIn } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAction } from '../data/actions.ts';
import { routesOf, type Source } from '../data/lists.ts';
import { Button } from '../ui/button.tsx';
import { Row } from '../ui/layout.tsx';
import { confirmOrThrow, toast } from '../ui/overlays.tsx';

export function SignInButton({ source, kind }: { source: Source; kind?: 'primary' }): ReactNode {
  const signIn = useAction(async (call) => {
    const { id, auth } = source;
    const routes = routesOf(source);
    // A server added with no auth may turn out to offer a sign-in. If it does not, it is left as it was.
    if (auth.type === 'none') await call(`${routes}.update`, { id, auth: { type: 'oauth' } });
    const { authorizationUrl } = await call(`${routes}.signIn`, { id }).catch(async (error: unknown) => {
      if (auth.type === 'none') await call(`${routes}.update`, { id, auth });
      throw error;
    });
    toast(authorizationUrl ? 'Finish signing in, in your browser.' : 'You are signed in.');
  });
  return (
    <Button kind={kind} icon={LogIn} busy={signIn.busy} onClick={() => signIn.run()}>
      Sign in
    </Button>
  );
}

export function SignInRow({ source }: { source: Source }): ReactNode {
  const { id, name, signedIn } = source;
  const signOut = useAction(async (call) => {
    await confirmOrThrow({
      title: `Sign out of ${name}?`,
      body: ['No assistant can use it until you sign in again, in your browser.'],
      confirm: 'Sign out',
      destructive: true,
    });
    await call(`${routesOf(source)}.signOut`, { id });
    toast('Signed out.');
  });
  return (
    <Row
      title={signedIn ? 'You are signed in' : 'You are not signed in'}
      detail="Nova keeps a sign-in, and renews it by itself."
    >
      {signedIn ? (
        <Button busy={signOut.busy} onClick={() => signOut.run()}>
          Sign out…
        </Button>
      ) : (
        <SignInButton source={source} />
      )}
    </Row>
  );
}
