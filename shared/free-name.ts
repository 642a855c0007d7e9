/** A number is added to a name that is taken, and the name is cut to make room for it. */
function freeName(wanted: string, taken: string[], joiner: string, maxLength: number): string {
  const used = new Set(taken);
  let name = wanted;
  for (let number = 2; used.has(name); number++) {
    const ending = `${joiner}${number}`;
    name = wanted.slice(0, maxLength - ending.length) + ending;
  }
  return name;
}

const namesOf = (items: { name: string }[]): string[] => items.map(({ name }) => name);

/** The name itself, or else `name-2`, `name-3` and so on. */
export function freeSourceName(wanted: string, sources: { name: string }[]): string {
  return freeName(wanted, namesOf(sources), '-', 56);
}

export function freeDisplayName(wanted: string, taken: string[]): string {
  return freeName(wanted.slice(0, 100), taken, ' ', 100);
}

export function freeSecretName(wanted: string, secrets: { name: string }[]): string {
  return freeDisplayName(wanted, namesOf(secrets));
}
