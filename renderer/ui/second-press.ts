const DOUBLE_PRESS_MS = 400;

const CONTROLS = 'button, label, input, summary, a, [role^="menuitem"]';
/** Pressing one of these twice is harmless, and often meant. */
const REPEATABLE =
  'label, input, summary, [role="switch"], [aria-pressed], [aria-expanded], [data-repeatable]';

function drop(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function controlOf({ target }: Event): Element | null {
  return target instanceof Element ? target.closest(CONTROLS) : null;
}

/**
 * Drops the second half of a double click, and an Enter that is held or comes twice. This is done for the
 * whole page, because by then the first may have put another row or a confirmation in the same place.
 */
export function ignoreSecondPresses(): void {
  let first: EventTarget | null = null;
  let isDropped = false;
  let enteredAt = -Infinity;
  let openedAt = -Infinity;
  // A menu opens and closes as the pointer goes down, and that event does not count clicks.
  const onPointerDown = (event: PointerEvent): void => {
    const control = controlOf(event);
    if (!control?.matches('[aria-haspopup="menu"]')) return;
    if (control.ariaExpanded !== 'true') openedAt = event.timeStamp;
    else if (event.timeStamp - openedAt < DOUBLE_PRESS_MS) drop(event);
  };
  const onMouseDown = (event: MouseEvent): void => {
    const control = controlOf(event);
    const pressed = control ?? event.target;
    if (event.detail === 1) first = pressed;
    isDropped = event.detail > 1 && (pressed !== first || control?.matches(REPEATABLE) === false);
    if (isDropped) drop(event);
  };
  const onClick = (event: MouseEvent): void => {
    if (isDropped && event.detail > 1) drop(event);
  };
  const onKey = (event: KeyboardEvent): void => {
    const isSecond = event.repeat || event.timeStamp - enteredAt < DOUBLE_PRESS_MS;
    const acts = event.key === 'Enter' && controlOf(event)?.matches('[data-repeatable]') === false;
    enteredAt = acts ? event.timeStamp : -Infinity;
    if (acts && isSecond) drop(event);
  };
  window.addEventListener('pointerdown', onPointerDown, true);
  window.addEventListener('mousedown', onMouseDown, true);
  window.addEventListener('click', onClick, true);
  window.addEventListener('keydown', onKey, true);
  for (const type of ['input', 'pointerdown'])
    window.addEventListener(type, () => (enteredAt = -Infinity), true);
}
