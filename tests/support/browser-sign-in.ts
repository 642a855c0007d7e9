/** Does what a browser does with Nova's waiting page: loads it, and later follows its refresh. */
export async function openSignInPage(url: string | URL) {
  const response = await fetch(url, { redirect: 'manual' });
  const html = await response.text();
  const follow = () => {
    const next = /http-equiv="refresh" content="\d+; url=([^"]+)"/.exec(html)?.[1];
    if (!next) throw new Error(`The page leads nowhere: ${html}`);
    return fetch(new URL(next, url), { redirect: 'manual' });
  };
  return { response, html, follow, answer: async () => answerIn(await follow()) };
}

/** What a redirect would hand to the client. */
export function answerIn(response: Response) {
  const location = response.headers.get('location');
  if (!location) throw new Error(`Expected a redirect, but got status ${response.status}.`);
  return Object.fromEntries(new URL(location).searchParams);
}
