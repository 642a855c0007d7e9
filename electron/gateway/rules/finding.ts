/** What a test says of a value. A doubt always ends in a prompt, whichever way its rule points. */
export type Finding = 'yes' | 'no' | 'doubt';

export function found(holds: boolean): Finding {
  return holds ? 'yes' : 'no';
}

export function not(finding: Finding): Finding {
  return finding === 'doubt' ? finding : found(finding === 'no');
}

/** A yes that is enough to deny on, and not to allow on. */
export function unsure(finding: Finding): Finding[] {
  return finding === 'yes' ? [finding, 'doubt'] : [finding];
}

/** Stops at the first `no`, so that later findings need not be worked out. */
export function allOf(findings: Iterable<Finding>): Finding {
  let result: Finding = 'yes';
  for (const finding of findings) {
    if (finding === 'no') return finding;
    if (finding === 'doubt') result = finding;
  }
  return result;
}

export function anyOf(findings: Finding[]): Finding {
  return not(allOf(findings.map(not)));
}

/** As `allOf`, except that none at all is a no, and a yes beside a no is a doubt. */
export function agreed(findings: Finding[]): Finding {
  const all = findings.length > 0 ? allOf(findings) : 'no';
  return all === 'no' && findings.includes('yes') ? 'doubt' : all;
}
