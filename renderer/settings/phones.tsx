import { Plus, Smartphone } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { PAIRING_NOTICE, PUBLIC_NTFY, type Phone } from '../../shared/contract/phones.ts';
import type { OutputOf } from '../../shared/contract/routes.ts';
import { useAction } from '../data/actions.ts';
import { useList } from '../data/queries.ts';
import { useDraft } from '../forms/draft.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { ShownOnce } from '../forms/shown-once.tsx';
import { PrivateNetworkCheck } from '../sources/form/source-fields.tsx';
import { Button } from '../ui/button.tsx';
import { TextField } from '../ui/fields.tsx';
import { Row, Rows, Section } from '../ui/layout.tsx';
import { Avatar, Badge, Callout } from '../ui/marks.tsx';
import { confirmOrThrow, toast } from '../ui/overlays.tsx';
import { QrCode } from '../ui/qr-code.tsx';
import { moment } from '../ui/words.ts';

function PairDialog({
  onPaired,
  onClose,
}: {
  onPaired: (subscribeUrl: string) => void;
  onClose: () => void;
}): ReactNode {
  const { value, unsaved, field, flag } = useDraft({
    server: PUBLIC_NTFY,
    token: '',
    allowPrivateNetwork: false,
  });
  const { token, ...fields } = value;
  return (
    <FormDialog
      title="Pair a phone"
      lead={`Install ntfy, a free notification app, on your phone. Requests reach it through ${fields.server}.`}
      submit="Pair"
      unsaved={unsaved}
      onClose={onClose}
      onSubmit={async (call) => {
        const secret = token
          ? await call('secrets.create', { name: 'ntfy access token', value: token, uniqueName: true })
          : undefined;
        let phone: OutputOf<'phones.create'> | undefined;
        try {
          phone = await call('phones.create', { ...fields, secretId: secret?.id ?? null });
          // Otherwise a wrong address would show only once the person is away, and no request arrives.
          await call('phones.test', { id: phone.id });
        } catch (error) {
          if (phone) await call('phones.delete', { id: phone.id });
          if (secret) await call('secrets.delete', { id: secret.id });
          throw error;
        }
        onPaired(phone.subscribeUrl);
      }}
    >
      <Callout tone="warn">{PAIRING_NOTICE}</Callout>
      <details>
        <summary>Use a server of your own</summary>
        <div className="stack">
          <TextField label="ntfy server" type="url" className="code" required {...field('server')} />
          <PrivateNetworkCheck {...flag('allowPrivateNetwork')} />
          <TextField
            label="Access token"
            type="password"
            hint="Only if the server wants one. It is stored encrypted."
            {...field('token')}
          />
        </div>
      </details>
    </FormDialog>
  );
}

function PhoneRow({ phone: { id, server, problem, createdAt } }: { phone: Phone }): ReactNode {
  const test = useAction(async (call) => {
    await call('phones.test', { id });
    toast('The server took a test notification.');
  });
  const unpair = useAction(async (call) => {
    await confirmOrThrow({
      title: 'Unpair this phone?',
      body: ['It gets no more requests, and the buttons on those that it has stop working.'],
      confirm: 'Unpair',
      destructive: true,
    });
    await call('phones.delete', { id });
  });
  return (
    <Row
      leading={<Avatar of={Smartphone} />}
      title={server}
      detail={problem ?? `Paired ${moment(createdAt)}`}
    >
      {problem && <Badge tone="warn" label="Not working" />}
      <Button busy={test.busy} onClick={() => test.run()}>
        Send a test
      </Button>
      <Button busy={unpair.busy} onClick={() => unpair.run()}>
        Unpair…
      </Button>
    </Row>
  );
}

export function Phones(): ReactNode {
  const phones = useList('phones.list');
  const [isPairing, setPairing] = useState(false);
  const [subscribeUrl, setSubscribeUrl] = useState<string>();
  return (
    <Section
      title="Your phone"
      hint="Approve or deny this workspace’s requests while you are away."
      action={
        <Button icon={Plus} onClick={() => setPairing(true)}>
          Pair a phone
        </Button>
      }
    >
      <Rows>
        {phones?.map((phone) => (
          <PhoneRow key={phone.id} phone={phone} />
        ))}
      </Rows>
      {isPairing && <PairDialog onPaired={setSubscribeUrl} onClose={() => setPairing(false)} />}
      {subscribeUrl && (
        <ShownOnce
          title="Subscribe on your phone"
          lead="Scan this, and subscribe to the topic in the ntfy app. A first message is waiting there. Whoever has this address can decide your requests."
          label="Topic address"
          text={subscribeUrl}
          onClose={() => setSubscribeUrl(undefined)}
        >
          <QrCode text={subscribeUrl} label="The topic’s address as a QR code" />
        </ShownOnce>
      )}
    </Section>
  );
}
