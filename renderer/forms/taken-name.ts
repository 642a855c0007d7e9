const plain = (name: string): string => name.trim().toLowerCase();

/** A field's problem, for things that the person tells apart only by their names. */
export function takenName(name: string, others: { name: string }[] = []): string | undefined {
  const isTaken = name !== '' && others.some((other) => plain(other.name) === plain(name));
  return isTaken ? 'That name is taken.' : undefined;
}
