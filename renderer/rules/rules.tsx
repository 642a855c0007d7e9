import { Ban, CircleHelp, Plus, ShieldCheck, type LucideIcon } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Rule, RuleEffect } from '../../shared/contract/rules.ts';
import { useAction } from '../data/actions.ts';
import { useAssistantConnections, useSources } from '../data/lists.ts';
import { useList } from '../data/queries.ts';
import { Button } from '../ui/button.tsx';
import { Row, Rows, Section } from '../ui/layout.tsx';
import { Avatar, type Tone } from '../ui/marks.tsx';
import { confirmOrThrow } from '../ui/overlays.tsx';
import { Visible } from '../ui/visible.tsx';
import { count } from '../ui/words.ts';
import { OfferedRules } from './offered-rules.tsx';
import { RuleDialog } from './rule-dialog.tsx';
import { NeverMatches } from './rule-summary.tsx';

/** The strongest first. */
const EFFECTS: Record<RuleEffect, { icon: LucideIcon; tone: Tone; ifRevoked: string }> = {
  deny: { icon: Ban, tone: 'danger', ifRevoked: 'Nova will stop denying these calls.' },
  ask: { icon: CircleHelp, tone: 'warn', ifRevoked: 'Some of these calls may then run without asking you.' },
  allow: { icon: ShieldCheck, tone: 'good', ifRevoked: 'Nova will ask you again.' },
};

function RuleRow({ rule, onOpen }: { rule: Rule; onOpen: () => void }): ReactNode {
  const { id, effect, sentence, uses, neverMatches, toolTitles } = rule;
  const { icon, tone, ifRevoked } = EFFECTS[effect];
  const revoke = useAction(async (call) => {
    await confirmOrThrow({
      title: 'Revoke this rule?',
      body: [sentence, ifRevoked],
      confirm: 'Revoke',
      destructive: true,
    });
    await call('rules.delete', { id });
  });
  return (
    <Row
      onOpen={onOpen}
      leading={<Avatar of={icon} tone={tone} />}
      title={
        <span className="rule-sentence">
          <Visible text={sentence} />
        </span>
      }
      detail={
        <>
          {uses === 0 ? 'Not used yet' : `Used ${count(uses, 'time')}`}
          <NeverMatches neverMatches={neverMatches} toolTitles={toolTitles} />
        </>
      }
    >
      <Button busy={revoke.busy} onClick={() => revoke.run()}>
        Revoke…
      </Button>
    </Row>
  );
}

export function Rules(): ReactNode {
  const rules = useList('rules.list', { all: true });
  const connections = useAssistantConnections();
  const sources = useSources();
  const [open, setOpen] = useState<{ saved?: Rule } | null>(null);
  if (!rules || !connections || !sources) return null;
  const ordered = Object.keys(EFFECTS).flatMap((effect) => rules.filter((rule) => rule.effect === effect));
  return (
    <>
      <Section
        title="Your rules"
        hint="Deny and ask beat allow. Where Nova cannot tell whether a rule applies, it asks."
        action={
          <Button icon={Plus} onClick={() => setOpen({})}>
            New rule
          </Button>
        }
      >
        <Rows empty="No standing rules. A rule answers for you, such as yes to edits in one folder. Most prompts suggest one.">
          {ordered.map((rule) => (
            <RuleRow key={rule.id} rule={rule} onOpen={() => setOpen({ saved: rule })} />
          ))}
        </Rows>
      </Section>
      <OfferedRules rules={rules} connections={connections} />
      {open && (
        <RuleDialog
          saved={open.saved}
          connections={connections}
          sources={sources}
          onClose={() => setOpen(null)}
        />
      )}
    </>
  );
}
