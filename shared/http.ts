export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
/** One line of Latin-1. */
export const HEADER_VALUE = /^[\t\x20-\x7e\x80-\xff]*$/;
/** The only redirects that keep the method and body. The others would turn a POST into a GET. */
export const METHOD_PRESERVING = [307, 308];
