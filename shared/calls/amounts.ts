// The names, in snake case, of arguments that hold money or quantities.

export const PRICE_EACH = /^(unit_(price|cost|amount)|price|cost)$/;
export const QUANTITY = /^(quantity|qty|hours|units|count)$/;
export const LINE_TOTAL = /^(amount|total|line_total)$/;
export const MONEY = /(^|_)(amount|price|cost|total|fee|cents)(_|$)/;
