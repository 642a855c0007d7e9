import { load, FAILSAFE_SCHEMA } from 'js-yaml';
import { skillFields, type SkillFields } from '../../shared/contract/skills.ts';
import { invalidField, messageOf } from '../../shared/errors.ts';
import { isJsonObject } from '../../shared/json.ts';
import type { Clock } from '../platform/clock.ts';
import type { Store } from '../store/store.ts';
import { namedTexts } from './named-texts.ts';
import type { Service } from './service.ts';

interface Needs {
  store: Store;
  clock: Clock;
}

export function skillsService(needs: Needs): Service<'skills'> {
  const handlers = namedTexts<SkillFields, 'skill'>(needs.clock, needs.store.skills, 'skill');
  return {
    ...handlers,
    import: ({ markdown }, actor) => handlers.create(readSkill(markdown), actor),
  };
}

function readSkill(markdown: string): SkillFields {
  const [, header, content = ''] =
    /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)$/s.exec(markdown.replaceAll(/\r\n?/g, '\n').trimStart()) ?? [];
  if (header === undefined) {
    throw invalidField(
      'markdown',
      'must start with a header between two --- lines that gives the name and description',
    );
  }
  let fields: unknown;
  try {
    // The failsafe schema keeps a name such as 2026 or "no" as text.
    fields = load(header, { schema: FAILSAFE_SCHEMA });
  } catch (error) {
    throw invalidField(
      'markdown',
      `its header is not valid YAML (put a value with a colon in quotes): ${messageOf(error)}`,
    );
  }
  const skill = skillFields.safeParse({ ...(isJsonObject(fields) && fields), content: content.trim() });
  if (skill.success) return skill.data;
  throw invalidField(
    'markdown',
    skill.error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`).join('; '),
  );
}
