import { Plus } from 'lucide-react';
import { Fragment, useState, type ReactNode } from 'react';
import { Button } from '../ui/button.tsx';
import { Rows, Section } from '../ui/layout.tsx';

interface CollectionProps<Item> {
  title: string;
  hint: string;
  /** The name of one item, as in "New skill". */
  noun: string;
  empty: string;
  action?: ReactNode;
  items: Item[] | undefined;
  row: (item: Item, edit: () => void) => ReactNode;
  /** Renders the dialog that edits an item, or that creates one when no item is given. */
  dialog: (item: Item | undefined, onClose: () => void) => ReactNode;
}

/** A list whose items are made and edited in a dialog. */
export function Collection<Item extends { id: string }>({
  title,
  hint,
  noun,
  empty,
  action,
  items,
  row,
  dialog,
}: CollectionProps<Item>): ReactNode {
  const [editing, setEditing] = useState<{ item?: Item } | null>(null);
  const add = (
    <Button icon={Plus} onClick={() => setEditing({})}>
      New {noun}
    </Button>
  );
  return (
    <Section
      title={title}
      hint={hint}
      action={
        <div className="cluster">
          {action}
          {add}
        </div>
      }
    >
      <Rows empty={empty}>
        {items?.map((item) => (
          <Fragment key={item.id}>{row(item, () => setEditing({ item }))}</Fragment>
        ))}
      </Rows>
      {editing && dialog(editing.item, () => setEditing(null))}
    </Section>
  );
}
