import type { ReactNode } from 'react';
import type { Api } from '../../shared/contract/apis.ts';
import { limits } from '../../shared/limits.ts';
import { shorten } from '../../shared/text.ts';
import { sourceTitle } from '../../shared/titles.ts';
import { useAction } from '../data/actions.ts';
import { Button } from '../ui/button.tsx';
import { FileButton, readText } from '../ui/file-button.tsx';
import { Row } from '../ui/layout.tsx';
import { confirmOrThrow, toast } from '../ui/overlays.tsx';
import { count } from '../ui/words.ts';
import { AllowedHosts } from './api-hosts.tsx';
import { ShowChanges, summaryOf } from './document-changes.tsx';

export function DocumentRow({ api }: { api: Api }): ReactNode {
  const { id, documentUrl, documentChanges } = api;
  const replace = useAction(async (call, file: File) => {
    const document = await readText(file, limits.documentBytes);
    // Read first, so that a wrong file replaces nothing.
    const { title, operationCount, withheldCount } = await call('apis.inspect', { document });
    await confirmOrThrow({
      title: `Replace the document of ${sourceTitle(api)}?`,
      body: [
        `${file.name} describes “${shorten(title, 100)}”, with ${count(operationCount, 'operation')}. Tools that it lacks go, with their standing rules.`,
        ...(withheldCount > 0
          ? [`Nova cannot use ${withheldCount.toLocaleString()} more, and will say why.`]
          : []),
        documentUrl
          ? `Nova will no longer fetch ${documentUrl}.`
          : 'Nova keeps no copy of the present document.',
      ],
      confirm: 'Replace',
      destructive: true,
    });
    const { jobId } = await call('apis.update', { id, document, documentUrl: null });
    if (jobId === api.jobId) toast('That is the document it has already.');
  });
  const fetchAgain = useAction(async (call) => {
    const { documentChanges: changes } = await call('apis.fetchDocument', { id });
    const isNew = changes && changes.readAt !== documentChanges?.readAt;
    toast(isNew ? `Fetched. ${summaryOf(changes)}` : 'Fetched. Its tools are the same as before.');
  });
  return (
    <>
      <Row title="OpenAPI document" detail={documentUrl ?? 'Stored in Nova.'}>
        <ShowChanges api={api} />
        {documentUrl && (
          <Button busy={fetchAgain.busy} onClick={() => fetchAgain.run()}>
            Fetch again
          </Button>
        )}
        <FileButton label="Replace…" accept=".json,.yaml,.yml" busy={replace.busy} onChoose={replace.run} />
      </Row>
      <AllowedHosts api={api} />
    </>
  );
}
