import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Prompt, PromptFields } from '../../shared/contract/prompts.ts';
import { useList } from '../data/queries.ts';
import { IconButton } from '../ui/button.tsx';
import { useDraft } from '../forms/draft.tsx';
import { Check, FieldGroup, TextArea, TextField } from '../ui/fields.tsx';
import { FormDialog } from '../forms/form-dialog.tsx';
import { takenName } from '../forms/taken-name.ts';
import { Row } from '../ui/layout.tsx';
import { Collection } from './collection.tsx';
import { DeleteButton } from './row-actions.tsx';

type Arguments = PromptFields['arguments'];

function ArgumentList({
  value: list,
  onChange,
}: {
  value: Arguments;
  onChange: (list: Arguments) => void;
}): ReactNode {
  return (
    <FieldGroup label="Arguments" name="arguments">
      {list.map((argument, index) => {
        const edit = (patch: Partial<Arguments[number]>): void =>
          onChange(list.with(index, { ...argument, ...patch }));
        return (
          <fieldset key={index} className="cluster" aria-label={`Argument ${index + 1}`}>
            <TextField
              bare
              required
              className="code fit"
              label="Name"
              name={`arguments.${index}.name`}
              placeholder="Name"
              problem={takenName(argument.name, list.slice(0, index))}
              value={argument.name}
              onChange={(name) => edit({ name })}
            />
            <TextField
              bare
              label="Description"
              name={`arguments.${index}.description`}
              placeholder="Description"
              value={argument.description}
              onChange={(description) => edit({ description })}
            />
            <Check label="Required" checked={argument.required} onChange={(required) => edit({ required })} />
            <IconButton label="Remove argument" icon={X} onClick={() => onChange(list.toSpliced(index, 1))} />
          </fieldset>
        );
      })}
      <button
        type="button"
        className="link"
        onClick={() => onChange([...list, { name: '', description: '', required: false }])}
      >
        Add an argument
      </button>
    </FieldGroup>
  );
}

function PromptDialog({ prompt, onClose }: { prompt?: Prompt; onClose: () => void }): ReactNode {
  const { value, changes, unsaved, field } = useDraft<PromptFields>(
    prompt ?? { name: '', description: '', arguments: [], content: '' },
  );
  return (
    <FormDialog
      wide
      title={prompt ? 'Edit prompt' : 'New prompt'}
      submit="Save"
      unsaved={unsaved}
      onSubmit={(call) =>
        prompt ? call('prompts.update', { id: prompt.id, ...changes }) : call('prompts.create', value)
      }
      onClose={onClose}
    >
      <TextField label="Name" hint="Letters, digits, - and _." required maxLength={56} {...field('name')} />
      <TextField label="Description" maxLength={2048} {...field('description')} />
      <TextArea
        label="Text"
        hint="Write {{name}} where an argument goes."
        className="code"
        rows={8}
        required
        {...field('content')}
      />
      <ArgumentList {...field('arguments')} />
    </FormDialog>
  );
}

export function Prompts(): ReactNode {
  return (
    <Collection
      title="Prompts"
      noun="prompt"
      hint="Ready-made requests. Many assistants offer them as slash commands."
      empty="No prompts yet. Write one for a request that you type often."
      items={useList('prompts.list')}
      row={(prompt, edit) => (
        <Row title={prompt.name} detail={prompt.description} onOpen={edit}>
          <DeleteButton
            from="prompts"
            item={prompt}
            consequence="Assistants will no longer offer it, and its text cannot be recovered."
          />
        </Row>
      )}
      dialog={(prompt, onClose) => <PromptDialog prompt={prompt} onClose={onClose} />}
    />
  );
}
