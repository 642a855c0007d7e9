/** As a condition's `argument`, as an operation's id, or as the end of one. */
export const EVERY = '*';
