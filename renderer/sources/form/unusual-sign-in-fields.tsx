import type { ReactNode } from 'react';
import { Check, Select, TextArea, TextField } from '../../ui/fields.tsx';
import type { AuthDraft } from './source-form.ts';

interface UnusualSignInProps {
  value: AuthDraft;
  onChange: (auth: AuthDraft) => void;
}

export function UnusualSignInFields({ value: auth, onChange }: UnusualSignInProps): ReactNode {
  const change = (fields: Partial<AuthDraft>): void => onChange({ ...auth, ...fields });
  return (
    <>
      <div className="columns">
        <TextField
          label="Issuer"
          name="auth.issuer"
          hint="The sign-in service’s own name, if the server gives another."
          value={auth.issuer}
          onChange={(issuer) => change({ issuer })}
        />
        <Select
          label="Send the client secret"
          value={auth.clientSecretIn}
          options={[
            [undefined, 'Wherever it works'],
            ['header', 'In a header'],
            ['body', 'In the body'],
          ]}
          onChange={(clientSecretIn) => change({ clientSecretIn })}
        />
      </div>
      <TextArea
        label="Extra parameters for the sign-in page"
        name="auth.authorizationParams"
        hint="One on each line, such as prompt=login."
        rows={3}
        value={auth.authorizationParams}
        onChange={(authorizationParams) => change({ authorizationParams })}
      />
      <Check
        label="The service supports PKCE, though it does not say so"
        hint="PKCE keeps a sign-in from being stolen. Tick this only if the service’s manual names it."
        checked={auth.assumePkce ?? false}
        onChange={(isOn) => change({ assumePkce: isOn || undefined })}
      />
      <Check
        label="Do not tell the service which server the sign-in is for"
        hint="For a service that refuses the “resource” parameter."
        checked={auth.omitResource ?? false}
        onChange={(isOn) => change({ omitResource: isOn || undefined })}
      />
    </>
  );
}
