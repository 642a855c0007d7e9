// The rules that a careful person might mean when they allow one call, the likeliest first.
import { LINE_TOTAL, MONEY, PRICE_EACH, QUANTITY } from '../../../shared/calls/amounts.ts';
import { isAboutFolders, isCodeName } from '../../../shared/calls/argument-values.ts';
import {
  anyWord,
  DELETES,
  GIVES_ACCESS,
  MOVES_MONEY,
  REACHES_OTHERS,
  RUNS,
} from '../../../shared/calls/deeds.ts';
import { isAddressName, recipientsIn } from '../../../shared/calls/recipients.ts';
import type { Condition, Suggestion } from '../../../shared/contract/rules.ts';
import { isJsonObject } from '../../../shared/json.ts';
import { pointsInto } from '../../../shared/json-pointer.ts';
import { EVERY } from '../../../shared/rules/every.ts';
import { anyMatching, escapeGlob, GLOBS } from '../../../shared/rules/ready-made.ts';
import { listed, snakeCase } from '../../../shared/text.ts';
import { operationTitle, projectName } from '../../../shared/titles.ts';
import { foldersGivenTo } from '../../sources/mcp/local-folders.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import type { Operation } from '../catalogue/operation.ts';
import { isLocalServer } from '../files/local-files.ts';
import { mayHoldSql, runsSql } from '../sql/sql-arguments.ts';
import { isPathField, isUrlField } from './argument-kinds.ts';
import type { RuledCall } from './ruled-call.ts';
import type { JudgedCall } from './rules.ts';
import { fieldsOf, pointersIn, type SchemaField } from './schema-fields.ts';
import { folderAround } from './suggested-folder.ts';
import { numberIn, totalOf } from './value-tests.ts';

const EDITS = anyWord('write edit create move rename copy append insert replace patch update save mkdir');
const OF_FILES = anyWord('files? director(y|ies) dir folders? mkdir block text lines?');
const VISITS = anyWord('navigate goto visit open fetch');
const CHANNEL = /^(channel|chat|room|conversation)(_id|_name)?$/;
/** With these, a visit can be any request. */
const SHAPES_REQUEST = /^(method|body|data|payload|json)$/i;
const MOST_RECIPIENTS = 3;
const MOST_AMOUNTS = 40;

interface Needs {
  catalogue: Catalogue;
  home: string;
}

interface Subject extends Needs {
  call: JudgedCall;
  ruled: RuledCall;
}

/** A suggestion, short of whom it is for. */
interface Idea {
  text: string;
  tools: Operation[];
  conditions: Condition[];
  except?: Condition[];
}

function schemaFields({ catalogue }: Needs, operation: Operation): SchemaField[] {
  return fieldsOf(catalogue.definition(operation).inputSchema);
}

function deletesOrRuns(needs: Needs, operation: Operation): boolean {
  const name = snakeCase(operation.name);
  if (DELETES.test(name) || RUNS.test(name) || operation.method === 'DELETE') return true;
  // One tool may do several things, chosen by an argument.
  return schemaFields(needs, operation).some(
    ({ name: field, schema }) =>
      isCodeName(field) ||
      DELETES.test(snakeCase(field)) ||
      (Array.isArray(schema.enum) &&
        /^(action|operation|mode|method|op)$/.test(field) &&
        schema.enum.some((it) => DELETES.test(snakeCase(String(it))))),
  );
}

function isFileTool(needs: Needs, operation: Operation): boolean {
  const name = snakeCase(operation.name);
  if (operation.readOnly || operation.blocked || !EDITS.test(name) || !OF_FILES.test(name)) return false;
  const fields = schemaFields(needs, operation);
  const takesPaths = fields.length === 0 || fields.some((field) => isPathField(operation.name, field));
  return takesPaths && !fields.some(isUrlField) && !deletesOrRuns(needs, operation);
}

function editsInFolder(subject: Subject): Idea[] {
  const { call, ruled, catalogue, home } = subject;
  const { operation, project } = call;
  const { source } = operation;
  if (!isFileTool(subject, operation)) return [];
  const paths = ruled.pathTexts.map((text) => ruled.touchedBy(text)[0]?.places[0] ?? '');
  if (paths.length === 0 || !paths.every((path) => /^([a-z]:)?[\\/]/i.test(path))) return [];
  const given = isLocalServer(source) ? foldersGivenTo(source, project, home) : [];
  const folder = folderAround(paths, { project, given, home, makesFolder: isAboutFolders(operation.name) });
  if (folder === undefined) return [];
  const siblings = catalogue
    .entry(source)
    .operations.filter((it) => it === operation || (it.review === 'accepted' && isFileTool(subject, it)));
  // A project may itself lie in a dot-folder.
  const within = /[\\/]\./.test(folder) ? `${escapeGlob(folder.replaceAll('\\', '/'))}/` : '';
  const conditions: Condition[] = [{ argument: EVERY, test: 'under', value: folder }];
  const except = [anyMatching(GLOBS.keys), anyMatching(within + GLOBS.hidden)];
  const name = projectName(folder);
  const alone = {
    text: `Allow only “${operationTitle(operation)}” in ${name}`,
    tools: [operation],
    conditions,
    except,
  };
  return [
    { ...alone, text: `Allow edits in ${name}`, tools: siblings },
    ...(siblings.length > 1 ? [alone] : []),
  ];
}

function sqlThatReads({ call: { operation }, ruled }: Subject): Idea[] {
  if (ruled.statements.length === 0 || !runsSql(operation.name)) return [];
  const conditions: Condition[] = [{ argument: EVERY, test: 'readsOnly' }];
  return [{ text: 'Allow SQL that only reads', tools: [operation], conditions }];
}

function pagesOnHost(subject: Subject): Idea[] {
  const { operation } = subject.call;
  const host = URL.parse(subject.ruled.urls[0] ?? '')?.hostname;
  if (!host || !VISITS.test(snakeCase(operation.name)) || deletesOrRuns(subject, operation)) return [];
  if (
    subject.ruled.pathTexts.length > 0 ||
    subject.ruled.fields.some(({ name }) => SHAPES_REQUEST.test(name))
  )
    return [];
  const conditions: Condition[] = [{ argument: EVERY, test: 'host', value: host }];
  return [{ text: `Allow pages on ${host}`, tools: [operation], conditions }];
}

/** The next of 1, 2, 5, 10, 20 and so on. */
function roundAbove(amount: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(amount, 1)));
  return magnitude * ([1, 2, 5].find((step) => step * magnitude > amount) ?? 10);
}

type Limit = Extract<Condition, { test: 'below' | 'totalBelow' }>;

/** A limit for each list of priced items, and for each other amount of money. */
function limitsOn({ values }: RuledCall): Limit[] {
  const amounts = values.filter(({ name }) => MONEY.test(snakeCase(name)));
  const limits = amounts.map(({ pointer, name, value, holder }): Limit => {
    const [, list] = /^(.*)\/\d+\/[^/]+$/.exec(pointer) ?? [];
    if (list === undefined) return { argument: pointer, test: 'below', value: roundAbove(numberIn(value)) };
    const isEach = PRICE_EACH.test(snakeCase(name)) || LINE_TOTAL.test(snakeCase(name));
    const fields = [...Object.keys(holder).filter((key) => isEach && QUANTITY.test(snakeCase(key))), name];
    const items = new Set(amounts.filter((it) => it.pointer.startsWith(`${list}/`)).map((it) => it.holder));
    return {
      argument: list,
      test: 'totalBelow',
      fields,
      value: roundAbove(totalOf(fields, [...items].filter(isJsonObject))),
    };
  });
  return [...new Map(limits.map((limit) => [limit.argument, limit])).values()];
}

/** Pointers to the amounts that the tool takes and this call leaves out, which no limit would hold. */
function unusedAmounts({ facts, values }: RuledCall): string[] {
  const isUnused = (pointer: string): boolean => !values.some((it) => pointsInto(it.pointer, pointer));
  return pointersIn(facts.inputSchema(), (name) => MONEY.test(snakeCase(name)))
    .filter(isUnused)
    .slice(0, MOST_AMOUNTS);
}

/** For a tool that takes no path, address or statement: the tool itself, held to the recipients and amounts at hand. */
function sameTool(subject: Subject): Idea[] {
  const {
    call: { operation },
    ruled,
  } = subject;
  const { fields } = ruled;
  const isWide = (field: SchemaField): boolean =>
    isPathField(operation.name, field) || isUrlField(field) || mayHoldSql(operation.name, field.name);
  if (operation.effect === 'destroys' || deletesOrRuns(subject, operation) || fields.some(isWide)) return [];
  if (ruled.pathTexts.length + ruled.urls.length + ruled.statements.length > 0) return [];
  if (ruled.values.some(({ name }) => isCodeName(name))) return [];
  const addresses = [...new Set(recipientsIn(ruled.values).map(({ address }) => address))];
  const name = snakeCase(operation.name);
  const channels = ruled.values.filter((it) => CHANNEL.test(snakeCase(it.name)));
  if (MOVES_MONEY.test(name) || GIVES_ACCESS.test(name)) return [];
  // What these do cannot be called back, so they are suggested only for named recipients.
  if (REACHES_OTHERS.test(name) && addresses.length + channels.length === 0) return [];
  const limits = limitsOn(ruled);
  if (
    addresses.length + channels.length > MOST_RECIPIENTS ||
    limits.length > 2 ||
    limits.some(({ value }) => !Number.isFinite(value))
  )
    return [];

  const escaped = addresses.map(escapeGlob);
  const to = escaped.length > 1 ? `{${escaped.join(',')}}` : escaped[0];
  const text = [
    `Allow “${operationTitle(operation)}”`,
    to && `to ${listed(addresses)}`,
    channels[0] && `in ${String(channels[0].value)}`,
    limits[0] && `below ${limits[0].value.toLocaleString('en')}`,
  ];
  const mayTakeAddress = !to && fields.some((field) => isAddressName(field.name));
  return [
    {
      text: text.filter(Boolean).join(' '),
      tools: [operation],
      conditions: [
        ...(to ? [anyMatching(to)] : []),
        ...channels.map(({ pointer, value }): Condition => ({ argument: pointer, test: 'equals', value })),
        ...limits,
      ],
      except: [
        ...(mayTakeAddress ? [anyMatching(GLOBS.addresses)] : []),
        ...unusedAmounts(ruled).map((argument): Condition => ({
          argument,
          test: 'matches',
          value: GLOBS.anything,
        })),
      ],
    },
  ];
}

/** They have not yet been held against the call itself, or against what the person has denied. */
export function suggestionsFor(needs: Needs, call: JudgedCall, ruled: RuledCall): Suggestion[] {
  const subject = { ...needs, call, ruled };
  const ideas = [editsInFolder, sqlThatReads, pagesOnHost, sameTool].flatMap((think) => think(subject));
  return ideas.map(({ text, tools, conditions, except = [] }) => ({
    text,
    rule: {
      effect: 'allow',
      connectionId: call.connection.id,
      operationIds: tools.map(({ id }) => id),
      conditions,
      except,
      expiresAt: null,
    },
  }));
}
