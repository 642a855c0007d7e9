import { useVirtualizer } from '@tanstack/react-virtual';
import { memo, useEffect, useRef, type ReactNode } from 'react';

const LOOK_AHEAD_ROWS = 30;

interface VirtualListProps<Item> {
  label: string;
  items: Item[];
  rowHeight: number;
  onNearEnd: () => void;
  onScrolledAway?: (away: boolean) => void;
  children: (item: Item) => ReactNode;
}

function Drawn<Item>({ item, render }: { item: Item; render: (item: Item) => ReactNode }): ReactNode {
  return render(item);
}

/** Memoised, so that scrolling does not re-render the rows that stay visible. */
const Content = memo(Drawn) as typeof Drawn;

/** Draws only the rows in sight, and asks for more as the end comes near. */
export function VirtualList<Item extends { id: string }>({
  label,
  items,
  rowHeight,
  onNearEnd,
  onScrolledAway,
  children,
}: VirtualListProps<Item>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 8,
  });
  const rows = virtualizer.getVirtualItems();
  const nearEnd = (rows.at(-1)?.index ?? 0) >= items.length - LOOK_AHEAD_ROWS;
  useEffect(() => {
    if (nearEnd) onNearEnd();
  });
  return (
    <div
      ref={scroller}
      className="virtual-list card"
      onScroll={(event) => onScrolledAway?.(event.currentTarget.scrollTop > 0)}
    >
      <ul className="rows" aria-label={label} style={{ height: virtualizer.getTotalSize() }}>
        {rows.map(({ index, start }) => {
          const item = items[index];
          return (
            item && (
              <li
                key={item.id}
                aria-posinset={index + 1}
                aria-setsize={-1}
                style={{ height: rowHeight, top: start }}
              >
                <Content item={item} render={children} />
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}
