import { recordTable } from './001-initial.ts';

/** Rules get an effect and exceptions. Plans, phones and the person's absence are new. */
export const rulesAndPlans = `
  ${['plans', 'phones', 'absences'].map(recordTable).join('')}

  UPDATE rules SET body = json_set(body, '$.effect', 'allow', '$.except', json('[]')) WHERE json_valid(body);
  UPDATE settings SET body = json_set(body, '$.away', json('false')) WHERE json_valid(body);

  CREATE INDEX activity_by_rule ON activity (rule_id) WHERE rule_id IS NOT NULL;
  CREATE INDEX activity_denied ON activity (workspace_id) WHERE error_code = 'approval_denied';
`;
