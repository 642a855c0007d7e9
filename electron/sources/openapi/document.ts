import { unescape } from 'node:querystring';
import { invalidField } from '../../../shared/errors.ts';
import { parseJsonOrYaml } from '../../../shared/json-or-yaml.ts';
import { pointerKeys, valueAt } from '../../../shared/json-pointer.ts';
import { isJsonObject, type JsonObject } from '../../../shared/json.ts';

const METHODS = new Set(['get', 'put', 'post', 'delete', 'options', 'head', 'patch', 'trace']);

/** Thrown when one operation cannot be used. The rest of the document is still read. */
export class UnusableOperation extends Error {}

export interface OperationEntry {
  /** In upper case. */
  method: string;
  path: string;
  pathItem: JsonObject;
  operation: unknown;
}

export function objectIn(value: unknown): JsonObject {
  return isJsonObject(value) ? value : {};
}

export function listIn(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

/** YAML reads an unquoted `404` or `2.0` as a number where the author meant text. */
export function textIn(value: unknown): string {
  return typeof value === 'string' || typeof value === 'number' ? String(value).trim() : '';
}

export function textsIn(value: unknown): string[] {
  return listIn(value).map(textIn).filter(Boolean);
}

function isSwagger(root: JsonObject): boolean {
  if (/^3(\.|$)/.test(textIn(root.openapi))) return false;
  if (/^2(\.|$)/.test(textIn(root.swagger))) return true;
  const version = textIn(root.openapi ?? root.swagger ?? root.swaggerVersion).slice(0, 20);
  const found = version ? `is of version ${version}` : 'has no "openapi" or "swagger" field at its top';
  throw invalidField('document', `${found}. Nova reads OpenAPI 3.0, 3.1 and Swagger 2.0.`);
}

/** A parsed OpenAPI or Swagger document. References are followed inside it, and never fetched. */
export class ApiDocument {
  readonly root: JsonObject;
  readonly swagger: boolean;

  constructor(text: string) {
    this.root = objectIn(parseJsonOrYaml(text, 'document'));
    this.swagger = isSwagger(this.root);
    if (!isJsonObject(this.root.paths ?? {}))
      throw invalidField('document', 'at /paths: must be an object of routes.');
  }

  lookUp(ref: string): unknown {
    if (!ref.startsWith('#')) {
      throw new UnusableOperation(
        `It refers to ${ref}, which Nova does not fetch. Bundle the document into one file.`,
      );
    }
    const keys = pointerKeys(unescape(ref.slice(1)));
    const node = keys && valueAt(this.root, keys);
    if (node === undefined) throw new UnusableOperation(`It refers to ${ref}, which is not in the document.`);
    return node;
  }

  /** The object itself, or the one at the end of its `$ref`s. */
  resolve(value: unknown): JsonObject {
    const followed = new Set<string>();
    let node = objectIn(value);
    while (typeof node.$ref === 'string') {
      const { $ref, ...beside } = node;
      if (followed.has($ref)) throw new UnusableOperation(`Its reference ${$ref} leads back to itself.`);
      followed.add($ref);
      node = { ...objectIn(this.lookUp($ref)), ...beside };
    }
    return node;
  }

  /** Like `resolve`, but tolerates a broken reference. For optional parts of an operation. */
  resolveIfPossible(value: unknown): JsonObject {
    try {
      return this.resolve(value);
    } catch (error) {
      if (error instanceof UnusableOperation) return {};
      throw error;
    }
  }

  operations(onUnusablePath?: (path: string, reason: string) => void): OperationEntry[] {
    const paths = Object.entries(objectIn(this.root.paths)).filter(([path]) => !path.startsWith('x-'));
    return paths.flatMap(([path, item]) => {
      try {
        if (item !== null && !isJsonObject(item))
          throw new UnusableOperation('It must be an object of methods.');
        const pathItem = this.resolve(item);
        return Object.entries(pathItem)
          .filter(([method]) => METHODS.has(method.toLowerCase()))
          .map(([method, operation]) => ({ method: method.toUpperCase(), path, pathItem, operation }));
      } catch (error) {
        if (!(error instanceof UnusableOperation)) throw error;
        onUnusablePath?.(path, error.message);
        return [];
      }
    });
  }
}
