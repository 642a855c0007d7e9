import { HEADER_VALUE } from '../../../shared/http.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { pointerTo } from '../../../shared/json-pointer.ts';
import { NovaError } from '../../../shared/errors.ts';
import type { HttpBinding } from '../../store/source-records.ts';
import { allowedServer } from '../kinds/allowed-hosts.ts';
import type { Access } from './access.ts';
import { BODY_ARGUMENT, type ParameterPlan, type Place, type RequestPlan } from './plan.ts';
import { encodeBody, malformedFiles, planFor } from './request-body.ts';
import { isEmptyOrDotSegment, PATH_PARAMETER, splitRoute, type RouteTable } from './route.ts';
import {
  isAbsent,
  joinPairs,
  percentEncode,
  toHeaderText,
  toPairs,
  toPathText,
  type Pair,
} from './styles.ts';

export interface Problem {
  path: string;
  message: string;
}

export interface ApiRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

interface Given extends ParameterPlan {
  value: unknown;
}

function planOf(http: HttpBinding): RequestPlan {
  return http.plan as RequestPlan;
}

function parametersAt(place: Place, http: HttpBinding, args: JsonObject): Given[] {
  return planOf(http)
    .parameters.filter((parameter) => parameter.place === place)
    .map((parameter) => ({
      ...parameter,
      value: Object.hasOwn(args, parameter.argument) ? args[parameter.argument] : undefined,
    }));
}

function givenAt(place: Place, http: HttpBinding, args: JsonObject): Given[] {
  return parametersAt(place, http, args).filter(({ value }) => !isAbsent(value));
}

function fillPath(http: HttpBinding, args: JsonObject): string {
  const texts = new Map(
    givenAt('path', http, args).map((given) => [given.name, toPathText(given.name, given.value, given)]),
  );
  return splitRoute(http.path).path.replace(PATH_PARAMETER, (_, name: string) => texts.get(name) ?? '');
}

function problemWith({ argument }: Given, message: string): Problem {
  return { path: `/${argument}`, message };
}

function pathProblems(http: HttpBinding, args: JsonObject, routes: RouteTable): Problem[] {
  const parameters = parametersAt('path', http, args);
  const stray = parameters.filter(
    (given) => isAbsent(given.value) || isEmptyOrDotSegment(toPathText(given.name, given.value, given)),
  );
  if (stray.length > 0) {
    return stray.map((given) => problemWith(given, 'must not be empty, or have . or .. as a path segment'));
  }
  const rival =
    parameters.length > 0 && routes.otherRouteMatching(http.method, http.path, fillPath(http, args));
  if (!rival) return [];
  const message = `would turn the path into ${http.method} ${rival}, which is another operation`;
  return parameters.map((given) => problemWith(given, message));
}

/** Finds the problems that a schema cannot express. Build a request only if there are none. */
export function requestProblems(http: HttpBinding, args: JsonObject, routes: RouteTable): Problem[] {
  const headerProblems = givenAt('header', http, args)
    .filter((given) => !HEADER_VALUE.test(toHeaderText(given.value, given)))
    .map((given) => problemWith(given, 'must be one line of Latin-1 text, since it is sent as a header'));
  const { body } = planOf(http);
  const fileProblems = (body ? malformedFiles(body, args[BODY_ARGUMENT]) : []).map((path) => ({
    path,
    message: 'must be a file: its text, or {base64, filename, content_type}',
  }));
  return [...pathProblems(http, args, routes), ...headerProblems, ...fileProblems];
}

/** The arguments that have no place in the request. The schema refuses them too, but its check can be turned off. */
export function strayArguments(http: HttpBinding, args: JsonObject): Problem[] {
  const { parameters, body } = planOf(http);
  const placed = new Set([...parameters.map(({ argument }) => argument), ...(body ? [BODY_ARGUMENT] : [])]);
  return Object.keys(args)
    .filter((name) => !placed.has(name))
    .map((name) => ({
      path: pointerTo('', name),
      message: 'is not in the document, so Nova cannot tell where to send it',
    }));
}

/** Servers read `Key[0]` and `key` as one name. */
function rootOf(name: string): string {
  return name.toLowerCase().replace(/%5b.*/, '');
}

function pairsBeside(fixed: Pair[], parameters: Given[]): Pair[] {
  const taken = new Set(fixed.map(([name]) => name.toLowerCase()));
  const pairs = parameters.flatMap((given) => toPairs(given.name, given.value, given));
  return [...fixed, ...pairs.filter(([name]) => !taken.has(name.toLowerCase()) && !taken.has(rootOf(name)))];
}

function fixedPairs(query: string): Pair[] {
  return [...new URLSearchParams(query)]
    .filter(([, value]) => !value.startsWith('{'))
    .map(([name, value]) => [percentEncode(name), percentEncode(value)]);
}

function baseFor(http: HttpBinding, access: Access): URL {
  const base = new URL(access.baseUrl);
  if (http.servers) {
    const server = allowedServer(access, http.servers);
    if (!server)
      throw new NovaError('upstream_unavailable', 'Its host is not allowed.', { may_have_run: false });
    const url = new URL(server);
    if (url.host !== base.host) return url;
    base.pathname = url.pathname;
  }
  const { basePath } = planOf(http);
  if (!basePath) return base;
  // A proxy's own path stays in front.
  const path = base.pathname.replace(/\/+$/, '');
  const usual = basePath.usual.find((ending) => path.endsWith(ending));
  base.pathname = path.slice(0, usual === undefined ? 0 : path.length - usual.length) + basePath.own;
  return base;
}

function urlFor(http: HttpBinding, args: JsonObject, access: Access): string {
  const url = baseFor(http, access);
  const fixed = [...fixedPairs(url.search), ...fixedPairs(splitRoute(http.path).query), ...access.query];
  url.pathname = url.pathname.replace(/\/+$/, '') + fillPath(http, args);
  url.search = joinPairs(pairsBeside(fixed, givenAt('query', http, args)));
  url.hash = '';
  return url.href;
}

function headersFor(http: HttpBinding, args: JsonObject, access: Access): Map<string, string> {
  const headers = new Map([
    ['accept', planOf(http).accept ?? '*/*'],
    ...givenAt('header', http, args).map(
      (given) => [given.name.toLowerCase(), toHeaderText(given.value, given)] as const,
    ),
    ...access.headers,
  ]);
  const configured = (access.headers.get('cookie')?.split(/;\s*/) ?? [])
    .filter(Boolean)
    .map((cookie): Pair => [cookie.replace(/=.*/, ''), cookie.replace(/^[^=]*=?/, '')]);
  const cookies = pairsBeside(configured, givenAt('cookie', http, args));
  if (cookies.length > configured.length) headers.set('cookie', joinPairs(cookies, '; '));
  return headers;
}

export function buildRequest(http: HttpBinding, given: JsonObject, access: Access): ApiRequest {
  const { body, parameters } = planOf(http);
  const replaced = parameters.filter(({ credential }) => credential && access.hasCredential);
  const args = { ...given, ...Object.fromEntries(replaced.map(({ argument }) => [argument, undefined])) };
  const value = args[BODY_ARGUMENT];
  const plan = body && !isAbsent(value) ? planFor(body, value) : undefined;
  const payload = plan && encodeBody(plan, value, access.hasCredential);
  const headers = headersFor(http, args, access);
  // A configured content type gives way to one that has a boundary, or that was chosen to fit this body.
  if (payload && (plan.format === 'multipart' || plan !== body || !headers.has('content-type'))) {
    headers.set('content-type', payload.contentType);
  }
  return {
    url: urlFor(http, args, access),
    method: http.method,
    headers: Object.fromEntries(headers),
    body: payload?.content,
  };
}
