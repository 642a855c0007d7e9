/** Words that carry no meaning for a search. */
export const STOP_WORDS = `
  a about also am an and any are as at be been being but by can could d did do does for from had has have he her
  here him his how i if in into is it its just ll m may me might my of on onto or our please re s shall she should
  so some such t than that the their them then there these they this those to us ve very was we were what which
  while who whom whose why will with would you your`;

/** Words that people use to phrase a request. They say little about what is wanted. */
export const FILLERS = `
  able all anything appreciate assist assistance based certain currently each even every give given go going
  good great greatly hello help hey hi include includes including interested kindly know let like many more
  most much need new no not only other out over particular possible provide providing really regarding
  related something specific specified sure tell thank thanks thing try trying up use used using want wanted
  way well when where wondering`;

/** Nearly every operation does one of these, so a match on one says nothing about the query's subject. */
export const COMMON_ACTIONS = `
  add build change check create delete edit fetch find generate get list load look make read remove retrieve
  run search send set show start update view write`;

/** These count as verbs at the start of a query, so that "order a pizza" does not find `get_order`. */
export const NOUN_VERBS = `
  book call close draw drive launch open order place plan play post put request return set sign take test train
  turn watch work`;
