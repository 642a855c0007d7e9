/** A `ref` for a part that appears on request, and might otherwise do so out of sight. */
export function bringIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}
