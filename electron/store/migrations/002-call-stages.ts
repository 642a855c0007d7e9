/** Existing rows keep a null stage, because format 1 did not record how far a call got. */
export const callStages = `
  ALTER TABLE activity ADD COLUMN stage TEXT;
  ALTER TABLE activity ADD COLUMN approval_id TEXT;
  ALTER TABLE activity ADD COLUMN arguments_unchecked INTEGER NOT NULL DEFAULT 0;
  CREATE INDEX activity_undelivered ON activity (id) WHERE stage = 'answered' AND sent_key IS NOT NULL;
  CREATE INDEX activity_asking ON activity (approval_id) WHERE error_code = 'approval_required';
`;
