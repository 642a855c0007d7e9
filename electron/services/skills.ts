import { skillFields, type SkillFields } from '../../shared/contract/skills.ts';
import { invalidField, messageOf } from '../../shared/errors.ts';
import { isJsonObject } from '../../shared/json.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { namedTexts } from './named-texts.ts';
import type { Service } from './service.ts';

export function skillsService(gateway: Gateway): Service<'skills'> {
  const handlers = namedTexts<SkillFields, 'skill'>(gateway, gateway.store.skills, 'skill');
  return {
    ...handlers,
    import: async ({ markdown }, actor) => handlers.create(await readSkill(markdown), actor),
  };
}

async function readSkill(markdown: string): Promise<SkillFields> {
  const [, header, content = ''] =
    /^---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)$/s.exec(markdown.replaceAll(/\r\n?/g, '\n').trimStart()) ?? [];
  if (header === undefined) {
    throw invalidField(
      'markdown',
      'must start with a header between two --- lines that gives the name and description',
    );
  }
  const { load, FAILSAFE_SCHEMA } = await import('js-yaml');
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
