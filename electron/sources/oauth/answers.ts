// What sign-in services answer. An optional field that is null, empty or of the wrong type counts as absent.
import { z } from 'zod';
import { parseIfJson } from '../../../shared/json-text.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

const text = z.string().trim().min(1);
const optionalText = text.optional().catch(undefined);
/** A list, or its items in one text. */
const words = z
  .union([text.transform((all) => all.split(/\s+/)), z.array(z.unknown())])
  .transform((items: unknown[]) => items.filter((item) => typeof item === 'string').filter(Boolean))
  .refine((items) => items.length > 0)
  .optional()
  .catch(undefined);

export const resourceMetadata = z
  .object({ resource: words, authorization_servers: words, scopes_supported: words })
  .refine((found) => found.resource ?? found.authorization_servers);

export const authorityMetadata = z.object({
  issuer: optionalText,
  authorization_endpoint: text,
  token_endpoint: text,
  registration_endpoint: optionalText,
  revocation_endpoint: optionalText,
  scopes_supported: words,
  grant_types_supported: words,
  code_challenge_methods_supported: words,
  token_endpoint_auth_methods_supported: words,
  authorization_response_iss_parameter_supported: z.boolean().optional().catch(undefined),
});
export type AuthorityMetadata = z.infer<typeof authorityMetadata>;

export const registeredClient = z.object({
  client_id: z.union([text, z.int().transform(String)]),
  client_secret: optionalText,
  token_endpoint_auth_method: optionalText,
});
export type RegisteredClient = z.infer<typeof registeredClient>;

const tokens = z.object({
  // It goes into a header.
  access_token: text.regex(/^[ -~]+$/),
  token_type: optionalText,
  refresh_token: optionalText,
  id_token: optionalText,
  expires_in: z
    .union([z.number(), text])
    .transform(Number)
    .pipe(z.number().positive())
    .optional()
    .catch(undefined),
  scope: words.transform((scopes) => scopes?.join(' ')).optional(),
});
export type Tokens = z.infer<typeof tokens>;

/** Slack gives a person's token one level down, and some APIs wrap every answer in `data`. */
export function tokensIn(fields: JsonObject): Tokens | undefined {
  return [fields, fields.authed_user, fields.data]
    .map((place) => tokens.safeParse(place).data)
    .find((found) => found !== undefined);
}

/** JSON or a form, whichever it is labelled as. Anything else, such as a web page, has no fields. */
export function fieldsIn(body: string): JsonObject {
  if (/^[\w.]+=/.test(body)) return Object.fromEntries(new URLSearchParams(body));
  const parsed = parseIfJson(body);
  return isJsonObject(parsed) ? parsed : {};
}
