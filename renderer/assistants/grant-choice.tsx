import { useId, type ReactNode } from 'react';
import { CONNECT } from '../../shared/permissions.ts';
import { Check } from '../ui/fields.tsx';
import { fullGrant } from './grants.ts';

const presets = [
  {
    label: 'Everything',
    hint: 'By default it reads freely, and Nova asks you before each change.',
    permissions: fullGrant,
  },
  {
    label: 'Reading only',
    hint: 'It can look things up, and change nothing.',
    permissions: [CONNECT, '*:read'],
  },
  { label: 'Nothing yet', hint: 'You choose sources and tools afterwards.', permissions: [CONNECT] },
];

export function GrantChoice({
  value,
  onChange,
}: {
  value: string[];
  onChange: (permissions: string[]) => void;
}): ReactNode {
  const group = useId();
  return (
    <fieldset className="stack tight">
      <legend className="label">What may it use?</legend>
      {presets.map(({ permissions, ...words }) => (
        <Check
          key={words.label}
          type="radio"
          name={group}
          checked={value === permissions}
          onChange={() => onChange(permissions)}
          {...words}
        />
      ))}
    </fieldset>
  );
}
