import { useState, type ReactNode } from 'react';
import type { Webhook } from '../../shared/contract/webhooks.ts';
import { SECOND } from '../../shared/limits.ts';
import { useList } from '../data/queries.ts';
import { PrivateNetworkCheck, urlHint } from '../sources/form/source-fields.tsx';
import { useDraft } from '../forms/draft.tsx';
import { NumberField, TextField } from '../ui/fields.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { ShownOnce } from '../forms/shown-once.tsx';
import { Row } from '../ui/layout.tsx';
import { Collection } from './collection.tsx';
import { DeleteButton, RotateButton } from './row-actions.tsx';

interface WebhookDialogProps {
  webhook?: Webhook;
  onCreated: (signingSecret: string) => void;
  onClose: () => void;
}

function WebhookDialog({ webhook, onCreated, onClose }: WebhookDialogProps): ReactNode {
  const { value, changes, unsaved, field, flag } = useDraft(
    webhook ?? { name: '', url: '', allowPrivateNetwork: false, timeoutMs: 5 * SECOND },
  );
  return (
    <FormDialog
      title={webhook ? 'Edit webhook' : 'New webhook'}
      submit="Save"
      unsaved={unsaved}
      onSubmit={async (call) => {
        if (webhook) await call('webhooks.update', { id: webhook.id, ...changes });
        else onCreated((await call('webhooks.create', value)).signingSecret);
      }}
      onClose={onClose}
    >
      <TextField label="Name" required maxLength={100} {...field('name')} />
      <TextField
        label="URL"
        type="url"
        className="code"
        hint={urlHint(value.url)}
        required
        {...field('url')}
      />
      <PrivateNetworkCheck {...flag('allowPrivateNetwork')} />
      <NumberField
        label="Time-out, in seconds"
        required
        min={0.1}
        max={60}
        unit={SECOND}
        {...field('timeoutMs')}
      />
    </FormDialog>
  );
}

export function Webhooks(): ReactNode {
  const [signingSecret, setSigningSecret] = useState<string | null>(null);
  return (
    <>
      <Collection
        title="Webhooks"
        noun="webhook"
        hint="Your own service can decide approvals or receive large results."
        empty="No webhooks. Add one here, then choose it in an assistant’s settings."
        items={useList('webhooks.list')}
        row={(webhook, edit) => (
          <Row title={webhook.name} detail={webhook.url} onOpen={edit}>
            <RotateButton from="webhooks" item={webhook} onRotated={setSigningSecret} />
            <DeleteButton
              from="webhooks"
              item={webhook}
              consequence="Its signing secret is deleted with it."
            />
          </Row>
        )}
        dialog={(webhook, onClose) => (
          <WebhookDialog webhook={webhook} onCreated={setSigningSecret} onClose={onClose} />
        )}
      />
      {signingSecret && (
        <ShownOnce
          title="Signing secret"
          lead="Verify Nova’s requests with it, using any Standard Webhooks library."
          label="Signing secret"
          text={signingSecret}
          onClose={() => setSigningSecret(null)}
        />
      )}
    </>
  );
}
